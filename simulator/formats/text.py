"""What the text formats share: finding the maze among titles and notes, and its marks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hal.model.grid import Cell
from simulator.maze import MazeError


class Line(NamedTuple):
    number: int
    text: str

    def error(self, cause: str) -> MazeError:
        return MazeError(f"line {self.number}: {cause}")


def body(lines: Sequence[Line], belongs: Callable[[str], object]) -> Sequence[Line]:
    """The lines from the first that `belongs` to the last; a title or notes may lie outside them."""
    inside = [index for index, line in enumerate(lines) if belongs(line.text)]
    return lines[inside[0] : inside[-1] + 1] if inside else []


@dataclass
class Marks:
    """The start and the goals that a file marks."""

    start: Cell | None = None
    goals: set[Cell] = field(default_factory=set)

    def set_start(self, cell: Cell, line: Line) -> None:
        if self.start is not None:
            raise line.error(f"a second start, at {cell}; the first is at {self.start}")
        self.start = cell
