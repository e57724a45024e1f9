"""The script with which a solver's process starts. Its work is done by the package `inside`."""

import os
import sys

ADDRESS = "MICROMOUSE_REFEREE"
"""The environment variable that holds the referee's port and its token."""


def main() -> None:
    """Import our code from beside this script, and let none of it hide a module of the solver's."""
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.dirname(__file__))))
    from micromouse.solvers.inside.jobs import serve

    del sys.path[0]
    for name in [name for name in sys.modules if name.partition(".")[0] == "micromouse"]:
        del sys.modules[name]
    sys.dont_write_bytecode = True  # nothing is written into the solver's folder
    port, token = os.environ.pop(ADDRESS).split()
    serve(int(port), token)


if __name__ == "__main__":
    main()
