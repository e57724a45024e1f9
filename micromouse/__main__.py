import sys


def main() -> None:
    try:
        from micromouse import cli  # on a Pi this takes seconds, long enough for a Ctrl-C

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
