"""A map that a race has saved, as a maze."""

from hal.model import map_text
from hal.model.grid import as_cell, as_goals, wall_site
from simulator.mazes.formats.reading import Reading
from simulator.mazes.maze import OPEN, Maze, MazeError, check_size


def recognises(text: str) -> bool:
    """Say whether the text has the keys of a saved map, or of the beginning of one."""
    beginning = text[: map_text.MAX_BYTES]
    return all(f'"{key}"' in beginning for key in ("format", "width", "height"))


def read(text: str) -> Reading:
    """Read the maze, with its warnings. Unseen sides become walls, so that its routes can all be driven."""
    try:
        return _maze_of(map_text.unseal(text[: map_text.MAX_BYTES]))
    except (LookupError, TypeError, ValueError) as error:
        raise MazeError(f"as a saved map, {error}") from None


def _maze_of(content: map_text.MapContent) -> Reading:
    width, height = content["width"], content["height"]
    check_size(width, height)
    sides = {wall_site(cell, side): wall for cell, side, wall in map_text.sides(content)}
    openings = bytes(
        sum(bit for side, bit in OPEN.items() if sides.get(wall_site((x, y), side)) is False)
        for y in range(height)
        for x in range(width)
    )
    start, goals = as_cell(content["start"], "start"), as_goals(content["goals"])
    unseen = list(sides.values()).count(None)
    warning = f"sides that the robot has not seen are taken as walls: {unseen:,} in all"
    return Reading(Maze(width, height, openings, start, goals).with_gaps(), [warning] if unseen else [])
