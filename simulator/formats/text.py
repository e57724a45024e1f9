"""What the text formats share: finding the maze among titles and notes, and its marks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress, product
from typing import NamedTuple

from hal.model.grid import Cell
from simulator.maze import OPEN, MazeError

OPEN_BITS = {sides: sum(compress(OPEN.values(), sides)) for sides in product((False, True), repeat=4)}
"""A cell's byte in `Maze.openings`, by whether it is open up, right, down and left."""


class Line(NamedTuple):
    """A line of a file, with its number from 1."""

    number: int
    text: str

    def error(self, cause: str) -> MazeError:
        """Make an error that names this line."""
        return MazeError(f"line {self.number}: {cause}")


def body(lines: Sequence[Line], belongs: Callable[[str], object]) -> Sequence[Line]:
    """Return the lines from the first that `belongs` to the last; a title or notes may lie outside them."""
    inside = [index for index, line in enumerate(lines) if belongs(line.text)]
    return lines[inside[0] : inside[-1] + 1] if inside else []


@dataclass
class Marks:
    """The start and the goals that a file marks."""

    start: Cell | None = None
    goals: set[Cell] = field(default_factory=set)

    def set_start(self, cell: Cell, line: Line) -> None:
        """Note the start that `line` marks. A second one is a MazeError."""
        if self.start is not None:
            raise line.error(f"a second start, at {cell}; the first is at {self.start}")
        self.start = cell
