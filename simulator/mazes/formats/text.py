"""The lines of a maze's text, and the errors that name one."""

from collections.abc import Sequence
from typing import NamedTuple

from simulator.mazes.maze import MAX_SIDE, MazeError

_MOST_LINES = 10 * MAX_SIDE  # of a drawing or a grid, with blank lines and notes
_LONGEST_LINE = 50 * MAX_SIDE  # characters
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

    @property
    def indent(self) -> int:
        """How many blanks it begins with."""
        return len(self.text) - len(self.text.lstrip())

    def error(self, cause: str) -> MazeError:
        """Make an error that names this line."""
        return MazeError(f"line {self.number}: {cause}")


class UnknownForm(MazeError):
    """A file is in no form that can be read, or its form is ambiguous."""

    def __init__(self, line: Line, cause: str) -> None:
        super().__init__(f"line {line.number}: {cause}.\n{_FORMS}")


def numbered(text: str) -> list[Line]:
    """Split a text into numbered lines. Raise MazeError if it is too large to be a drawing or a grid."""
    too_large = f"a maze has at most {MAX_SIDE} cells each way, but this file has"
    if text.count("\n") > _MOST_LINES:
        raise MazeError(f"{too_large} over {_MOST_LINES} lines")
    lines = []
    for number, typed in enumerate(text.split("\n"), start=1):
        if len(typed) > _LONGEST_LINE:
            raise MazeError(f"line {number}: {too_large} a line of over {_LONGEST_LINE:,} characters")
        typed = typed.expandtabs(4)
        trimmed = typed.rstrip()
        lines.append(Line(number, trimmed, blanks=len(typed) - len(trimmed)))
    return lines


def with_first_indented(rows: Sequence[Line]) -> Sequence[Line]:
    """Indent the first row as the last, if it is flush left, as a paste often leaves it."""
    if len(rows) < 3 or rows[0].indent:
        return rows
    first, last = rows[0], rows[-1]
    if len(first.text) + last.indent != len(last.text):
        return rows
    return [first._replace(text=" " * last.indent + first.text), *rows[1:]]
