"""Undoing what programs add when they write a table: spreadsheets, data frames, and lists in source code.

Every line keeps its number, so that an error can still name it.
"""

import re
from collections import Counter
from collections.abc import Iterable

from simulator.mazes.formats.text import Line

_SEARCHED = 100_000  # characters; a judgement: a table shows its habits well within these
_FEWEST_COUNTED = 4  # numbers that count up, before they are taken for labels and not for cells
_EXPONENT = "[eE][-+][0-9]{1,2}"
_FRACTION = re.compile(rf"(?<![\w.])[0-9]{{1,9}}(?:\.[0-9]{{0,20}}(?:{_EXPONENT})?|{_EXPONENT})(?![\w.])")
_WITH_DECIMAL_COMMAS = re.compile(r'\s*"?[0-9]+(?:,0+)?"?(?:[;\t] *"?[0-9]+(?:,0+)?"?)+[;\s]*')
_NUMBERED_ROW = re.compile(r'[\s,;"]*[0-9]{1,9}(?:[\s,;"]+(?:[0-9]{1,9}|[^\s,;"0-9]))+[\s,;"]*')
_UNNAMED_FIRST = re.compile(r' *(?:"")?[,;\t]')
_FIRST_NUMBER = re.compile(r'^[ \t]*"?[0-9]+"?[ \t,;]+', re.MULTILINE)
_BETWEEN_FIELDS = re.compile("[,;\t]")
_WALL_COLUMNS = ("x", "y", "n|north", "e|east", "s|south", "w|west")

# The parts of a list in source code.
_NAME = re.compile(r"""^(?:[^=]{1,80}=)?\s*(?:[\w.]*array\()?(?=[\[{]\s*[\[{"'])""")
_STRING = re.compile(r""""([^"]*)"|'([^']*)'""")
_PUNCTUATION = " ,;[]{}()"
_BETWEEN_LISTS = re.compile(r"[\]}]\s*,?\s*[\[{]")
_MATRIX = re.compile(r"(?:[^=]{1,80}=)?\s*\[([^\[\]]*;[^\[\]]*)\];?")  # MATLAB's
_BETWEEN_TABLES = re.compile(r"(?<=[\]}]{2})\s*,?\s*(?=[\[{]{2})")
_OPENING = re.compile(r"=\s*(?:[\w.]*array\()?[\[{]|^\s*[\[{]\s*[\[{]")
_COMMENT = re.compile(r"[\]}][,;)]*(\s*(?:#|//|%))")


def plain_table(text: str) -> str:
    """Write 1.0 as 1, and take out the columns and headings that are no part of a maze."""
    for step in (_with_whole_numbers, _without_other_columns, _without_labels):
        text = step(text)
    return text


def _first_lines(text: str) -> list[str]:
    lines = text[:_SEARCHED].split("\n")
    return lines if len(text) <= _SEARCHED else lines[:-1]


def _with_whole_numbers(text: str) -> str:
    """Write 1.0, 1e+00 and, between semicolons or tabs, 1,0 as 1."""

    def whole(fraction: re.Match[str]) -> str:
        number = float(fraction[0])
        return str(int(number)) if number.is_integer() else fraction[0]

    def without_decimal_commas(line: str) -> str:
        return re.sub(",0+", "", line) if _WITH_DECIMAL_COMMAS.fullmatch(line) else line

    if _FRACTION.search(text, 0, _SEARCHED):
        text = _FRACTION.sub(whole, text)
    if re.search(r'[0-9],0+"?[;\t]', text[:_SEARCHED]):
        text = "\n".join(map(without_decimal_commas, text.split("\n")))
    return text


def _without_other_columns(text: str) -> str:
    """Keep only X Y N E S W, in that order, of a table whose heading names more columns."""
    for heading in _first_lines(text):
        names = [name.strip(' "').lower() for name in _BETWEEN_FIELDS.split(heading)]
        if len(names) <= len(_WALL_COLUMNS):
            continue
        wanted = [
            at for column in _WALL_COLUMNS for at, name in enumerate(names) if re.fullmatch(column, name)
        ]
        if len(wanted) == len(_WALL_COLUMNS):
            return "\n".join(_picked(line, wanted, len(names)) for line in text.split("\n"))
    return text


def _picked(line: str, wanted: list[int], columns: int) -> str:
    """Keep the `wanted` fields of a line that has so many columns."""
    fields = _BETWEEN_FIELDS.split(line)
    return ",".join(fields[at] for at in wanted) if len(fields) == columns else line


def _without_labels(text: str) -> str:
    """Take out a heading that only numbers the columns, and a first column that only numbers the rows."""
    lines = [line for line in _first_lines(text) if _NUMBERED_ROW.fullmatch(line)]
    if len(lines) < 2:
        return text
    rows = [re.findall(r'[^\s,;"]+', line) for line in lines]
    # A data frame leaves the corner between both labels empty. Then fewer labels are proof enough.
    indented = _UNNAMED_FIRST.match(lines[0]) and not _UNNAMED_FIRST.match(lines[1])
    has_a_corner = indented and _counts_up(rows[0], fewest=2)
    if has_a_corner or _counts_up(rows[0]):
        text = re.sub(f"^{re.escape(lines[0])}$", "", text, count=1, flags=re.MULTILINE)
        del rows[0]
    columns, _ = Counter(map(len, rows)).most_common(1)[0]
    labels = [row[0] for row in rows if len(row) == columns]
    is_a_corridor = all(row[1:3] == ["0", "1"] and row[4:5] == ["1"] for row in rows)  # as X Y N E S W
    may_be_x = columns == len(_WALL_COLUMNS) and (is_a_corridor or re.search(r"\b[xX]\b", text[:_SEARCHED]))
    if (has_a_corner and _counts_up(labels, fewest=1)) or (_counts_up(labels) and not may_be_x):
        return _FIRST_NUMBER.sub("", text)
    return text


def _counts_up(fields: list[str], fewest: int = _FEWEST_COUNTED) -> bool:
    """Say whether there are so many fields, and they count from 0 or 1."""
    counting = [str(number) for number in range(len(fields) + 1)]
    return len(fields) >= fewest and fields in (counting[:-1], counting[1:])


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
    """Split a line of a list into the rows that it holds."""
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
