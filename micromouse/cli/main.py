"""The `micromouse` command."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Annotated, Any

import typer

from hal import RobotFault, RobotFileError
from hal.config.cautions import RobotFileWarning
from hal.model.map_text import MapError
from micromouse.cli import bench, compass, find, maze, mms, plan, race, replay, robot
from micromouse.logs.reader import LogError
from micromouse.solvers.solver import SolverError
from micromouse.terminal import Status, err, out, report_fault
from simulator import MazeError
from simulator.conditionsfile import ConditionsError
from simulator.mazes.maze import MazeWarning

app = typer.Typer(
    help="One maze search for simulated and real robots.",
    epilog="Example: micromouse find",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(find.app)
app.add_typer(race.app)
app.add_typer(plan.app)
app.add_typer(compass.app)
app.add_typer(replay.app)
app.add_typer(maze.app, name="maze")
app.add_typer(mms.app, name="mms")
app.add_typer(bench.app, name="bench")
app.add_typer(robot.app, name="robot")


def _show_version(asked: bool) -> None:
    if asked:
        out.print(version("micromouse"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Print each warning about a robot file or a maze once, without Python's source line."""
    shown: set[str] = set()
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if category not in (RobotFileWarning, MazeWarning):
            show_as_usual(message, category, *place, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            err.print(f"Warning: {message}", style="yellow")

    with warnings.catch_warnings(action="always", category=RobotFileWarning):
        warnings.simplefilter("always", MazeWarning)
        warnings.showwarning = show
        yield


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and turn what it raises into a message and an exit status."""
    try:
        with _plain_warnings():
            app(arguments, prog_name="micromouse")
    except (ConditionsError, LogError, MapError, MazeError, RobotFileError, SolverError) as error:
        err.print(f"Error: {error}", style="red")
        sys.exit(Status.BAD_INPUT)
    except OSError as error:
        err.print(f"Error: {error.filename or 'output'}: {error.strerror}", style="red")
        sys.exit(Status.BAD_INPUT)
    except RobotFault as fault:
        sys.exit(report_fault(fault))
