"""Undoing what spreadsheets and data frames add to a table of whole numbers. Every line keeps its number."""

import re
from collections import Counter

_SEARCHED = 100_000  # characters; a judgement: a table shows its habits well within these
_FEWEST_COUNTED = 4  # numbers that count up, before they are taken for labels and not for cells
_FRACTION = re.compile(r"(?<![\w.])[0-9]{1,9}\.[0-9]{1,20}(?:[eE][-+]?[0-9]{1,2})?(?![\w.])")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),0+(?=\"?(?:[;\t]|\s*$))")
_WHOLE_NUMBERS = re.compile(r'[\s,;"]*[0-9]{1,9}(?:[\s,;"]+[0-9]{1,9})+[\s,;"]*')
_INDEX_HEADING = re.compile(r' *"?(?:|Unnamed: 0|index)"? *[,;\t]', re.IGNORECASE)
_FIRST_NUMBER = re.compile(r'\s*"?[0-9]+"?[\s,;]+')


def plain_table(text: str) -> str:
    """Write 1.0 as 1, and take out an index column and a heading that only numbers the columns."""
    beginning = text[:_SEARCHED]
    if _FRACTION.search(beginning):
        text = _FRACTION.sub(_whole, text)
    if re.search(r"[0-9],0+\"?[;\t]", beginning):
        text = "\n".join(_without_decimal_commas(line) for line in text.split("\n"))
    lines = text[:_SEARCHED].split("\n")[: None if len(text) <= _SEARCHED else -1]
    rows = {index: _numbers(line) for index, line in enumerate(lines) if _WHOLE_NUMBERS.fullmatch(line)}
    if not rows:
        return text

    top = min(rows)
    numbered = _counts_up(rows[top], fewest=2 if _INDEX_HEADING.match(lines[top]) else _FEWEST_COUNTED)
    if numbered and len(rows) > 1 and (len(rows[top]) > 2 or len(rows[max(rows)]) > 2):
        del rows[top]
    else:
        numbered = False
    heading = top if numbered else max(top - 1, 0)
    indexed = _has_an_index(rows, lines, heading)
    if not (numbered or indexed):
        return text

    lines = text.split("\n")
    if indexed:
        lines[heading] = _without(_INDEX_HEADING, lines[heading])
        for index in range(min(rows), len(lines)):
            lines[index] = _without(_FIRST_NUMBER, lines[index])
    if numbered:
        lines[top] = ""
    return "\n".join(lines)


def _whole(fraction: re.Match[str]) -> str:
    number = float(fraction[0])
    return str(int(number)) if number.is_integer() else fraction[0]


def _without_decimal_commas(line: str) -> str:
    return _DECIMAL_COMMA.sub("", line) if ";" in line or "\t" in line.strip() else line


def _without(beginning: re.Pattern[str], line: str) -> str:
    found = beginning.match(line)
    return line[found.end() :] if found else line


def _numbers(line: str) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", line)]


def _counts_up(numbers: list[int], fewest: int) -> bool:
    """Say whether there are so many numbers, and they count from 0 or 1."""
    first = numbers[0]
    return len(numbers) >= fewest and first <= 1 and numbers == list(range(first, first + len(numbers)))


def _has_an_index(rows: dict[int, list[int]], lines: list[str], heading: int) -> bool:
    """Say whether the first column only labels the rows, which are given by their places in `lines`.

    A heading says so by having no name for it. Without one it must count up, and not be the X of X Y N E S W.
    """
    columns, _ = Counter(map(len, rows.values())).most_common(1)[0]
    labels = [numbers[0] for numbers in rows.values() if len(numbers) == columns]
    if _INDEX_HEADING.match(lines[heading]) and not _INDEX_HEADING.match(lines[min(rows)]):
        return len(set(labels)) == len(labels) and bool(lines[heading].strip(' \t,;"'))
    return columns != 6 and _counts_up(labels, _FEWEST_COUNTED)
