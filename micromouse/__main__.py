"""The program's entry point."""

import os
import sys


def main() -> None:
    """Run the `micromouse` command. Ctrl-C at any moment exits 130."""
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # NumPy's arrays are small here: more only get in the way
    try:
        from micromouse.cli import main as cli  # on a Pi this takes seconds, long enough for a Ctrl-C

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
