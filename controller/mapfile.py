"""A learned map as text: "#" is a wall, "." an open side and "?" an unseen one. Rows run from the top."""

import json
import zlib
from typing import Any

from controller.wallmap import WallMap
from hal.model.grid import Direction

FORMAT = 1
_MARKS = {True: "#", False: ".", None: "?"}
_SIDES = (Direction.UP, Direction.RIGHT)  # of each cell; the other two are its neighbours'


class MapError(ValueError):
    """A saved map is damaged, or is of another maze."""


def _facts(walls: WallMap) -> dict[str, Any]:
    """Describe the maze that a map is of, as it is saved."""
    return {
        "width": walls.width,
        "height": walls.height,
        "start": list(walls.start),
        "goals": sorted(list(goal) for goal in walls.goals),
    }


def _checksum(content: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())


def dump_map(walls: WallMap) -> str:
    """Return a map as JSON text, with a checksum."""
    content = {"format": FORMAT, **_facts(walls)}
    for side in _SIDES:
        rows = reversed(range(walls.height))
        content[side] = ["".join(_MARKS[walls.wall((x, y), side)] for x in range(walls.width)) for y in rows]
    return json.dumps(content | {"checksum": _checksum(content)}, indent=1) + "\n"


def load_map(text: str, walls: WallMap) -> None:
    """Fill in an empty map of the maze that is to be raced, from saved text. Raise `MapError` if unfit."""
    content = _parse(text)
    for key, value in _facts(walls).items():
        if content.get(key) != value:
            raise MapError(f"it is of another maze, with {key} {content.get(key)} instead of {value}")
    meanings = {mark: wall for wall, mark in _MARKS.items()}
    for side in _SIDES:
        for y, row in enumerate(reversed(content[side])):
            for x, mark in enumerate(row):
                walls.record((x, y), side, meanings[mark])


def _parse(text: str) -> dict[str, Any]:
    """Read a saved map's JSON, and check its format and its checksum."""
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
