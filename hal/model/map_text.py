"""A saved map's text: JSON with a checksum.

`up` and `right` hold that side of each cell, in rows from the top: "#" is a wall, "." open and "?" unseen.
"""

import json
import zlib
from collections.abc import Iterator
from typing import Any

from hal.model.grid import Cell, Direction

FORMAT = 1
MAX_BYTES = 1_000_000  # a hundred times the largest map
MARKS = {True: "#", False: ".", None: "?"}
SIDES = (Direction.UP, Direction.RIGHT)  # of each cell; the other two are its neighbours'

MapContent = dict[str, Any]


class MapError(ValueError):
    """A saved map is damaged, or is of another maze."""


def _checksum(content: MapContent) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())


def seal(content: MapContent) -> str:
    """Write a map's content as text, with the format and a checksum."""
    content = {"format": FORMAT, **content}
    return json.dumps(content | {"checksum": _checksum(content)}, indent=1) + "\n"


def unseal(text: str) -> MapContent:
    """Read a saved map's content, and check its format and its checksum."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise MapError(f"it is damaged, or is no map ({error})") from None
    if not isinstance(content, dict) or "format" not in content:
        raise MapError("it is damaged, or is no map (it has no format)")
    if content["format"] != FORMAT:
        raise MapError(f"it has format {content['format']!r}; this micromouse reads format {FORMAT}")
    stated_checksum = content.pop("checksum", None)
    if stated_checksum != _checksum(content):
        raise MapError("it is damaged (its checksum is wrong)")
    return content


def sides(content: MapContent) -> Iterator[tuple[Cell, Direction, bool | None]]:
    """Yield the top and the right side of each cell, and whether it is a wall; None if it is unseen."""
    meanings = {mark: wall for wall, mark in MARKS.items()}
    for side in SIDES:
        for y, row in enumerate(reversed(content[side])):
            for x, mark in enumerate(row):
                yield (x, y), side, meanings[mark]
