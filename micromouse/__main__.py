"""The program's entry point."""

import os
import sys


def main() -> None:
    """Run the `micromouse` command. Ctrl-C at any moment exits 130."""
    # NumPy's arrays are small here, so more threads only get in the way.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from micromouse.cli import main as cli  # a Pi takes long enough over this for a Ctrl-C

        cli.main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
