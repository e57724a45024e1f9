"""Finding a block grid among titles and notes: its alphabet, and which lines are its rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from simulator.mazes.formats.notes import BETWEEN_CELLS, is_prose
from simulator.mazes.formats.text import Line
from simulator.mazes.maze import check_size

# Cells, and what typists and editors put in their place, also when that is saved in a code page.
_ROW_LIKE = re.compile("[-OSDX.M*0#_\N{HORIZONTAL ELLIPSIS}\N{EN DASH}\N{EM DASH}\N{REPLACEMENT CHARACTER}]+")
_ANY_CELLS, _USUAL_MARKS = set("O-SDX.M*0"), set("SEGABMD*@")
_SIZE = re.compile("[0-9]{2} x [0-9]{2}")
# What stands round a grid: a fence, quotes, brackets, a list's name, a size, a year, or a short title.
_FRAME = re.compile(r"""[`"'()\[\]{};, ]+|.*[(\[{]|[0-9]+[ ,x]+[0-9]+|(?:19|20)[0-9]{2}|[A-Z][a-z]""")


class Alphabet(NamedTuple):
    """The signs of a block grid."""

    blocked: str
    free: str
    start: str
    exit: str

    def __str__(self) -> str:
        return " ".join("blank" if sign == " " else sign for sign in self)

    def typed_cells(self, text: str) -> str:
        """Take out what stands between the cells of a line. Where free cells are blanks, those stay."""
        if self.free != " ":
            return text.translate(BETWEEN_CELLS)
        if "," in text or ";" in text:
            return "".join(cell.strip(' "') or " " for cell in re.split("[,;]", text))
        return text

    def cells(self, text: str) -> str:
        """Give a line's cells, in capitals."""
        return self.typed_cells(text).upper()

    def is_row(self, text: str) -> bool:
        """Say whether a line has cells of this alphabet, and nothing else."""
        cells = self.cells(text).strip()
        return bool(cells) and not cells.strip("".join(self))


LETTERS, PUZZLE = Alphabet(*"O-SD"), Alphabet(*"X.M*")
_ALPHABETS = (
    LETTERS,
    PUZZLE,
    *(Alphabet(*ground, *marks) for ground in ("# ", "#.", "10") for marks in ("SE", "SG", "AB")),
)


def find_alphabet(lines: Sequence[Line]) -> Alphabet | None:
    """Choose the alphabet in which the most is written, if any line is a row of one."""
    best = max(_ALPHABETS, key=lambda alphabet: _weight(lines, alphabet))
    return best if any(_weight(lines, best)) else None


def _weight(lines: Sequence[Line], alphabet: Alphabet) -> tuple[int, int]:
    """Count the signs in rows that mix several, and in all rows. A line of one sign may be a mere rule."""
    rows = [alphabet.cells(line.text).strip() for line in lines if alphabet.is_row(line.text)]
    mixed = [row for row in rows if row.strip(row[0])]
    return len("".join(mixed).replace(" ", "")), len("".join(rows).replace(" ", ""))


def find_rows(lines: Sequence[Line], alphabet: Alphabet) -> Sequence[Line]:
    """Return the lines from the grid's first row to its last.

    A first or last row with a slip of the finger in it, or with other signs, never passes for a note.
    """
    lines = [line for line in lines if line.text.strip()]
    sure = [alphabet.typed_cells(line.text).strip() for line in lines if alphabet.is_row(line.text)]
    width, _ = Counter(map(len, sure)).most_common(1)[0]
    if alphabet.free != " ":  # or blanks may yet prove to stand between the cells
        check_size(width, 1)
    signs = "".join(set().union(*sure, alphabet.start))
    inside = [
        index
        for index, line in enumerate(lines)
        if alphabet.is_row(line.text) or _is_damaged_row(line.text, alphabet, signs, width)
    ]
    first, last = inside[0], inside[-1]
    above = lines[first - 1] if first > 0 else None
    rows = _without_size(lines[first : last + 1], width)
    rows = _without_underline(rows, above, width)
    return _with_strange_edges(_without_closing_rule(rows, width), lines, alphabet)


def _with_strange_edges(rows: Sequence[Line], lines: Sequence[Line], alphabet: Alphabet) -> Sequence[Line]:
    """Add the lines just above and below that have the shape of a row and no word, whatever their signs."""

    def shape(line: Line) -> tuple[int, bool]:
        """Give the number of a line's cells, and whether anything parts them."""
        cells = alphabet.typed_cells(line.text)
        return len(cells), cells.strip() != line.text.strip()

    shapes = set(map(shape, rows))
    step = min((below.number - above.number for above, below in pairwise(rows)), default=1) or 1

    def strange(number: int) -> list[Line]:
        fitting = [line for line in lines if line.number == number and shape(line) in shapes]
        return [line for line in fitting if not (is_prose(line.text) or _FRAME.fullmatch(line.text.strip()))]

    return [*strange(rows[0].number - step), *rows, *strange(rows[-1].number + step)]


def _is_damaged_row(text: str, alphabet: Alphabet, signs: str, width: int) -> bool:
    """Say whether a line looks like a row with a mistake. `signs` are the grid's own, as they are typed."""
    cells = alphabet.typed_cells(text).strip()
    fields = re.findall(r'[^\s,;"]+', text)
    return (
        _begins_with_cells(text, width)
        or _holds_a_row(cells, signs, width)
        or (len(fields) == width > 1 and _is_mostly_cells(fields, signs))
        or (abs(len(cells) - width) <= 1 and _is_mostly_cells(cells, signs) and not _is_a_title(text, signs))
    )


def _begins_with_cells(text: str, width: int) -> bool:
    """Say whether a line begins with half a row of cells or more. Hashes alone begin a heading instead."""
    word = text.split()[0].upper()
    is_long = len(word) >= max(width // 2, 2)
    return bool(_ROW_LIKE.fullmatch(word) and is_long and not word.isalpha() and word.strip("#"))


def _holds_a_row(cells: str, signs: str, width: int) -> bool:
    """Say whether a whole row stands among other text. A longer run of one sign is only a rule."""
    runs = re.findall(f"[{re.escape(signs)}]{{{max(width, 3)},}}", cells)
    return any(len(set(run)) > 1 or (len(run) == width and run.strip()) for run in runs)


def _is_mostly_cells(parts: Sequence[str], signs: str) -> bool:
    """Say whether a line's parts are mostly cells: of the grid's own `signs`, or of another alphabet."""
    marks = {part for part in parts if part.upper() in _USUAL_MARKS}
    own = [part for part in parts if part in set(signs)]
    if set(own) - marks - {" "} and (2 * len(own) >= len(parts) or set(parts) <= {*own, *marks}):
        return True
    cells = [part for part in parts if part.upper() in _ANY_CELLS]
    return bool(set(cells) - marks) and 2 * len(cells) > len(parts)


def _is_a_title(text: str, signs: str) -> bool:
    """Say whether a line is a size, is one word with a capital, or has a word without the grid's signs."""
    if _SIZE.fullmatch(text.strip()) or (text.istitle() and text.strip().isalpha()):
        return True
    words = [word for word in text.split() if word.isalpha() and len(word) > 2 and len(set(word)) > 1]
    return any(set(word).isdisjoint(signs) for word in words)


def _without_size(rows: Sequence[Line], width: int) -> Sequence[Line]:
    """Drop a first line that gives the size of a grid of 0 and 1, such as 10 10."""
    numbers = rows[0].text.replace(",", " ").split()
    is_size = len(numbers) <= 2 and set(numbers) <= {str(width), str(len(rows) - 1)} - {"0", "1"}
    return rows[1:] if is_size and _length(rows[0]) != width else rows


def _is_dashes(line: Line) -> bool:
    return not LETTERS.cells(line.text).strip("-")


def _length(line: Line) -> int:
    return len(LETTERS.cells(line.text))


def _without_underline(rows: Sequence[Line], above: Line | None, width: int) -> Sequence[Line]:
    """Drop a first line of dashes right under a title, unless it could be a row."""
    first = rows[0]
    if above is None or above.number + 1 != first.number or len(rows) < 2 or not _is_dashes(first):
        return rows
    if _length(first) != width:
        return rows[1:]
    if _length(above) == width:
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
    if _length(rows[-1]) == width:
        raise rows[-1].error("this is a rule or a row of free cells; remove it, or the blank line above it")
    return rows[:-1]


def blank_lines(rows: Sequence[Line]) -> list[int]:
    """List the numbers of the blank lines that part some rows more than others."""
    least = max(min((below.number - above.number for above, below in pairwise(rows)), default=1), 1)
    return [above.number + 1 for above, below in pairwise(rows) if below.number - above.number > least]


def usual_width(rows: Sequence[Line]) -> int:
    """Find the length that the most rows have; of several such, the greatest."""
    lengths = Counter(len(row.text) for row in rows)
    return max(lengths, key=lambda length: (lengths[length], length))
