"""The options with which `find` and `race` record a run."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from controller import WallMap
from hal.config.load import read_robot_file
from micromouse.commands import options
from micromouse.logs import logfile
from micromouse.outputs import Outputs, recording
from micromouse.runs import Setting
from micromouse.terminal import out
from simulator.formats import drawing

Log = Annotated[Path | None, options.output("log", b'{"kind":"header"', help="Record the run, for replay.")]
NoLog = Annotated[bool, typer.Option("--no-log", help="With --real: keep no log.")]
Watch = Annotated[bool, typer.Option("--watch", help="Serve that page live, on this computer only.")]
WatchAt = Annotated[str | None, typer.Option(metavar="HOST[:PORT]", help="Serve it at this address instead.")]


def outputs(
    setting: Setting,
    log: Path | None,
    no_log: bool,
    html: Path | None,
    watch: bool,
    at: str | None,
    json: bool,
) -> Outputs:
    if log and html and log.resolve() == html.resolve():
        raise typer.BadParameter("--log and --html need a file each")
    address = re.fullmatch(r"([\w.-]+)(?::(\d{1,5}))?", at or "127.0.0.1")
    if not address or int(address[2] or 0) > 65_535:
        raise typer.BadParameter("must be like 0.0.0.0:8000", param_hint="--watch-at")
    real, served = not setting.maze, (address[1], int(address[2] or 0)) if watch or at else None
    return Outputs(log, real and not (log or no_log), html, served, real and out.is_terminal and not json)


@contextmanager
def recorded(
    setting: Setting, wanted: Outputs, title: str, robot: str, walls: WallMap | None = None
) -> Iterator[tuple[Setting, Callable[[str], None]]]:
    """Gives the setting with its journal, and a function to call with the run's outcome."""
    if wanted == Outputs():
        yield setting, lambda outcome: None
        return
    maze = setting.maze
    known = maze or walls
    header = {
        "kind": "header",
        "format": logfile.FORMAT,
        "title": title,
        "subtitle": setting.label if maze else f"{setting.label}, a real run",
        "level": setting.level if maze else "real",
        "seed": setting.seed if maze else None,
        "robot_file": read_robot_file(robot),
        "maze": maze and drawing.write(maze),
        "size": known and (known.width, known.height),
        "start": known.start if known else (0, 0),
        "goals": sorted(known.goals) if known else [],
    }
    with recording(wanted, header) as journal:
        tell = journal or (lambda record: None)
        yield replace(setting, journal=journal), lambda outcome: tell({"kind": "end", "message": outcome})
