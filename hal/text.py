"""Users' text files, however their editor saved them."""

import json
import re
import tomllib
from typing import Any

# Judgements: far beyond any true file. TOML's parser is slow with more dots, and Python with more digits.
_MOST_DOTS, _MOST_DIGITS = 300, 1000
_LONG_NUMBER = re.compile(rf"(?:^|[=,\[])\s*[-+]?[0-9][0-9a-fA-Fxo_]{{{_MOST_DIGITS}}}")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def decode(data: bytes) -> str:
    """Decode UTF-8 or UTF-16, with or without a byte-order mark. Bytes that are neither become U+FFFD."""
    return data.decode(json.detect_encoding(data), errors="replace")


def parse_toml(text: str) -> dict[str, Any]:
    """Parse TOML. A ValueError says what is wrong, also with a file that would cost the parser dear."""
    for number, line in enumerate(text.split("\n"), start=1):
        if line.lstrip().startswith("#"):
            continue
        if line.count(".") > _MOST_DOTS:
            raise ValueError(f"line {number} has over {_MOST_DOTS} dots, and no key has so many parts")
        if _LONG_NUMBER.search(line):
            raise ValueError(f"line {number} has a number of over {_MOST_DIGITS} digits")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its lists or tables are nested too deeply") from None


def printable(text: str, keep: str = "") -> str:
    """Spell out the control characters, but those to `keep`, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda found: found[0] if found[0] in keep else repr(found[0])[1:-1], text)
