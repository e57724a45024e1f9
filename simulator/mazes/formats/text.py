"""What the text formats share: finding the maze among titles and notes, and its marks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, product
from typing import NamedTuple

from hal.model.grid import Cell, middle
from simulator.mazes.maze import OPEN, Maze, MazeError

OPEN_BITS = {sides: sum(compress(OPEN.values(), sides)) for sides in product((False, True), repeat=4)}
"""A cell's byte in `Maze.openings`, by whether it is open up, right, down and left."""

_FORMS = (
    "micromouse reads drawings (o---o, +-+); grids of O - S D, of X . M *, of # with S and E or A and B, and "
    "of 0 and 1; lines of X Y N E S W; 256 bytes, also as a C array; the compass puzzle's input; and the "
    "maps that race --map saves."
)


class Line(NamedTuple):
    """A line of a file, with its number from 1."""

    number: int
    text: str
    blanks: int = 0
    """How many blanks have been taken off its end."""
    opens_a_list: bool = False
    """Whether it is the first row of a program's list of rows."""

    def error(self, cause: str) -> MazeError:
        """Make an error that names this line."""
        return MazeError(f"line {self.number}: {cause}")


class UnknownForm(MazeError):
    """A file is in no form that can be read, or its form is in doubt."""

    def __init__(self, line: Line, cause: str) -> None:
        super().__init__(f"line {line.number}: {cause}.\n{_FORMS}")


def with_first_indented(rows: Sequence[Line]) -> Sequence[Line]:
    """Indent the first row as the last, if it is flush left, as a paste often leaves it."""
    if len(rows) < 3 or rows[0].text != rows[0].text.lstrip():
        return rows
    first, last = rows[0], rows[-1]
    indent = len(last.text) - len(last.text.lstrip())
    if len(first.text) + indent != len(last.text):
        return rows
    return [first._replace(text=" " * indent + first.text), *rows[1:]]


def body(lines: Sequence[Line], belongs: Callable[[str], object]) -> Sequence[Line]:
    """Return the lines from the first that `belongs` to the last; a title or notes may lie outside them."""
    inside = [index for index, line in enumerate(lines) if belongs(line.text)]
    return lines[inside[0] : inside[-1] + 1] if inside else []


@dataclass
class Marks:
    """The start and the goals that a file marks, and what its user should be warned of."""

    start: Cell | None = None
    goals: set[Cell] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def set_start(self, cell: Cell, line: Line) -> None:
        """Note the start that `line` marks. A second one is a MazeError."""
        if self.start is not None:
            raise line.error(f"a second start, at {cell}; the first is at {self.start}")
        self.start = cell

    def put_on(self, maze: Maze) -> Maze:
        """Give a maze these marks. Without any, it starts at (0, 0) and has its goal in the middle."""
        goals = frozenset(self.goals) or middle(maze.width, maze.height)
        return replace(maze, start=self.start or (0, 0), goals=goals, default_goal=not self.goals)
