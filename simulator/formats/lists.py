"""A grid as a program writes it: a list of rows, each a string or a list of cells."""

import re
from collections.abc import Iterable

from simulator.formats.text import Line

_NAME = re.compile(r"""^(?:[^=]{1,80}=)?\s*(?:[\w.]*array\()?(?=[\[{]\s*[\[{"'])""")
_STRING = re.compile(r""""([^"]*)"|'([^']*)'""")
_PUNCTUATION = " ,;[]{}()"
_BETWEEN_LISTS = re.compile(r"[\]}]\s*,?\s*[\[{]")
_MATRIX = re.compile(r"(?:[^=]{1,80}=)?\s*\[([^\[\]]*;[^\[\]]*)\];?")  # MATLAB's


def unpacked(lines: Iterable[Line]) -> list[Line]:
    """Give each row of a list a line of its own, without the list's name, brackets and quotes."""
    return [line._replace(text=row) for line in lines for row in _rows(line.text)]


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
