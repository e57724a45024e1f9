"""Reading a table of measured delays, in milliseconds."""

import csv
import re
import reprlib

_LONGEST = 10_000  # ms
_FEWEST_COUNTED = 4  # numbers that count up, before they are taken for the numbers of the rows
_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_SUMMARY = re.compile(r"(?:sum|total|mean|average|median)\W*", re.IGNORECASE)

Rows = dict[int, list[str]]
"""The cells of each line that has any, by the line's number."""


def read_delays(text: str) -> list[float]:
    """Read every column of numbers, but one that only counts the rows. A ValueError names the wrong line.

    Headings and columns of text are left out.
    """
    rows = _without_headings(_split(text))
    columns = _columns_of_numbers(rows)
    columns = [column for column in columns if not _counts_the_rows(rows, column)] or columns
    delays = []
    for line, cells in rows.items():
        if any(map(_SUMMARY.fullmatch, cells)):
            raise ValueError(f"line {line} sums up the others, and is no delay; remove it")
        delays += [_delay(cell, line) for column in columns if (cell := _cell(cells, column))]
    if not delays:
        raise ValueError(f"it holds no delay from 0 to {_LONGEST}, as a bare number")
    return delays


def _split(text: str) -> Rows:
    """Split the lines at semicolons or tabs if the last has any, and otherwise at commas."""
    lines = text.splitlines()
    last = text.rstrip().rpartition("\n")[2].lstrip()
    delimiter = next((sign for sign in ";\t" if sign in last), ",")
    rows = enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), start=1)
    return {line: [cell.strip() for cell in cells] for line, cells in rows if "".join(cells).strip()}


def _without_headings(rows: Rows) -> Rows:
    """Drop any titles, and then one line of headings: it has no number, or words in a column of numbers."""
    body, columns = dict(rows), _columns_of_numbers(rows)
    heading: list[str] = []
    for line, cells in rows.items():
        has_a_number = any(map(_NUMBER.fullmatch, cells))
        if has_a_number and not any(_is_a_word(_cell(cells, column)) for column in columns):
            break
        heading = body.pop(line)
        stands_apart = line + 1 not in rows or len(rows[line + 1]) > 1
        is_a_title = not has_a_number and not any(cells[1:]) and stands_apart
        if not is_a_title:
            break
    width = len(heading or next(iter(body.values()), []))
    for line, cells in body.items():
        if len(cells) != width:
            raise ValueError(
                f"line {line} has {len(cells)} cells, but the line above has {width}. Remove any notes, and "
                "write decimals with a point"
            )
    return body


def _is_a_word(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not _NUMBER.fullmatch(cell)


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _columns_of_numbers(rows: Rows) -> list[int]:
    """List the columns in which any cell is a number."""
    numbers = {index for row in rows.values() for index, cell in enumerate(row) if _NUMBER.fullmatch(cell)}
    return sorted(numbers)


def _counts_the_rows(rows: Rows, column: int) -> bool:
    """Say whether a column counts from 0 or 1, as an index or a sequence number does."""
    cells = [row[column] for row in rows.values()]
    counting = [str(number) for number in range(len(cells) + 1)]
    return len(cells) >= _FEWEST_COUNTED and cells in (counting[:-1], counting[1:])


def _delay(cell: str, line: int) -> float:
    """Read one cell. Where commas do not part the cells, one may stand for the decimal point."""
    if not (_NUMBER.fullmatch(cell) and 0 <= (delay := float(cell.replace(",", "."))) <= _LONGEST):
        raise ValueError(f"line {line} must hold numbers from 0 to {_LONGEST}, not {reprlib.repr(cell)}")
    return delay
