"""Post-and-wall drawings.

o---o---o
|     G |
o   o---o
| S     |
o---o---o
"""

import re
from collections.abc import Sequence

from hal.model.grid import Direction
from simulator.formats.text import Line, Marks, body
from simulator.maze import OPEN, Maze, check_size

_POSTS = "o+.O"
_UP, _RIGHT, _DOWN, _LEFT = (OPEN[side] for side in Direction)
_OUTER_WALL = re.compile(r"\s*[oO+.](-{2,3})[oO+.]")
_ROW = re.compile(r"\s*(?:[oO+.](?:-{2,3}| {2,3})[oO+.]|\|[ SGsg]{2,3}[ |](?:[ |SGsg]*$))")


def recognises(lines: Sequence[Line]) -> bool:
    """A wall between two posts, with a row of cells next to it."""
    return any(
        _OUTER_WALL.match(line.text)
        and any("|" in other.text for other in lines[max(index - 1, 0) : index + 2])
        for index, line in enumerate(lines)
    )


def read(lines: Sequence[Line]) -> tuple[Maze, Marks]:
    rows = list(
        body(lines, lambda text: _ROW.match(text) and not re.search("[a-zA-Z]{2} [a-zA-Z]|[a-z]{3}", text))
    )
    if (
        len(rows) > 2 and rows[0].text == rows[0].text.lstrip()
    ):  # a paste often leaves its first line flush left
        rows[0] = rows[0]._replace(
            text=rows[0].text.rjust(len(rows[0].text) + rows[-1].text.find(rows[-1].text.lstrip()))
        )
    top = rows[0] if rows else lines[0]
    first_wall = _OUTER_WALL.match(top.text)
    if not first_wall:
        raise top.error("a gap in the outer wall: a drawing begins with a row such as o---o---o")
    indent, pitch = first_wall.start(1) - 1, len(first_wall[1]) + 1
    width, height = (len(top.text) - indent - 1) // pitch, len(rows) // 2
    check_size(width, max(height, 1))
    if len(rows) % 2 == 0 or not height:
        raise rows[-1].error("the drawing ends without its outer wall, or a line above is missing")
    rows = [_trimmed(row, indent, width * pitch + 1) for row in rows]

    floors = [_read_floor(row, pitch, outer=row is rows[0] or row is rows[-1]) for row in rows[::2]]
    marks = Marks()
    cells = []
    for index, row in enumerate(rows[1::2]):
        sides = _read_sides(row, pitch)
        _read_marks(row, pitch, height - 1 - index, marks)
        around = zip(floors[index], sides[1:], floors[index + 1], sides, strict=False)
        cells.append(bytes(u * _UP + r * _RIGHT + d * _DOWN + w * _LEFT for u, r, d, w in around))
    return Maze(width, height, b"".join(reversed(cells))), marks


def _trimmed(line: Line, indent: int, length: int) -> Line:
    if line.text[:indent].strip() or len(line.text) != indent + length:
        raise line.error(
            f"this row ends in column {len(line.text)}, but the first runs from column {indent + 1} to "
            f"{indent + length}: the rows are ragged, or the outer wall has a gap"
        )
    return Line(line.number, line.text[indent:])


def _read_floor(line: Line, pitch: int, outer: bool) -> list[bool]:
    """Whether each side on a row of posts is open."""
    if stray := line.text[::pitch].strip(_POSTS + " "):
        raise line.error(f"expected a row of posts (o or +), but found {stray[0]!r} in place of one")
    sides = [line.text[at : at + pitch - 1] for at in range(1, len(line.text), pitch)]
    wall, gap = "-" * (pitch - 1), " " * (pitch - 1)
    if strange := set(sides) - {wall, gap}:
        raise _not_a_wall(line, min(strange), wall)
    if outer and gap in sides:
        raise line.error(f"a gap in the outer wall, at x = {sides.index(gap)}")
    return [side == gap for side in sides]


def _read_sides(line: Line, pitch: int) -> list[bool]:
    """Whether each side on a row of cells is open."""
    sides = line.text[::pitch]
    if stray := sides.strip("| "):
        raise _not_a_wall(line, stray[0], "|")
    if sides[0] == " ":
        raise line.error("a gap in the outer wall, on the left")
    return [side == " " for side in sides]


def _not_a_wall(line: Line, found: str, wall: str) -> Exception:
    if found.strip() == ".":
        return line.error("a wall is marked as not yet seen ('.'): this is a map of part of a maze")
    return line.error(f"expected a wall ({wall}) or blank space, but found {found!r}")


def _read_marks(line: Line, pitch: int, y: int, marks: Marks) -> None:
    if line.text.count("|") != line.text[::pitch].count("|"):
        raise line.error("a wall (|) does not line up with the posts")
    for mark in re.finditer(r"[^ |]", line.text):
        cell = mark.start() // pitch, y
        if mark[0] in "Ss":
            marks.set_start(cell, line)
        elif mark[0] in "Gg":
            marks.goals.add(cell)
        else:
            raise line.error(f"cell {cell} holds {mark[0]!r}; the marks are S (start) and G (goal)")


def write(maze: Maze) -> str:
    lines = ["o" + "---o" * maze.width]
    for y in reversed(range(maze.height)):
        row, floor = ["|"], ["o"]
        for x in range(maze.width):
            exits = maze.exits((x, y))
            start, goal = (x, y) == maze.start, (x, y) in maze.goals
            row.append("SG " if start and goal else " S " if start else " G " if goal else "   ")
            row.append(" " if Direction.RIGHT in exits else "|")
            floor.append("   o" if Direction.DOWN in exits else "---o")
        lines += "".join(row), "".join(floor)
    return "\n".join(lines) + "\n"
