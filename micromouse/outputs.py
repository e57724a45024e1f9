"""Who hears of a run as it happens: a log, a page, a browser, the terminal."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.live import Live

from hal.journal.records import Journal, Record
from micromouse.files import LOG, PAGE, check_replaceable, write_atomically
from micromouse.logs import logfile
from micromouse.logs.header import LogHeader
from micromouse.terminal import err, out
from micromouse.view.live_map import live_map
from micromouse.view.page import LiveServer, page
from micromouse.view.story import Story

_LINGER_SECONDS = 1.0  # for a browser to fetch the end
_REDRAWS = 3  # of the live map in a second; few, since they compete with the control loop


@dataclass(frozen=True)
class Outputs:
    """What is wanted of a run, beside its result."""

    log: Path | None = None
    default_log: bool = False
    """Whether to log to the folder that real runs use."""
    html: Path | None = None
    watch: tuple[str, int] | None = None
    """The host and the port at which to serve the page."""
    live_map: bool = False

    @property
    def any(self) -> bool:
        """Whether anything is wanted, so that the run must be recorded."""
        return self != Outputs()

    def check(self) -> None:
        """Raise ValueError if writing the files would fail, or cost a file of another kind."""
        if self.log:
            check_replaceable(self.log, LOG)
        if self.html:
            check_replaceable(self.html, PAGE)
        if self.log and self.html and self.log.resolve() == self.html.resolve():
            raise ValueError("the log and the page need a file each")


@contextmanager
def recording(outputs: Outputs, header: LogHeader) -> Iterator[Journal]:
    """Give a journal that feeds these outputs, and finish them however the block ends.

    A simulation that is watched is slowed to real time.
    """
    real = header.level == "real"
    listeners: list[Journal] = []
    with ExitStack() as stack:
        if outputs.html or outputs.watch or outputs.live_map:
            story = Story(header)
            listeners.append(story)
        if outputs.html:
            stack.callback(_write_page, story, outputs.html)
        if outputs.watch:
            stack.enter_context(_serving(story, *outputs.watch))
            if not real:
                listeners.append(_pacemaker(story))
        if writer := _open_log(outputs, header, real):
            listeners.append(writer)
            stack.callback(_close_log, writer, announce=outputs.default_log)
        if outputs.live_map:
            view = Live(
                console=out,
                get_renderable=lambda: live_map(story),
                refresh_per_second=_REDRAWS,
                transient=True,
            )
            stack.enter_context(view)

        def journal(record: Record) -> None:
            for listener in listeners:
                listener(record)

        yield journal


def write_page_of_log(log: Path, html: Path) -> None:
    """Write the page that plays a recorded run."""
    header, records = logfile.read_log(log)
    with logfile.blaming_the_log(log):
        story = Story(header)
        for record in records:
            story(record)
    write_atomically(html, page(story))


def _write_page(story: Story, path: Path) -> None:
    if story.frames:
        write_atomically(path, page(story))
    else:
        err.print(f"The robot made no step, so {path} is not written.", style="yellow")


@contextmanager
def _serving(story: Story, host: str, port: int) -> Iterator[None]:
    try:
        server = LiveServer(story, host, port)
    except OSError as error:
        raise OSError(error.errno, error.strerror, f"{host}:{port}") from None
    with closing(server):
        err.print(f"Watch at {server.url}")
        try:
            yield
        finally:
            time.sleep(_LINGER_SECONDS)


def _pacemaker(story: Story) -> Journal:
    """Make a journal that holds a simulation back to real time."""
    began = time.monotonic()

    def keep_pace(record: Record) -> None:
        if story.frames:
            time.sleep(max(began + story.frames[-1].time - time.monotonic(), 0))

    return keep_pace


def _open_log(outputs: Outputs, header: LogHeader, real: bool) -> logfile.LogWriter | None:
    if outputs.log:
        return logfile.LogWriter(outputs.log, header, patient=not real)
    if not outputs.default_log:
        return None
    try:
        return logfile.LogWriter(
            logfile.new_default_path(), header, patient=False, most_bytes=logfile.FILE_BYTES
        )
    except OSError as error:
        err.print(f"This run is not logged: {error.filename}: {error.strerror}", style="yellow")
        return None


def _close_log(writer: logfile.LogWriter, announce: bool) -> None:
    writer.close()
    if writer.trouble:
        err.print(f"The log {writer.path} ends early: {writer.trouble}.", style="yellow")
    elif not writer.begun:
        if not announce:
            err.print(f"The robot was not switched on, so {writer.path} is not written.", style="yellow")
        if writer.path.is_file() and writer.path.stat().st_size == 0:
            writer.path.unlink()
    elif announce:
        err.print(f"Logged to {writer.path}")
