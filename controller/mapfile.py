"""Saving a learned map, and resuming from it."""

from controller.wallmap import WallMap
from hal.model import map_text
from hal.model.map_text import MARKS, SIDES, MapContent, MapError


def _facts(walls: WallMap) -> MapContent:
    """Describe the maze that a map is of, as it is saved."""
    return {
        "width": walls.width,
        "height": walls.height,
        "start": list(walls.start),
        "goals": sorted(list(goal) for goal in walls.goals),
    }


def dump_map(walls: WallMap) -> str:
    """Return a map as JSON text, with a checksum."""
    content = _facts(walls)
    for side in SIDES:
        rows = reversed(range(walls.height))
        content[side] = ["".join(MARKS[walls.wall((x, y), side)] for x in range(walls.width)) for y in rows]
    return map_text.seal(content)


def load_map(text: str, walls: WallMap) -> None:
    """Fill in an empty map of the maze that is to be raced, from saved text. Raise `MapError` if unfit."""
    content = map_text.unseal(text)
    for key, value in _facts(walls).items():
        if content.get(key) != value:
            raise MapError(f"it is of another maze, with {key} {content.get(key)} instead of {value}")
    for cell, side, wall in map_text.sides(content):
        walls.record(cell, side, wall)
