"""Block grids whose free cells are blanks.

Blanks may also indent the rows or stand between the cells, and editors trim them off the ends of lines.
Where that leaves two ways to read a grid, it is refused.
"""

import math
import re
from collections.abc import Sequence

from simulator.mazes.formats.grid_rows import Alphabet, blank_lines, usual_width
from simulator.mazes.formats.reading import Marks
from simulator.mazes.formats.text import Line, with_first_indented

_OUTER_WALL = re.compile("#+(?:[^#]+#+)?")  # from corner to corner, with one opening at most


def lined_up(rows: Sequence[Line], marks: Marks) -> list[Line]:
    """Give the rows with one character for each cell. Any warning is added to `marks`."""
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
    width = longest if is_a_rectangle else usual_width(rows)
    return [_padded(row, width, row in (rows[0], rows[-1]), marks) for row in rows]


def _with_first_in_line(rows: Sequence[Line]) -> Sequence[Line]:
    """Give the first row the indent that a paste has taken off it, if that completes an outer wall."""
    if len({len(row.text) + row.blanks for row in rows}) == 1:
        return rows
    indented = with_first_indented(rows)
    indent = min(row.indent for row in indented)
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


def check_for_blank_rows(rows: Sequence[Line], lines: Sequence[Line], alphabet: Alphabet) -> None:
    """Raise MazeError at a blank line that could be a row of free cells.

    Within the grid any could, unless an empty line follows every row. Beyond an outer wall none could.
    """
    ambiguous = blank_lines(rows)
    if len(rows) == 2 and rows[1].number - rows[0].number > 1:
        ambiguous.append(rows[0].number + 1)
    within = [line for line in lines if rows[0].number < line.number < rows[-1].number]
    ambiguous += [line.number for line in within if not line.text and line.blanks >= len(rows[0].text)]
    blank_row = " " * len(rows[0].text)
    blank_rows = {line.number for line in lines if alphabet.cells(line.text) + " " * line.blanks == blank_row}
    for edge, outwards in ((rows[0], -1), (rows[-1], 1)):
        if edge.text.strip("#") and edge.number + outwards in blank_rows:
            ambiguous.append(edge.number + outwards)
    if ambiguous:
        raise Line(min(ambiguous), "").error(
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
