"""The `micromouse` command.

Importing every command would take a Pi many seconds, so only the one that is named is imported.
"""

import sys
from importlib import import_module
from typing import Annotated, NamedTuple

import typer


class Command(NamedTuple):
    """Where a command's Typer application is, and its line in `micromouse --help`."""

    module: str
    summary: str
    app: str = "app"
    is_group: bool = False


COMMANDS = {
    "find": Command("cli.find", "Search blind for the cheese."),
    "race": Command("cli.race", "Explore, prove the fastest route, and run it."),
    "plan": Command("cli.plan", "Draw the fastest and the shortest route, with their times."),
    "compass": Command("cli.maze", "Count the uses of a compass on the best way out.", app="compass_app"),
    "replay": Command("cli.replay", "Play a recorded run."),
    "maze": Command("cli.maze", "Show, check, convert and generate mazes.", is_group=True),
    "mms": Command("cli.mms", "Work with the mms simulator, in both directions.", is_group=True),
    "bench": Command("bench.commands", "Measure the figures that the docs give.", is_group=True),
    "robot": Command("cli.robot", "Set up, check and deploy a real robot.", is_group=True),
}


def main(arguments: list[str] | None = None) -> None:
    """Run the command that these arguments name; by default, those of the program."""
    words = sys.argv[1:] if arguments is None else arguments
    name = next((word for word in words if not word.startswith("-")), None)
    app = application(name)
    if name in COMMANDS:
        from hal.connection import signals_interrupt  # these import the robot and the simulator
        from hal.system import use_utf8
        from micromouse.cli.errors import reporting_errors

        use_utf8()
        with signals_interrupt(), reporting_errors():
            app(arguments, prog_name="micromouse")
    else:
        app(arguments, prog_name="micromouse")


def application(wanted: str | None) -> typer.Typer:
    """Build the application with the `wanted` command in it. The others are only listed."""
    app = typer.Typer(
        help="One maze search for simulated and real robots.",
        epilog="Example: micromouse find",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        if name == wanted:
            loaded = getattr(import_module(f"micromouse.{command.module}"), command.app)
            app.add_typer(loaded, name=name if command.is_group else None)
        else:
            app.command(name, help=command.summary)(lambda: None)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version  # it is slow to import

        print(version("micromouse"))
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass
