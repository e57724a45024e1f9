"""mms's lines of numbers: `X Y N E S W`, with 1 for a wall."""

import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain

from hal.model.grid import Direction
from simulator.mazes.maze import MAX_SIDE, OPEN_BITS, Maze, MazeError

_GAP = r"""[ \t,;"]"""
# Six numbers, and perhaps a comment.
_ROW = re.compile(
    rf"^{_GAP}*" + rf"{_GAP}+".join([r"([-+]?[0-9]{1,9})"] * 6) + rf"{_GAP}*(?:#.*)?$", re.MULTILINE
)
# Four or more numbers and nothing else; or four walls among whatever else, but a comment. #N/A is none.
_NEARLY_ROW = re.compile(
    rf"{_GAP}*[0-9]+(?:{_GAP}+[0-9]+){{3,}}{_GAP}*$|(?:#[A-Z])?[^#]*?{_GAP}[01](?:{_GAP}{{1,9}}[01]){{3}}(?![0-9])"
)
_HEADING = re.compile(rf"^{_GAP}*x{_GAP}+y(?:{_GAP}+[nesw]){{4}}{_GAP}*$", re.IGNORECASE | re.MULTILINE)
_SHORT_HEADING = re.compile(_HEADING.pattern.replace("{4}", "{1,3}"), _HEADING.flags)
_COLUMNS = "xynesw"
_SEARCHED = 100_000  # characters; a judgement: the first row comes well within these

_Row = tuple[int, int, int, int]
"""A line's number, its cell's x and y, and that cell's `OPEN` bits."""


def recognises(text: str) -> bool:
    """Say whether the text has a heading or a row of this format. A date has six numbers, but no walls."""
    if _HEADING.search(text, 0, _SEARCHED):
        return True
    return any(set(row.groups()[2:]) <= {"0", "1"} for row in _ROW.finditer(text, 0, _SEARCHED))


def may_be_a_grid(text: str) -> bool:
    """Say whether the rows have only 0 and 1 and no heading, as a block grid that is six cells wide would."""
    if _HEADING.search(text, 0, _SEARCHED):
        return False
    rows = _ROW.findall(text, 0, _SEARCHED)
    return bool(rows) and all(set(row) <= {"0", "1"} for row in rows)


def read(text: str) -> Maze:
    """Read the walls; the format marks no start or goal. A MazeError names the wrong line."""
    try:
        maze = _assemble(_read_rows(text))
    except MazeError:
        _check_heading(text)
        raise
    if maze.gaps:
        _check_heading(text)
    return maze


def _check_heading(text: str) -> None:
    """Raise MazeError at a heading that lacks a column. Above a sound, closed maze that is a mere title."""
    if heading := _SHORT_HEADING.search(text, 0, _SEARCHED):
        number = text.count("\n", 0, heading.start()) + 1
        raise MazeError(f"line {number}: this table lacks one of the columns X Y N E S W") from None


def _read_rows(text: str) -> Iterator[_Row]:
    """Yield the rows. Titles and a heading for the columns may come before them, and notes after."""
    order = list(range(len(_COLUMNS)))
    has_rows = False
    first_note = None  # the number of a line of words, which is a mistake if more rows follow
    for number, line in enumerate(text.split("\n"), start=1):
        if row := _ROW.match(line):
            if first_note is not None:
                raise _not_a_row(first_note)
            has_rows = True
            values = row.groups()
            yield _checked(number, *[int(values[index]) for index in order])
        elif _NEARLY_ROW.match(line):
            raise _not_a_row(number)
        elif not has_rows:
            order = _column_order(line) or order
        elif first_note is None and line.strip(' \t,;"') and not line.lstrip().startswith("#"):
            first_note = number
    if not has_rows:
        raise MazeError("the heading X Y N E S W is followed by no row of six numbers")


def _checked(number: int, x: int, y: int, *walls: int) -> _Row:
    """Make a row from the values of the line with this number, if they are in range."""
    if not (0 <= x < MAX_SIDE and 0 <= y < MAX_SIDE):
        raise MazeError(f"line {number}: a maze has at most {MAX_SIDE} cells each way, counted from 0")
    if not set(walls) <= {0, 1}:
        raise MazeError(f"line {number}: expected a cell, then four times 0 or 1")
    north, east, south, west = walls
    return number, x, y, OPEN_BITS[not north, not east, not south, not west]


def _not_a_row(number: int) -> MazeError:
    return MazeError(f"line {number}: expected six numbers, X Y N E S W")


def _column_order(line: str) -> list[int] | None:
    """Return where a heading puts each of X Y N E S W, by its words' initials; None if it is no heading."""
    initials = [word[0] for word in re.findall("[a-z]+", line.lower())]
    if sorted(initials) != sorted(_COLUMNS):
        return None
    return [initials.index(column) for column in _COLUMNS]


def _assemble(rows: Iterable[_Row]) -> Maze:
    """Build the maze. Every cell must be there, and agree with its neighbours and with any repeat of it."""
    table = array("i", chain.from_iterable(rows))  # an array, because a maze may have millions of cells
    numbers, xs, ys, bits = (table[column::4] for column in range(4))
    width, height = max(xs) + 1, max(ys) + 1
    openings = bytearray(width * height)
    line_of = array("i", [0]) * (width * height)  # the line that gives each cell, or 0
    for x, y, sides, number in zip(xs, ys, bits, numbers, strict=True):
        at = y * width + x
        if line_of[at] and openings[at] != sides:
            raise MazeError(f"line {number}: cell {x, y} has other walls in line {line_of[at]}")
        openings[at] = sides
        line_of[at] = number
    if 0 in line_of:
        y, x = divmod(line_of.index(0), width)
        raise MazeError(f"lines {numbers[0]} to {numbers[-1]}: cell {x, y} of {width} x {height} is missing")
    maze = Maze(width, height, bytes(openings)).with_gaps()
    maze.check_walls(lambda cell: f"line {line_of[cell[1] * width + cell[0]]}: ")
    return maze


def write(maze: Maze) -> str:
    """Write a line for each cell, column by column."""
    lines = []
    for x in range(maze.width):
        for y in range(maze.height):
            walls = " ".join("1" if maze.has_wall((x, y), side) else "0" for side in Direction)
            lines.append(f"{x} {y} {walls}\n")
    return "".join(lines)
