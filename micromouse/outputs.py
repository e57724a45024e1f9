"""Who hears of a run as it happens: a log, a page, a browser, the terminal."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.live import Live

from hal.journal.recorder import Journal, Record
from micromouse.files import write_atomically
from micromouse.logs import logfile
from micromouse.terminal import err, out
from micromouse.view.page import LiveServer, page
from micromouse.view.story import Story

_LINGER_SECONDS = 1.0  # for a browser to fetch the end
_VIEW = 8  # cells each side of the robot that the terminal shows


@dataclass(frozen=True)
class Outputs:
    log: Path | None = None
    default_log: bool = False
    html: Path | None = None
    watch: tuple[str, int] | None = None
    live_map: bool = False


@contextmanager
def recording(outputs: Outputs, header: Record) -> Iterator[Journal | None]:
    """A simulation that is watched is slowed to real time."""
    real, listeners = header["level"] == "real", list[Journal]()
    with ExitStack() as stack:
        if outputs.html or outputs.watch or outputs.live_map:
            listeners.append(story := Story(header))
        if outputs.watch:
            try:
                server = stack.enter_context(closing(LiveServer(story, *outputs.watch)))
            except OSError as error:
                raise OSError(error.errno, error.strerror, "{}:{}".format(*outputs.watch)) from None
            stack.callback(time.sleep, _LINGER_SECONDS)
            err.print(f"Watch at {server.url}")
            listeners += [] if real else [_real_time(story)]
        if writer := _open_log(outputs, real):
            writer(header)
            listeners.append(writer)
            stack.callback(_close_log, writer, outputs.default_log)
        if outputs.live_map:
            stack.enter_context(
                Live(
                    console=out, get_renderable=lambda: _live_map(story), refresh_per_second=3, transient=True
                )
            )

        def journal(record: Record) -> None:
            for listener in listeners:
                listener(record)

        yield journal if listeners else None
    if outputs.html and story.frames:
        write_atomically(outputs.html, page(story))


def _open_log(outputs: Outputs, real: bool) -> logfile.LogWriter | None:
    if outputs.log:
        return logfile.LogWriter(outputs.log, patient=not real)
    try:
        if outputs.default_log:
            return logfile.LogWriter(logfile.new_default_path(), False, logfile.FILE_BYTES)
    except OSError as error:
        err.print(f"This run is not logged: {error.filename}: {error.strerror}", style="yellow")
    return None


def _close_log(writer: logfile.LogWriter, announce: bool) -> None:
    writer.close()
    if writer.trouble:
        err.print(f"The log {writer.path} ends early: {writer.trouble}.", style="yellow")
    elif announce and not writer.begun:
        writer.path.unlink()
    elif announce:
        err.print(f"Logged to {writer.path}")


def _real_time(story: Story) -> Journal:
    began = time.monotonic()

    def keep_pace(record: Record) -> None:
        if story.frames:
            time.sleep(max(began + (story.frames[-1][0] or 0) - time.monotonic(), 0))

    return keep_pace


def _live_map(story: Story) -> str:
    if not story.frames:
        return "Starting..."
    seconds, x, y, heading, *_ = (value or 0 for value in story.frames[-1])
    here = tuple(2 * round(along / story.facts["maze"]["cell"]) for along in (x, y))
    walls, rows = story.walls.copy(), []
    xs, ys = ([site[axis] for site in walls] + [here[axis] - 1, here[axis] + 1] for axis in (0, 1))
    for j in range(min(max(ys), here[1] + 2 * _VIEW) | 1, max(min(ys), here[1] - 2 * _VIEW) - 1, -1):
        row = ""
        for i in range(max(min(xs), here[0] - 2 * _VIEW - 1), (min(max(xs), here[0] + 2 * _VIEW) | 1) + 1):
            if (i, j) == here:
                row += f" {'>^<v'[round(heading / 1.5708) % 4]} "
            elif i % 2:
                row += "o" if j % 2 else "|" if walls.get((i, j)) else " "
            else:
                row += "---" if walls.get((i, j)) else "   "
        rows.append(row)
    return "\n".join([*rows, f"{seconds:.0f} s, {story.frames[-1][7]} mm/s"])
