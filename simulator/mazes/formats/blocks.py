"""Block grids: a character a cell, in one of several alphabets.

-O-D     .X.*     #####     0,1,0,0
S---     M...     #S E#     0,0,0,0
"""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from hal.model.grid import Cell, Direction, wall_site
from simulator.mazes.formats import blank_cells
from simulator.mazes.formats.grid_rows import PUZZLE, Alphabet, blank_lines, find_rows, usual_width
from simulator.mazes.formats.notes import check_notes, outside
from simulator.mazes.formats.reading import Marks, Reading
from simulator.mazes.formats.text import Line, UnknownForm
from simulator.mazes.maze import OPEN_BITS, Maze, MazeError, check_size

_ONE_GRID = "a file holds one grid of cells, and tables of the walls between cells cannot be read"
_PAIR = re.compile(r"\s*([0-9]{1,9})[ ,;x]+([0-9]{1,9})[,;]*")


def read(lines: Sequence[Line], alphabet: Alphabet, start: Cell | None) -> Reading:
    """Read a grid from among any titles and notes, with its warnings. A MazeError names the wrong line.

    A `start` overrides the grid's own.
    """
    marks = Marks()
    typed = find_rows(lines, alphabet)
    check_notes(lines, typed)
    if second := next((row for row in typed[1:] if row.opens_a_list), None):
        raise second.error(f"a second list of rows begins here; {_ONE_GRID}")
    rows = [row._replace(text=alphabet.cells(row.text)) for row in typed]
    for row, as_typed in zip(rows, typed, strict=True):
        _check_signs(row, as_typed, alphabet)
    if alphabet.free == " ":
        rows = blank_cells.lined_up(rows, marks)
        blank_cells.check_for_blank_rows(rows, lines, alphabet)
    width, height = usual_width(rows), len(rows)
    check_size(width, height)
    _check_meaning(rows, typed, alphabet)
    for index, row in enumerate(rows):
        if len(row.text) != width:
            raise row.error(f"this row has {len(row.text)} cells, but others have {width}")
        _read_marks(row, alphabet, height - 1 - index, marks)
    _check_is_one_grid(rows, lines, marks)
    _mention_numbers(rows, lines, marks)

    start = start or marks.start
    if not start:
        raise MazeError(
            f"lines {rows[0].number} to {rows[-1].number}: this grid of {alphabet.blocked} has no start; "
            f"mark one with {alphabet.start}, or give --start X,Y"
        )
    maze = Maze(width, height, _openings(rows, width, alphabet.blocked), start, frozenset(marks.goals))
    if alphabet.blocked == "1":
        _check_digits(rows, start)
        marks.warnings.append("in this grid, 1 is taken for a wall and 0 for a free cell")
    return Reading(maze, marks.warnings)


def marks_a_start(lines: Sequence[Line], alphabet: Alphabet) -> bool:
    """Say whether any row has the sign of the start."""
    return any(alphabet.is_row(line.text) and alphabet.start in line.text.upper() for line in lines)


def _check_signs(row: Line, typed: Line, alphabet: Alphabet) -> None:
    """Raise UnknownForm unless the row has only cells of this alphabet."""
    strange = row.text.strip("".join(alphabet))[:1]
    numbers = re.findall("[0-9]+", typed.text)
    if not strange and re.search("[0-9][ ,;]+[0-9]", typed.text):
        strange = next((number for number in numbers if len(number) > 1), "")
    if alphabet.free != " " and re.search(r'[^,;\s"]"? *[,;] *(?:"" *)?[,;][,; "]*[^,;\s"]', typed.text):
        raise row.error("a cell of this row is empty")
    if strange:
        raise UnknownForm(
            row, f"{strange!r} is no cell; this grid uses {alphabet}, and a note needs a line of words"
        )


def _check_meaning(rows: Sequence[Line], typed: Sequence[Line], alphabet: Alphabet) -> None:
    """Raise UnknownForm if the signs may well mean something else here."""
    signs = Counter("".join(row.text for row in rows))
    if alphabet == PUZZLE:
        # A goal has up to 3 x 3 cells. The fewer of the other signs there are, the less is credible.
        most_exits = 9 if signs["X"] and signs["."] else 4 if signs["M"] else 1
        if signs["*"] > most_exits:
            raise UnknownForm(
                next(row for row in rows if "*" in row.text),
                f"* marks an exit, but here it stands in {signs['*']:,} cells, and may mean walls or a "
                "path; write walls as X or #, and free cells as dots",
            )
    if (alphabet.blocked, alphabet.free) == ("#", ".") and len({len(row.text) for row in rows}) > 1:
        for row in typed:
            if re.search(r"\S\S |  \S|\S \S\S", row.text.strip()):
                raise UnknownForm(row, "this grid has both blanks and dots; use one of them for free cells")


def _check_is_one_grid(rows: Sequence[Line], lines: Sequence[Line], marks: Marks) -> None:
    """Raise MazeError if the rows may be two tables, or a mere line of a file in some other form.

    A start or an exit is what shows that they are not.
    """
    if len(rows) == 1 and not (marks.start or marks.goals) and any(outside(lines, rows)):
        raise UnknownForm(rows[0], "found no maze: only this line could be a row of one, and it has no marks")
    if not (blanks := blank_lines(rows)):
        return
    heights = Counter(bisect(blanks, row.number) for row in rows).values()  # of the parts between them
    if not marks.start and sum(height > 1 for height in heights) > 1:
        raise Line(blanks[0], "").error(
            f"this blank line may part two tables; {_ONE_GRID}. If not, remove it"
        )
    marks.warnings.append(f"line {blanks[0]} is blank, but the rows above and below are taken as one maze")


def _mention_numbers(rows: Sequence[Line], lines: Sequence[Line], marks: Marks) -> None:
    """Warn of a pair of numbers that is not the grid's size. Rows may be lost, or it may be a start."""
    width, height = len(rows[0].text), len(rows)
    for line in chain(*outside(lines, rows)):
        pair = _PAIR.fullmatch(line.text)
        if pair and sorted(map(int, pair.groups())) != sorted((width, height)):
            marks.warnings.append(
                f"line {line.number} is taken for a note: it is not the size of this {width} x {height} grid"
            )
            return


def _check_digits(rows: Sequence[Line], start: Cell) -> None:
    """Raise MazeError if the start lies on a 1: some grids have 1 for a free cell."""
    x, y = start
    row = rows[-1 - y]
    if row.text[x] == "1":
        raise row.error(
            f"the start {start}, counted from the bottom left, lies on a 1, which is a wall; "
            "if this grid has 0 for its walls, swap the digits"
        )


def _read_marks(row: Line, alphabet: Alphabet, y: int, marks: Marks) -> None:
    """Add the start and the exits of one row to `marks`."""
    for mark in re.finditer(f"[{alphabet.start}{alphabet.exit}]", row.text):
        cell = mark.start(), y
        if mark[0] == alphabet.start:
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
