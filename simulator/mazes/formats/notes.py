"""Checking that the lines which a reading leaves out are titles and notes, and no part of a maze."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from simulator.mazes.formats.text import Line, UnknownForm
from simulator.mazes.formats.unknown import other_drawing

# Judgements.
_MOST_SIGNS = 6  # of a grid: walls, free cells and a few marks
_FEWEST_ROWS, _FEWEST_CELLS = 3, 3  # of a grid, and of its rows

_BETWEEN_CELLS = str.maketrans("", "", ' ,;"')
_WORD = re.compile(r"[^\W\d_]{3,}")
_LABEL_PLACE_OR_DATE = re.compile(r"\w *[:=] *\w|\([0-9]|[0-9][-/.][0-9]")
_DRAWN = re.compile(r"\|.*\||_ *\||\| *_|[\u2502\u2503\u2551]")  # upright walls, also of box-drawing signs


def outside(lines: Sequence[Line], rows: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """Give the lines above the `rows` of a maze and those below them, without the blank ones."""
    above = [line for line in lines if line.text and line.number < rows[0].number]
    below = [line for line in lines if line.text and line.number > rows[-1].number]
    return above, below


def check_notes(lines: Sequence[Line], rows: Sequence[Line]) -> None:
    """Raise UnknownForm if lines above or below the `rows` of a maze look like a maze themselves."""
    for notes in outside(lines, rows):
        for line, form in _maze_like(notes):
            raise other_drawing(notes) or UnknownForm(
                line,
                f"this looks like {form}, but cannot be read as one maze with line {rows[0].number}; "
                "if it is a note, remove it",
            )


def _maze_like(notes: Sequence[Line]) -> Iterator[tuple[Line, str]]:
    """Yield the lines that have walls and no word, or are rows of a few signs; each with what it is like."""
    for line in notes:
        if _DRAWN.search(line.text) and not _WORD.search(line.text):
            yield line, "a drawing"
    for first, line in enumerate(notes):
        texts = [note.text for note in notes[first : first + _FEWEST_ROWS]]
        if len(texts) == _FEWEST_ROWS and _are_a_grid(texts):
            signs = set("".join(texts).translate(_BETWEEN_CELLS))
            yield line, f"a grid of {' '.join(sorted(signs))}"


def _are_a_grid(texts: Sequence[str]) -> bool:
    """Say whether lines are equally long, have no words, and are made of the same few signs."""
    rows = [text.translate(_BETWEEN_CELLS) for text in texts]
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
