"""mms's lines of numbers: `X Y N E S W`, with 1 for a wall."""

import re
from array import array

from hal.model.grid import Direction
from simulator.maze import MAX_SIDE, OPEN, Maze, MazeError

_GAP = r"""[ \t,;"]"""
_ROW = re.compile(
    rf"^{_GAP}*" + rf"{_GAP}+".join([r"([-+]?[0-9]{1,9})"] * 6) + rf"{_GAP}*(?:#.*)?$", re.MULTILINE
)
_NEARLY_ROW = re.compile(rf"^{_GAP}*[0-9]+(?:{_GAP}+[0-9]+){{3,}}{_GAP}*$", re.MULTILINE)
_TOO_FAR = re.compile(
    rf"\n{_GAP}*(?:[0-9]+{_GAP}+)?(?:[2-9][0-9]{{3}}|[1-9][0-9]{{4,}})(?:{_GAP}+[0-9]+)?(?:{_GAP}+[01]){{4}}"
)
_COLUMNS = "xynesw"


def recognises(text: str) -> bool:
    """A date in a title has six numbers too, but not four walls."""
    return any({*row.groups()[2:]} <= {"0", "1"} for row in _ROW.finditer(text, 0, 100_000))


def read(text: str) -> Maze:
    if far := _TOO_FAR.search(text):
        raise MazeError(
            f"line {text.count(chr(10), 0, far.end()) + 1}: a maze has at most {MAX_SIDE} cells each way"
        )
    order, columns, lines = list(range(6)), [array("l") for _ in range(3)], array("l")
    stray = None
    for number, line in enumerate(text.split("\n"), start=1):
        if row := _ROW.match(line):
            if stray:
                raise MazeError(stray)
            x, y, *walls = (int(row[index + 1]) for index in order)
            if not (0 <= x < MAX_SIDE and 0 <= y < MAX_SIDE and {*walls} <= {0, 1}):
                raise MazeError(
                    f"line {number}: expected a cell from 0 to {MAX_SIDE - 1} each way, then four times 0 or "
                    "1"
                )
            for column, value in zip(
                columns,
                (x, y, sum(b for b, w in zip(OPEN.values(), walls, strict=True) if not w)),
                strict=True,
            ):
                column.append(value)
            lines.append(number)
        elif _NEARLY_ROW.match(line):
            raise MazeError(f"line {number}: expected six numbers, X Y N E S W")
        elif lines and line.strip(' \t,;"') and not line.lstrip().startswith("#"):
            stray = stray or f"line {number}: expected six numbers, X Y N E S W"  # unless it is a note below
        elif not lines and sorted(
            initials := [word[0] for word in re.findall("[a-z]+", line.lower())]
        ) == sorted(_COLUMNS):
            order = [initials.index(column) for column in _COLUMNS]

    width, height = max(columns[0]) + 1, max(columns[1]) + 1
    openings, line_of = bytearray(width * height), array("l", [0]) * (width * height)
    for x, y, sides, number in zip(*columns, lines, strict=True):
        if line_of[at := y * width + x] and openings[at] != sides:
            raise MazeError(f"line {number}: cell {x, y} has other walls in line {line_of[at]}")
        openings[at], line_of[at] = sides, number
    if 0 in line_of:
        y, x = divmod(line_of.index(0), width)
        raise MazeError(f"lines {lines[0]} to {lines[-1]}: cell {x, y} of {width} x {height} is missing")
    maze = Maze(width, height, bytes(openings))
    maze.check_walls(lambda cell: f"line {line_of[cell[1] * width + cell[0]]}: ")
    return maze


def write(maze: Maze) -> str:
    cells = ((x, y) for x in range(maze.width) for y in range(maze.height))
    rows = ((*cell, *(int(side not in maze.exits(cell)) for side in Direction)) for cell in cells)
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)
