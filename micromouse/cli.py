"""The `micromouse` command."""

import sys

import typer

from hal import RobotFault, RobotFileError
from micromouse.commands import bench, compass, find
from micromouse.output import Status, err
from simulator import MazeError

app = typer.Typer(
    help="One maze search for simulated and real robots.",
    epilog="Example: micromouse find",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(find.app)
app.add_typer(compass.app)
app.add_typer(bench.app, name="bench")


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="micromouse")
    except (MazeError, RobotFileError) as error:
        err.print(f"Error: {error}", style="red")
        sys.exit(Status.BAD_INPUT)
    except RobotFault as fault:
        err.print(f"Robot fault: {fault}", style="red")
        sys.exit(Status.FAULT)
