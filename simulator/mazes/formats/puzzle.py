"""The compass puzzle's input: the number of cases, then for each its size, its grid and its budget.

1
2 3
M.X
X.*
0
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from hal.model.grid import Cell
from simulator.mazes.formats import blocks
from simulator.mazes.formats.grid_rows import PUZZLE
from simulator.mazes.formats.reading import Reading
from simulator.mazes.formats.text import Line

_COUNT = re.compile(r"\s*([0-9]{1,9})")
_NEARLY_BUDGET = re.compile(r"\W*[kK]?\W*[0-9]+\W*")
_SIZE = re.compile(r"\s*([0-9]{1,9})[\s,]+([0-9]{1,9})")


def recognises(lines: Sequence[Line]) -> bool:
    """Say whether the lines hold a number, a size and a row of the puzzle's grid, one after the other."""
    return _beginning(lines) is not None


def _beginning(lines: Sequence[Line]) -> int | None:
    for index, (count, size, row) in enumerate(zip(lines, lines[1:], lines[2:], strict=False)):
        if PUZZLE.is_row(count.text) and count.text.strip(" .*"):
            return None  # a grid has come first
        if _COUNT.fullmatch(count.text) and _SIZE.fullmatch(size.text) and PUZZLE.is_row(row.text):
            return index
    return None


def read(lines: Sequence[Line], start: Cell | None) -> list[Reading]:
    """Read every case. A `start` is only for a case that marks none."""
    readings = []
    for rows, budget in _cases(lines):
        reading = blocks.read(rows, PUZZLE, None if blocks.marks_a_start(rows, PUZZLE) else start)
        readings.append(reading._replace(budget=budget))
    return readings


def _cases(lines: Sequence[Line]) -> Iterator[tuple[list[Line], int | None]]:
    """Yield each case's rows and its budget, which a single case may lack. A MazeError names a wrong line."""
    rest = iter(lines[_beginning(lines) :])
    first = next(rest)
    count = int(first.text)
    if not count:
        raise first.error("this says that there is no case, but one follows")
    for number in range(1, count + 1):
        size = next(rest, None)
        if not size:
            raise first.error(
                f"this says that there are {count:,} cases, but the file ends after {number - 1:,}"
            )
        rows = _rows(size, rest)
        after = next(rest, None)
        if after and _COUNT.fullmatch(after.text):
            yield rows, int(after.text)
        elif count == 1 and not (
            after and (PUZZLE.is_row(after.text) or _NEARLY_BUDGET.fullmatch(after.text))
        ):
            yield rows, None
        else:
            raise (after or rows[-1]).error(
                f"expected the budget of case {number}, a whole number, after the {len(rows)} rows that "
                f"line {size.number} announces"
            )
    for line in rest:
        if _SIZE.fullmatch(line.text) or PUZZLE.is_row(line.text):
            raise line.error(f"this looks like one more case, but line {first.number} announces {count:,}")


def _rows(size: Line, rest: Iterator[Line]) -> list[Line]:
    """Take the rows that a case's first line announces."""
    stated = _SIZE.fullmatch(size.text)
    if not stated:
        raise size.error("expected a case's size: its rows and its columns, such as 2 3")
    height, width = int(stated[1]), int(stated[2])
    rows = list(islice(rest, height))
    if len(rows) < max(height, 1):
        raise size.error(f"this announces {height:,} rows, but {len(rows):,} follow")
    for row in rows:
        if not PUZZLE.is_row(row.text) or len(PUZZLE.cells(row.text)) != width:
            raise row.error(f"expected a row of {width:,} cells ({PUZZLE}), as line {size.number} announces")
    return rows
