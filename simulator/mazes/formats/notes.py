"""The lines of a file that are not read as its maze.

Titles and notes are passed over, unless they look like a maze themselves: then the reading may be of only a
part of the file, so it is refused. A file with no maze at all is refused with a guess at what it holds.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from simulator.mazes.formats.text import Line, UnknownForm

# These are judgements.
_LOOKED_AT = 200  # lines, for a guess at what a file holds
_MOST_SIGNS = 6  # of a grid: walls, free cells and a few marks
_FEWEST_ROWS, _FEWEST_CELLS = 3, 3  # of a grid, and of its rows

BETWEEN_CELLS = str.maketrans("", "", ' ,;"')
_WORD = re.compile(r"[^\W\d_]{3,}")
_LABEL_PLACE_OR_DATE = re.compile(r"\w *[:=] *\w|\([0-9]|[0-9][-/.][0-9]")
_DRAWN = re.compile(r"\|.*\||_ *\||\| *_|[\u2502\u2503\u2551]")  # upright walls, also of box-drawing signs
_OTHER_DRAWINGS = {
    r"[\u2500-\u257f]{2}": "this is drawn with box-drawing characters; use + - and |",
    r"_[ _]*\||\|[ _]*_|^[ .]*_+[ .]+_[ ._]*$": "this is drawn with underscores, and has no rows of posts",
}
_CAUSES = {
    r"[\x00-\x08]": "this is no text, and not 256 bytes; a picture of a maze cannot be read",
    r'^\{"kind":"header"': "this is the log of a run, which `micromouse replay` opens",
    r"^\s*\{\s*(?:\"|$)": "this is JSON, but no map that micromouse has saved",
    r"0[xX][0-9a-fA-F]{1,2}\W+0[xX]": "these bytes are in no C array, such as maze[] = { ... };",
    r"[o+]-{4,}[o+]-": "this drawing's cells are over three characters wide",
    **_OTHER_DRAWINGS,
    r"^[\W]*[0-9]+(?:[ ,;]+[-0-9.]+){2,}[\W]*$": "this is a table of numbers, but not of only 0 and 1, "
    "and not of X Y N E S W",
}


def outside(lines: Sequence[Line], rows: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """Give the lines above the `rows` of a maze and those below them, without the blank ones."""
    above = [line for line in lines if line.text and line.number < rows[0].number]
    below = [line for line in lines if line.text and line.number > rows[-1].number]
    return above, below


def check_notes(lines: Sequence[Line], rows: Sequence[Line]) -> None:
    """Raise UnknownForm if lines above or below the `rows` of a maze look like a maze themselves."""
    for notes in outside(lines, rows):
        drawn = next(
            (line for line in notes if _DRAWN.search(line.text) and not _WORD.search(line.text)), None
        )
        found = (drawn, "a drawing") if drawn else _find_grid(notes, _FEWEST_ROWS)
        if found:
            line, form = found
            raise _first_cause(notes, _OTHER_DRAWINGS) or UnknownForm(
                line,
                f"this looks like {form}, but cannot be read as one maze with line {rows[0].number}; "
                "if it is a note, remove it",
            )


def refusal(lines: Sequence[Line]) -> UnknownForm:
    """Make the error for a file in no known form. It names the likeliest cause."""
    if known := _first_cause(lines, _CAUSES):
        return known
    if found := _find_grid(lines[:_LOOKED_AT], height=2):
        line, form = found
        return UnknownForm(line, f"this is {form}, and what they mean is not known")
    return UnknownForm(lines[0], "found no maze")


def _first_cause(lines: Sequence[Line], causes: dict[str, str]) -> UnknownForm | None:
    """Make the error for the first of the `causes` whose pattern is in any line."""
    for pattern, cause in causes.items():
        for line in lines[:_LOOKED_AT]:
            if re.search(pattern, line.text[:1000]):
                return UnknownForm(line, cause)
    return None


def _find_grid(lines: Sequence[Line], height: int) -> tuple[Line, str] | None:
    """Find so many lines in a row that make a grid in any signs. Give the first, and words for the grid."""
    for first in range(len(lines) - height + 1):
        texts = [line.text for line in lines[first : first + height]]
        if _are_a_grid(texts):
            signs = set("".join(texts).translate(BETWEEN_CELLS))
            return lines[first], f"a grid of {' '.join(sorted(signs))}"
    return None


def _are_a_grid(texts: Sequence[str]) -> bool:
    """Say whether lines are equally long, have no words, and are made of the same few signs."""
    rows = [text.translate(BETWEEN_CELLS) for text in texts]
    lined_up = len(set(map(len, rows))) == 1 or len(set(map(len, texts))) == 1
    signs = set("".join(rows))
    if not lined_up or len(signs) > _MOST_SIGNS or len("".join(rows)) < 2 * len(signs):
        return False
    share_signs = all(set(above) & set(below) for above, below in pairwise(rows))
    return share_signs and max(map(len, rows)) >= _FEWEST_CELLS and not any(map(is_prose, texts))


def is_prose(text: str) -> bool:
    """Say whether a line has a word, whose letters mostly differ, or reads as a label, a place or a date."""
    has_a_word = any(len(set(word)) > max(2, len(word) / 2) for word in _WORD.findall(text))
    return has_a_word or bool(_LABEL_PLACE_OR_DATE.search(text))
