"""A grid as a program writes it: a list of rows, each a string or a list of cells."""

import re
from collections.abc import Iterable

from simulator.mazes.formats.text import Line

_NAME = re.compile(r"""^(?:[^=]{1,80}=)?\s*(?:[\w.]*array\()?(?=[\[{]\s*[\[{"'])""")
_STRING = re.compile(r""""([^"]*)"|'([^']*)'""")
_PUNCTUATION = " ,;[]{}()"
_BETWEEN_LISTS = re.compile(r"[\]}]\s*,?\s*[\[{]")
_MATRIX = re.compile(r"(?:[^=]{1,80}=)?\s*\[([^\[\]]*;[^\[\]]*)\];?")  # MATLAB's
_BETWEEN_TABLES = re.compile(r"(?<=[\]}]{2})\s*,?\s*(?=[\[{]{2})")
_OPENING = re.compile(r"=\s*(?:[\w.]*array\()?[\[{]|^\s*[\[{]\s*[\[{]")

_COMMENT = re.compile(r"[\]}][,;)]*(\s*(?:#|//|%))")


def unpacked(lines: Iterable[Line]) -> list[Line]:
    """Give each row of a list a line of its own, without the list's name, brackets, quotes and comments."""
    rows = []
    for line in lines:
        for text in _BETWEEN_TABLES.split(_without_comment(line.text)):
            first, *others = _rows(text)
            is_a_table = bool(others) or text.count("[") + text.count("{") > 1
            rows.append(line._replace(text=first, opens_a_list=is_a_table and bool(_OPENING.search(text))))
            rows += [line._replace(text=row) for row in others]
    return rows


def _without_comment(text: str) -> str:
    """Take off a comment that follows a list, or a string of several cells."""
    masked = _STRING.sub(lambda string: ("]" if len(string[0]) > 3 else "_") * len(string[0]), text)
    comment = _COMMENT.search(masked)
    return text[: comment.start(1)] if comment else text


def _rows(text: str) -> list[str]:
    if matrix := _MATRIX.fullmatch(text):
        return matrix[1].split(";")
    listed = _NAME.sub("", text, count=1)
    strings = ["".join(groups) for groups in _STRING.findall(listed)]
    if strings and min(map(len, strings)) > 1 and not _STRING.sub("", listed).strip(_PUNCTUATION):
        return strings
    is_a_list = listed.lstrip().startswith(("[", "{")) or listed.rstrip(";").endswith("]")
    if is_a_list and listed.strip(_PUNCTUATION):
        return [row.strip(_PUNCTUATION).replace("'", '"') for row in _BETWEEN_LISTS.split(listed)]
    return [text]
