"""The options with which `find` and `race` record a run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from controller import WallMap
from hal.config.load import read_robot_file
from hal.journal.records import EndRecord
from micromouse import files
from micromouse.commands import options
from micromouse.outputs import Outputs, recording
from micromouse.setting import Setting
from micromouse.terminal import describe_fault, out

Log = Annotated[Path | None, options.output(files.LOG, help="Record the run, for replay.")]
NoLog = Annotated[bool, typer.Option("--no-log", help="With --real: keep no log.")]
Watch = Annotated[bool, typer.Option("--watch", help="Serve that page live, on this computer only.")]
WatchAt = Annotated[str | None, typer.Option(metavar="HOST[:PORT]", help="Serve it at this address instead.")]


def outputs(
    setting: Setting,
    *,
    log: Path | None,
    no_log: bool,
    html: Path | None,
    watch: bool,
    watch_at: str | None,
    json: bool,
) -> Outputs:
    """Read the options. Unless told otherwise, a real run keeps a log, and shows its map on a terminal."""
    real = not setting.maze
    wanted = Outputs(
        log=log,
        default_log=real and not log and not no_log,
        html=html,
        watch=_address(watch_at or "127.0.0.1") if watch or watch_at else None,
        live_map=real and out.is_terminal and not json,
    )
    try:
        wanted.check()
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--log, --html") from None
    return wanted


@contextmanager
def recorded(
    setting: Setting, wanted: Outputs, title: str, robot: str, walls: WallMap | None = None
) -> Iterator[Setting]:
    """Give the setting a journal that feeds the `wanted` outputs, if there are any."""
    if not wanted.any:
        yield setting
        return
    with recording(wanted, setting.log_header(title, read_robot_file(robot), walls)) as journal:
        yield replace(setting, journal=journal)


def end(setting: Setting, outcome: str, fault: BaseException | None) -> None:
    """Tell the journal, if there is one, how the run has turned out."""
    if setting.journal:
        setting.journal(EndRecord(f"{outcome} {describe_fault(fault) or ''}".strip()))


def _address(text: str) -> tuple[str, int]:
    """Read a host and a port. Without one, the system picks the port."""
    address = re.fullmatch(r"([\w.-]+)(?::(\d{1,5}))?", text)
    if not address or int(address[2] or 0) > 65_535:
        raise typer.BadParameter("must be like 0.0.0.0:8000", param_hint="--watch-at")
    return address[1], int(address[2] or 0)
