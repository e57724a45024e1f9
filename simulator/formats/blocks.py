"""Block grids: a character a cell, in one of two alphabets.

-O-D     .X.*
S---     M...
"""

import re
from collections import Counter
from collections.abc import Sequence

from hal.model.grid import Direction, wall_site
from simulator.formats.text import Line, Marks
from simulator.maze import OPEN, Maze, check_size

_ALPHABETS = ("O-SD", "X.M*")  # blocked, free, start, exit
_UP, _RIGHT, _DOWN, _LEFT = (OPEN[side] for side in Direction)
_ROW_LIKE = re.compile("[-OSDX.M*0#_\N{HORIZONTAL ELLIPSIS}\N{EN DASH}\N{EM DASH}]+")
_SEPARATORS = str.maketrans("", "", " ,;")


def recognises(lines: Sequence[Line]) -> bool:
    return any(_is_row(_squeezed(line.text), alphabet) for line in lines for alphabet in _ALPHABETS)


def read(lines: Sequence[Line]) -> tuple[Maze, Marks]:
    typed = dict(lines)
    lines = [Line(line.number, _squeezed(line.text)) for line in lines]
    alphabet = max(_ALPHABETS, key=lambda a: sum(len(t) for _, t in lines if _is_row(t, a)))
    blocked, _, start, goal = list(alphabet)
    width = Counter(len(text) for _, text in lines if _is_row(text, alphabet)).most_common(1)[0][0]
    check_size(width, 1)
    # A first or last row with a slip of the finger in it must not pass for a title or a note.
    inside = [
        i for i, (n, text) in enumerate(lines) if _is_row(text, alphabet) or _is_nearly_row(typed[n], width)
    ]
    rows = _without_rules(lines[inside[0] : inside[-1] + 1], lines, width)
    height = len(rows)
    check_size(width, height)

    marks = Marks()
    for index, row in enumerate(rows):
        if stray := row.text.strip(alphabet):
            raise row.error(
                f"{stray[0]!r} is no cell; this grid uses {' '.join(alphabet)}, and a note needs a line of "
                "words"
            )
        if len(row.text) != width:
            raise row.error(f"this row has {len(row.text)} cells, but others have {width}")
        for mark in re.finditer(f"[{start}{goal}]", row.text):
            cell = mark.start(), height - 1 - index
            if mark[0] == start:
                marks.set_start(cell, row)
            else:
                marks.goals.add(cell)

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
    return bool(text) and not text.translate(dict.fromkeys(map(ord, alphabet)))


def _is_nearly_row(text: str, width: int) -> bool:
    """It begins with cells or what editors make of them, or has a row's length and is mostly cells."""
    squeezed = _squeezed(text)
    if (
        _ROW_LIKE.fullmatch(word := text.split()[0].upper())
        and len(word) >= max(width // 2, 2)
        and not word.isalpha()
    ):
        return bool(word.strip("#"))
    mostly_cells = 2 * sum(map(squeezed.count, "".join(_ALPHABETS) + "0")) > len(squeezed)
    return (
        abs(len(squeezed) - width) <= 1
        and mostly_cells
        and bool(re.search("[-.]", squeezed) or text.isupper())
    )


def _without_rules(rows: Sequence[Line], lines: Sequence[Line], width: int) -> Sequence[Line]:
    """Dashes under a title, or set apart below the grid, are a rule, unless they could be a row."""
    first, above = rows[0], lines[: lines.index(rows[0])][-1:]
    if len(rows) > 1 and not first.text.strip("-") and above and above[0].number + 1 == first.number:
        if len(first.text) == len(above[0].text) == width:
            raise first.error(
                "this is the title's underline or a row of free cells; put a blank line under the title"
            )
        rows = rows[len(first.text) != width :]
    if (
        len(rows) > 2
        and not rows[-1].text.strip("-")
        and rows[-1].number - rows[-2].number > rows[-2].number - rows[-3].number
    ):
        if len(rows[-1].text) == width:
            raise rows[-1].error(
                "this is a rule or a row of free cells; remove it, or the blank line above it"
            )
        return rows[:-1]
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
