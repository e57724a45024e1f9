"""Block grids: a character a cell, in one of two alphabets.

-O-D     .X.*
S---     M...
"""

import re
from collections import Counter
from collections.abc import Sequence

from hal.model.grid import Cell, Direction, wall_site
from simulator.formats.text import OPEN_BITS, Line, Marks
from simulator.maze import Maze, check_size

_ALPHABETS = ("O-SD", "X.M*")  # blocked, free, start, exit
# Cells, and what typists and editors put in their place.
_ROW_LIKE = re.compile("[-OSDX.M*0#_\N{HORIZONTAL ELLIPSIS}\N{EN DASH}\N{EM DASH}]+")
_SEPARATORS = str.maketrans("", "", " ,;")


def recognises(lines: Sequence[Line]) -> bool:
    """Say whether any line is a row of a block grid."""
    return any(_is_row(_squeezed(line.text), alphabet) for line in lines for alphabet in _ALPHABETS)


def read(lines: Sequence[Line]) -> tuple[Maze, Marks]:
    """Read the grid and its marks from among any titles and notes. A MazeError names the wrong line."""
    squeezed = [Line(line.number, _squeezed(line.text)) for line in lines]
    alphabet = max(_ALPHABETS, key=lambda each: sum(_row_lengths(squeezed, each)))
    width, _ = Counter(_row_lengths(squeezed, alphabet)).most_common(1)[0]
    check_size(width, 1)
    # A first or last row with a slip of the finger in it must not pass for a title or a note.
    inside = [
        index
        for index, line in enumerate(lines)
        if _is_row(squeezed[index].text, alphabet) or _is_nearly_row(line.text, width)
    ]
    first, last = inside[0], inside[-1]
    above = squeezed[first - 1] if first > 0 else None
    rows = _without_underline(squeezed[first : last + 1], above, width)
    rows = _without_closing_rule(rows, width)
    height = len(rows)
    check_size(width, height)

    marks = Marks()
    for index, row in enumerate(rows):
        _check_row(row, alphabet, width)
        _read_marks(row, alphabet, height - 1 - index, marks)
    return Maze(width, height, _openings(rows, width, blocked=alphabet[0])), marks


def _squeezed(text: str) -> str:
    """Take out the separators between cells, and put the rest in capitals."""
    return text.translate(_SEPARATORS).upper()


def _is_row(text: str, alphabet: str) -> bool:
    """Say whether a squeezed line has cells of this alphabet, and nothing else."""
    return bool(text) and not text.translate(str.maketrans("", "", alphabet))


def _row_lengths(lines: Sequence[Line], alphabet: str) -> list[int]:
    return [len(line.text) for line in lines if _is_row(line.text, alphabet)]


def _is_nearly_row(text: str, width: int) -> bool:
    """Say whether a line, as typed, looks like a row with a mistake in it.

    It does if it begins with cells or what editors make of them, or has a row's length and is mostly cells.
    """
    word = text.split()[0].upper()
    if _ROW_LIKE.fullmatch(word) and len(word) >= max(width // 2, 2) and not word.isalpha():
        return bool(word.strip("#"))  # hashes alone begin a heading or a comment
    squeezed = _squeezed(text)
    if abs(len(squeezed) - width) > 1:
        return False
    cells = sum(squeezed.count(character) for character in "".join(_ALPHABETS) + "0")
    unlike_a_word = "-" in squeezed or "." in squeezed or text.isupper()
    return 2 * cells > len(squeezed) and unlike_a_word


def _is_dashes(line: Line) -> bool:
    return not line.text.strip("-")


def _without_underline(rows: Sequence[Line], above: Line | None, width: int) -> Sequence[Line]:
    """Drop a first line of dashes right under a title, unless it could be a row."""
    first = rows[0]
    if above is None or above.number + 1 != first.number or len(rows) < 2 or not _is_dashes(first):
        return rows
    if len(first.text) != width:
        return rows[1:]
    if len(above.text) == width:
        raise first.error(
            "this is the title's underline or a row of free cells; put a blank line under the title"
        )
    return rows


def _without_closing_rule(rows: Sequence[Line], width: int) -> Sequence[Line]:
    """Drop a last line of dashes that is set apart from the grid. One that could be a row is a MazeError."""
    if len(rows) < 3 or not _is_dashes(rows[-1]):
        return rows
    last_spacing = rows[-1].number - rows[-2].number
    usual_spacing = rows[-2].number - rows[-3].number
    if last_spacing <= usual_spacing:
        return rows
    if len(rows[-1].text) == width:
        raise rows[-1].error("this is a rule or a row of free cells; remove it, or the blank line above it")
    return rows[:-1]


def _check_row(row: Line, alphabet: str, width: int) -> None:
    """Raise MazeError unless the row is `width` cells of this alphabet."""
    if stray := row.text.strip(alphabet):
        raise row.error(
            f"{stray[0]!r} is no cell; this grid uses {' '.join(alphabet)}, and a note needs a line of words"
        )
    if len(row.text) != width:
        raise row.error(f"this row has {len(row.text)} cells, but others have {width}")


def _read_marks(row: Line, alphabet: str, y: int, marks: Marks) -> None:
    """Add the start and the exits of one row to `marks`."""
    _, _, start, goal = list(alphabet)
    for mark in re.finditer(f"[{start}{goal}]", row.text):
        cell = mark.start(), y
        if mark[0] == start:
            marks.set_start(cell, row)
        else:
            marks.goals.add(cell)


def _openings(rows: Sequence[Line], width: int, blocked: str) -> bytes:
    """Make `Maze.openings` from rows, top first: a free cell is open towards each free neighbour."""
    border = blocked * (width + 2)
    framed = [border, *(blocked + row.text + blocked for row in reversed(rows)), border]
    free = [[character != blocked for character in text] for text in framed]
    openings = bytearray()
    for below, row, above in zip(free, free[1:], free[2:], strict=False):
        for x in range(1, width + 1):
            openings.append(OPEN_BITS[above[x], row[x + 1], below[x], row[x - 1]] if row[x] else 0)
    return bytes(openings)


def write(maze: Maze) -> str:
    """Write a maze in the first alphabet.

    A cell is a block if the maze has no thin walls; otherwise each wall and post becomes one too.
    """
    marks = dict.fromkeys(maze.goals, "D") | {maze.start: "S"}
    free = {cell for cell in maze.cells() if maze.exits(cell) or cell in marks}
    width, height = maze.width, maze.height
    if _has_thin_walls(maze, free):
        width, height = 2 * width - 1, 2 * height - 1
        check_size(width, height)
        marks = {(2 * x, 2 * y): mark for (x, y), mark in marks.items()}
        passages = {wall_site(cell, side) for cell in free for side in maze.exits(cell)}
        free = {(2 * x, 2 * y) for x, y in free} | passages
    lines = []
    for y in reversed(range(height)):
        row = [marks.get((x, y), "-" if (x, y) in free else "O") for x in range(width)]
        lines.append("".join(row) + "\n")
    return "".join(lines)


def _has_thin_walls(maze: Maze, free: set[Cell]) -> bool:
    """Say whether any wall parts two free cells, which blocks alone cannot show."""
    return any(
        (side.beyond(cell) in free) != (side in maze.exits(cell)) for cell in free for side in Direction
    )
