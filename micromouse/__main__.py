"""The program's entry point."""

import sys


def main() -> None:
    """Run the `micromouse` command. Ctrl-C at any moment exits 130."""
    try:
        from micromouse import cli  # on a Pi this takes seconds, long enough for a Ctrl-C

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
