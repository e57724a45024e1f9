"""Saying what a file holds, when that is no maze in a form that can be read."""

import re
from collections.abc import Sequence
from itertools import pairwise

from simulator.mazes.formats.text import Line, UnknownForm

_LOOKED_AT = 200  # lines; a judgement
_MOST_SIGNS = 6  # of a grid: walls, free cells and a few marks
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


def refusal(lines: Sequence[Line]) -> UnknownForm:
    """Make the error that names the likeliest cause."""
    lines = lines[:_LOOKED_AT]
    if known := _first_cause(lines, _CAUSES):
        return known
    for above, below in pairwise(lines):
        signs = sorted(set(above.text + below.text) - set(" ,;"))
        if len(above.text) == len(below.text) > 1 and len(signs) <= _MOST_SIGNS:
            return UnknownForm(above, f"this is a grid of {' '.join(signs)}, and what they mean is not known")
    return UnknownForm(lines[0], "found no maze")


def other_drawing(lines: Sequence[Line]) -> UnknownForm | None:
    """Make the error for a drawing in signs that cannot be read, if the lines hold one."""
    return _first_cause(lines[:_LOOKED_AT], _OTHER_DRAWINGS)


def _first_cause(lines: Sequence[Line], causes: dict[str, str]) -> UnknownForm | None:
    """Make the error for the first of the `causes` whose pattern is in any line."""
    for pattern, cause in causes.items():
        for line in lines:
            if re.search(pattern, line.text[:1000]):
                return UnknownForm(line, cause)
    return None
