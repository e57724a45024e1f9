"""Block grids: a character a cell, in one of two alphabets.

-O-D     .X.*
S---     M...
"""

import re
from collections import Counter
from collections.abc import Sequence

from hal.grid import Direction, wall_site
from simulator.formats.text import Line, Marks, body
from simulator.maze import OPEN, Maze, MazeError, check_size

_ALPHABETS = ("O-SD", "X.M*")  # blocked, free, start, exit
_UP, _RIGHT, _DOWN, _LEFT = (OPEN[side] for side in Direction)
_SEPARATORS = str.maketrans("", "", " ,;")


def recognises(lines: Sequence[Line]) -> bool:
    return any(_is_row(_squeezed(line.text), alphabet) for line in lines for alphabet in _ALPHABETS)


def read(lines: Sequence[Line]) -> tuple[Maze, Marks]:
    lines = [Line(line.number, _squeezed(line.text)) for line in lines]
    alphabet = max(_ALPHABETS, key=lambda a: sum(len(t) for _, t in lines if _is_row(t, a)))
    blocked, _, start, goal = list(alphabet)
    width = Counter(len(text) for _, text in lines if _is_row(text, alphabet)).most_common(1)[0][0]
    # A first or last row with a slip of the finger in it must not pass for a title or a note.
    rows = body(lines, lambda text: _is_row(text, alphabet) or _is_nearly_row(text, alphabet, width))
    rows = _without_underline(rows, lines, width)
    height = len(rows)
    check_size(width, height)

    marks = Marks()
    for index, row in enumerate(rows):
        if stray := row.text.strip(alphabet):
            raise row.error(
                f"{stray[0]!r} is no cell; this grid uses {' '.join(alphabet)}, and notes begin with words"
            )
        if len(row.text) != width:
            raise row.error(f"this row has {len(row.text)} cells, but others have {width}")
        for mark in re.finditer(f"[{start}{goal}]", row.text):
            cell = mark.start(), height - 1 - index
            if mark[0] == start:
                marks.set_start(cell, row)
            else:
                marks.goals.add(cell)
    if marks.start is None:
        raise MazeError(f"lines {rows[0].number} to {rows[-1].number}: the grid has no start ({start})")

    border = [False] * (width + 2)
    free = [border, *([False, *(c != blocked for c in row.text), False] for row in reversed(rows)), border]
    openings = bytes(
        row[x] and above[x] * _UP + row[x + 1] * _RIGHT + below[x] * _DOWN + row[x - 1] * _LEFT
        for below, row, above in zip(free, free[1:], free[2:], strict=False)
        for x in range(1, width + 1)
    )
    return Maze(width, height, openings), marks


def _squeezed(text: str) -> str:
    return text.translate(_SEPARATORS).upper()


def _is_row(text: str, alphabet: str) -> bool:
    return bool(text) and not text.strip(alphabet)


def _is_nearly_row(text: str, alphabet: str, width: int) -> bool:
    other_letters = sum(character.isalpha() and character not in alphabet for character in text)
    if abs(len(text) - width) <= 1:
        return 2 * other_letters < len(text)
    return _is_row(text[:width], alphabet) and len(text) > width and not text[width].isalpha()


def _without_underline(rows: Sequence[Line], lines: Sequence[Line], width: int) -> Sequence[Line]:
    """Dashes right under a title are its underline, unless they could be a row of free cells."""
    first, above = rows[0], lines[: lines.index(rows[0])][-1:]
    if len(rows) == 1 or first.text.strip("-") or not above or above[0].number + 1 < first.number:
        return rows
    if len(first.text) != width:
        return rows[1:]
    if len(above[0].text) == width:
        raise first.error(
            "this is the title's underline or a row of free cells; put a blank line under the title"
        )
    return rows


def write(maze: Maze) -> str:
    """A cell is a block if the maze has no thin walls; otherwise each wall and post becomes one too."""
    marks = {**dict.fromkeys(maze.goals, "D"), maze.start: "S"}
    free = {cell for cell in maze.cells() if maze.exits(cell) or cell in marks}
    width, height = maze.width, maze.height
    if any((side.beyond(cell) in free) != (side in maze.exits(cell)) for cell in free for side in Direction):
        width, height = 2 * width - 1, 2 * height - 1
        check_size(width, height)
        marks = {(2 * x, 2 * y): mark for (x, y), mark in marks.items()}
        free = {(2 * x, 2 * y) for x, y in free} | {
            wall_site(c, side) for c in free for side in maze.exits(c)
        }
    rows = (
        (marks.get((x, y), "-" if (x, y) in free else "O") for x in range(width))
        for y in reversed(range(height))
    )
    return "".join("".join(row) + "\n" for row in rows)
