"""Block grids: a character a cell, in one of several alphabets.

-O-D     .X.*     #####     0,1,0,0
S---     M...     #S E#     0,0,0,0
"""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from hal.model.grid import Cell, Direction, wall_site
from simulator.mazes.formats.grid_rows import PUZZLE, Alphabet, find_rows
from simulator.mazes.formats.notes import check_notes, outside
from simulator.mazes.formats.text import OPEN_BITS, Line, Marks, UnknownForm, with_first_indented
from simulator.mazes.maze import Maze, MazeError, check_size

_ONE_GRID = "a file holds one grid of cells, and tables of the walls between cells cannot be read"
_PAIR = re.compile(r"\s*([0-9]{1,9})[ ,;x]+([0-9]{1,9})[,;]*")

_OUTER_WALL = re.compile("#+(?:[^#]+#+)?")  # from corner to corner, with one opening at most


def read(lines: Sequence[Line], alphabet: Alphabet, start: Cell | None) -> tuple[Maze, list[str]]:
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
        rows = _with_blank_cells(rows, marks)
        _check_for_blank_rows(rows, lines, alphabet)
    width, height = _usual_width(rows), len(rows)
    check_size(width, height)
    _check_std(rows, typed, alphabet)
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
    return maze, marks.warnings


def marks_a_start(lines: Sequence[Line], alphabet: Alphabet) -> bool:
    """Say whether any row has the sign of the start."""
    return any(alphabet.is_row(line.text) and alphabet.start in line.text.upper() for line in lines)


def _usual_width(rows: Sequence[Line]) -> int:
    """Find the length that the most rows have; of several such, the greatest."""
    lengths = Counter(len(row.text) for row in rows)
    return max(lengths, key=lambda length: (lengths[length], length))


def _check_signs(row: Line, typed: Line, alphabet: Alphabet) -> None:
    """Raise UnknownForm unless the row has only cells of this alphabet."""
    stray = row.text.strip("".join(alphabet))[:1]
    numbers = re.findall("[0-9]+", typed.text)
    if not stray and re.search("[0-9][ ,;]+[0-9]", typed.text):
        stray = next((number for number in numbers if len(number) > 1), "")
    if alphabet.free != " " and re.search(r'[^,;\s"]"? *[,;] *(?:"" *)?[,;][,; "]*[^,;\s"]', typed.text):
        raise row.error("a cell of this row is empty")
    if stray:
        raise UnknownForm(
            row, f"{stray!r} is no cell; this grid uses {alphabet}, and a note needs a line of words"
        )


def _check_std(rows: Sequence[Line], typed: Sequence[Line], alphabet: Alphabet) -> None:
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
    if not (blanks := _blank_lines(rows)):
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


def _with_blank_cells(rows: Sequence[Line], marks: Marks) -> list[Line]:
    """Line up rows whose free cells are blanks, which may also indent them, part them or be trimmed off."""
    rows = _with_first_in_line(rows)
    columns = {at for row in rows for at, sign in enumerate(row.text) if sign != " "}
    indent = min(columns)
    spacing = math.gcd(*(at - indent for at in columns)) or 1
    if len(columns) < 3:  # as a corridor between two walls is
        spacing = 1
    _check_margins(rows, indent, spacing)
    rows = [row._replace(text=row.text[indent::spacing]) for row in rows]
    longest = max(len(row.text) for row in rows)
    is_a_rectangle = all(len(row.text) + row.blanks == longest for row in rows)
    width = longest if is_a_rectangle else _usual_width(rows)
    return [_padded(row, width, row in (rows[0], rows[-1]), marks) for row in rows]


def _with_first_in_line(rows: Sequence[Line]) -> Sequence[Line]:
    """Give the first row the indent that a paste has taken off it, if that completes an outer wall."""
    if len({len(row.text) + row.blanks for row in rows}) == 1:
        return rows
    indented = with_first_indented(rows)
    indent = min(len(row.text) - len(row.text.lstrip()) for row in indented)
    return indented if indent and _is_outer_wall(indented, indent) else rows


def _check_margins(rows: Sequence[Line], indent: int, spacing: int) -> None:
    """Raise MazeError if the blanks before or after all rows may be free cells: no wall shuts them out."""
    end = max(len(row.text) for row in rows)
    trailing = min(len(row.text) + row.blanks for row in rows) - end
    for verb, margin, edge in (("begins", indent, indent), ("ends", trailing, end - 1)):
        if margin >= spacing and not _is_outer_wall(rows, edge):
            raise rows[0].error(
                f"every row {verb} with blanks, which may be a margin or free cells; remove them, or write "
                "all free cells as dots"
            )


def _is_outer_wall(rows: Sequence[Line], column: int) -> bool:
    """Say whether a column is so far walled that no route could leave by it and come back."""
    return bool(_OUTER_WALL.fullmatch("".join(row.text[column : column + 1] or " " for row in rows)))


def _blank_lines(rows: Sequence[Line]) -> list[int]:
    """List the numbers of the blank lines that part some rows more than others."""
    least = max(min((below.number - above.number for above, below in pairwise(rows)), default=1), 1)
    return [above.number + 1 for above, below in pairwise(rows) if below.number - above.number > least]


def _check_for_blank_rows(rows: Sequence[Line], lines: Sequence[Line], alphabet: Alphabet) -> None:
    """Raise MazeError at a blank line that could be a row of free cells.

    Within the grid any could, unless an empty line follows every row. Beyond an outer wall none could.
    """
    doubtful = _blank_lines(rows)
    if len(rows) == 2 and rows[1].number - rows[0].number > 1:
        doubtful.append(rows[0].number + 1)
    within = [line for line in lines if rows[0].number < line.number < rows[-1].number]
    doubtful += [line.number for line in within if not line.text and line.blanks >= len(rows[0].text)]
    blank_row = " " * len(rows[0].text)
    blank_rows = {line.number for line in lines if alphabet.cells(line.text) + " " * line.blanks == blank_row}
    for edge, outwards in ((rows[0], -1), (rows[-1], 1)):
        if edge.text.strip("#") and edge.number + outwards in blank_rows:
            doubtful.append(edge.number + outwards)
    if doubtful:
        raise Line(min(doubtful), "").error(
            "this is a blank line or a row of free cells; remove it, or write all free cells as dots"
        )


def _padded(row: Line, width: int, outer: bool, marks: Marks) -> Line:
    """Give a short row the free cells that an editor has trimmed off, unless a lost cell is likelier."""
    missing = width - len(row.text)
    if missing > row.blanks:
        if outer or (missing == 1 and row.text.endswith("#")):
            return row
        marks.warnings.append(f"line {row.number} is short, and is taken to end in free cells")
    return row._replace(text=row.text.ljust(width))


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
