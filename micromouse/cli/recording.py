"""The options with which `find`, `race` and `mms judge` record a run."""

import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from controller import WallMap
from hal.config.load import read_robot_file
from hal.errors import RobotFault
from hal.model.route import SpeedRun
from hal.system import command_line
from micromouse import files
from micromouse.cli import options
from micromouse.run.outputs import Broadcast, Outputs, end_record, recording
from micromouse.run.setting import Setting
from micromouse.terminal import Status, err, out
from micromouse.view.page import LiveServer

_LONGEST_STAY_SECONDS = 24 * 3600
_LINGER_SECONDS = 1.0  # for a browser that is just opening the page
_POLL_SECONDS = 0.1

Log = Annotated[Path | None, options.output(files.LOG, help="Record the run, for replay.")]
NoLog = Annotated[bool, typer.Option("--no-log", help="With --real: keep no automatic log.")]
Watch = Annotated[bool, typer.Option("--watch", help="Serve that page live, on this computer only.")]
WatchAt = Annotated[str | None, typer.Option(metavar="HOST[:PORT]", help="Serve it at this address instead.")]


@contextmanager
def outputs(
    setting: Setting,
    *,
    log: Path | None,
    no_log: bool,
    html: Path | None,
    json: bool,
    watch: bool = False,
    watch_at: str | None = None,
) -> Iterator[Outputs]:
    """Read the options. Unless told otherwise, a real run keeps a log, and shows its map on a terminal.

    A page that is watched is still served when the block exits, unless the user has interrupted it.
    """
    real = not setting.maze
    wanted = Outputs(
        log=log,
        default_log=real and not log and not no_log,
        html=html,
        live_map=real and out.is_terminal and not json,
    )
    check_options(log, html, watch_at)
    if not (watch or watch_at):
        yield wanted
        return
    with closing(_open_server(*_address(watch_at or "127.0.0.1"))) as server:
        try:
            yield replace(wanted, watch=server)
        except typer.Exit as end:
            with suppress(KeyboardInterrupt):
                _stay(server, interrupted=end.exit_code == Status.INTERRUPTED)
            raise
        except Exception:
            if server.is_watched:
                time.sleep(_LINGER_SECONDS)  # so that the page learns why the run has ended
            raise


def check_options(log: Path | None, html: Path | None, watch_at: str | None) -> None:
    """Refuse files that cannot be written, and an address that cannot be read."""
    try:
        Outputs(log=log, html=html).check()
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--log, --html") from None
    if watch_at:
        _address(watch_at)


def _open_server(host: str, port: int) -> LiveServer:
    try:
        return LiveServer(host, port)
    except OSError as error:
        raise OSError(error.errno, error.strerror, f"{host}:{port}") from None


def _stay(server: LiveServer, interrupted: bool) -> None:
    """Go on serving until Ctrl-C. A script has nobody to press that, so there only while a page is open."""
    time.sleep(_LINGER_SECONDS)
    attended = bool(sys.stdin and sys.stdin.isatty()) and err.is_terminal
    if not attended and "NOTIFY_SOCKET" in os.environ:
        return  # the boot service must get back to its button
    if interrupted or not (server.timeline and server.timeline.frames and (attended or server.is_watched)):
        return
    err.print(f"The run is still shown at {server.url}. Ctrl-C quits.")
    deadline = time.monotonic() + _LONGEST_STAY_SECONDS
    while (attended or server.is_watched) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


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


def end(setting: Setting, outcome: str, fault: BaseException | None, runs: Sequence[SpeedRun] = ()) -> None:
    """Tell the journal, if there is one, how the run has turned out. A fault learns how to explain it."""
    if isinstance(fault, RobotFault) and fault.causes and fault.time is not None:
        log = setting.journal.log if isinstance(setting.journal, Broadcast) else None
        command = command_line(["micromouse", "replay", str(log or "run.jsonl"), "--explain"])
        fault.add_note(
            f"To learn more, {'' if log else 'repeat this with --log run.jsonl, and then '}run: {command}"
        )
    if setting.journal:
        setting.journal(end_record(outcome, fault, runs))


def _address(text: str) -> tuple[str, int]:
    """Read a host and a port. Without one, the system picks the port."""
    found = re.fullmatch(r"([\w.-]+)(?::(\d{1,5}))?", text)
    if not found or int(found[2] or 0) > 65_535:
        raise typer.BadParameter("must be like 0.0.0.0:8000", param_hint="--watch-at")
    return found[1], int(found[2] or 0)
