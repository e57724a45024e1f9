"""`micromouse robot test`: our hardware tests, from the installed package."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hal import load_robot
from hal.connection import with_port
from micromouse.cli import options
from micromouse.terminal import Status

_SUITE = Path(__file__).parents[1] / "testing" / "suite.py"


def run_tests(
    robot: options.RobotName = options.DEFAULT_ROBOT,
    port: options.PortName = None,
    sim: options.Rehearse = None,
    only: Annotated[
        str | None,
        typer.Option("--only", "-k", metavar="WORD", help="Run the tests with this in their name."),
    ] = None,
) -> None:
    """Test the robot in a maze of 3 x 3 cells, from its link to a whole search. Exits 1 if a test fails.

    You are asked before each test, and a real robot stops at the first failure.
    """
    import pytest  # `robot stop` must not wait for it

    with_port(load_robot(robot), port)  # a mistake is reported as by every other command
    if not sim:
        options.mention_default_robot(robot)
    chosen = {"--micromouse-robot": robot, "--micromouse-sim": sim, "--micromouse-port": port}
    arguments = [f"{name}={value}" for name, value in chosen.items() if value]
    arguments += ["-k", only or "", "--maxfail=0" if sim else "--maxfail=1"]
    # No setting or plugin of another project has a say.
    os.environ.pop("PYTEST_ADDOPTS", None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    arguments += ["-c", str(_SUITE.with_suffix(".ini")), "--rootdir=."]
    ended = pytest.main([*arguments, str(_SUITE)])
    statuses = {
        pytest.ExitCode.OK: Status.YES,
        pytest.ExitCode.TESTS_FAILED: Status.NO,
        pytest.ExitCode.INTERRUPTED: Status.INTERRUPTED,
    }
    raise typer.Exit(statuses.get(pytest.ExitCode(ended), Status.BAD_INPUT))
