"""The map that a terminal shows during a real run, below the messages of that run."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.text import Text

from micromouse.terminal import err, out
from micromouse.view.draw import live_map
from micromouse.view.timeline import Timeline

_READING_SECONDS = 10.0  # by the run's clock, which stands while the robot waits
_SPARE_ROWS = 3  # for the command, or for what a solver prints


class _Message(NamedTuple):
    time: float
    rows: int


class _Map:
    """A map that shrinks, so that it pushes no recent message off the screen."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._messages: list[_Message] = []

    def print_above(self, *text: Any, **how: Any) -> None:
        """Make room for a message, and print it."""
        rows = len(Text(" ".join(map(str, text))).wrap(out, out.width))
        self._messages.append(_Message(self._timeline.seconds, rows))
        out.print(*text, **how)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        since = self._timeline.seconds - _READING_SECONDS
        taken = sum(message.rows for message in self._messages if message.time >= since)
        columns, rows = console.size
        drawing = live_map(self._timeline, columns, rows - _SPARE_ROWS - taken)
        yield Text("\n".join(line[:columns] for line in drawing.splitlines()))


@contextmanager
def showing_map(timeline: Timeline, redraws: float) -> Iterator[None]:
    """Show the map for a `with` block, and redraw it so many times a second.

    A redraw would erase what another console has printed to the same terminal, so messages take this one.
    """
    view = _Map(timeline)
    with (
        Live(view, console=out, refresh_per_second=redraws, transient=True),
        err.diverted_to(view.print_above) if err.is_terminal else nullcontext(),
    ):
        yield
