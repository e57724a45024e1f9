"""Finding a block grid among titles and notes: its alphabet, and which lines are its rows."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from simulator.mazes.formats.notes import is_prose
from simulator.mazes.formats.text import Line
from simulator.mazes.maze import check_size

_SEPARATORS = str.maketrans("", "", ' ,;"')
# Cells, and what typists and editors put in their place.
_ROW_LIKE = re.compile("[-OSDX.M*0#_\N{HORIZONTAL ELLIPSIS}\N{EN DASH}\N{EM DASH}]+")
_USUAL_MARKS = "SEGABMDsegabmd*@"
_LIKE_DIGITS = "23456789lIO"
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
            return text.translate(_SEPARATORS)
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
        if alphabet.is_row(line.text)
        or _has_a_slip(line.text, width)
        or _has_a_strange_field(line.text, signs, width)
        or _has_other_signs(alphabet.typed_cells(line.text).strip(), line.text, signs, width)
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


def _has_a_slip(text: str, width: int) -> bool:
    """Say whether a line looks like a row with a typo.

    It does if it begins with cells or what editors make of them, or has a row's length and is mostly cells.
    """
    word = text.split()[0].upper()
    if _ROW_LIKE.fullmatch(word) and len(word) >= max(width // 2, 2) and not word.isalpha():
        return bool(word.strip("#"))  # hashes alone begin a heading or a comment
    squeezed = LETTERS.cells(text)
    if abs(len(squeezed) - width) > 1:
        return False
    cells = sum(map(squeezed.count, (*LETTERS, *PUZZLE, "0")))
    unlike_a_word = "-" in squeezed or "." in squeezed or text.isupper()
    return 2 * cells > len(squeezed) and unlike_a_word


def _has_a_strange_field(text: str, signs: str, width: int) -> bool:
    """Say whether a line of a table has a field for each cell, and the grid's `signs` in at least half."""
    fields = re.findall(r'[^\s,;"]+', text)
    return len(fields) == width > 1 and 2 * sum(field in set(signs) for field in fields) >= width


def _has_other_signs(cells: str, text: str, signs: str, width: int) -> bool:
    """Say whether a line looks like a row with more than the grid's own `signs`, as those are typed.

    It does if it holds a whole row, or has a row's length, no word, and mostly those signs or usual marks.
    """
    for run in re.findall(f"[{re.escape(signs)}]{{{max(width, 3)},}}", cells):
        if len(set(run)) > 1 or (len(run) == width and run.strip()):
            return True
    has_a_word = any(
        len(word) > 2 and word.isalpha() and len(set(word)) > 1 and set(word).isdisjoint(signs)
        for word in text.split()
    )
    if has_a_word or (text.istitle() and text.strip().isalpha()) or abs(len(cells) - width) > 1:
        return False
    strange = _USUAL_MARKS + (_LIKE_DIGITS if "0" in signs or "1" in signs else "")
    only_marks = not cells.strip(_USUAL_MARKS.replace("*", ""))
    is_mostly_own = 2 * sum(map(cells.count, signs)) > len(cells)
    return not only_marks and (is_mostly_own or (len(cells) == width and not cells.strip(signs + strange)))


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
