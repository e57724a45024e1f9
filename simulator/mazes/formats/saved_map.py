"""A map that a race has saved, as a maze."""

from collections.abc import Mapping

from hal.model import map_text
from hal.model.grid import Cell, Site, as_cell, as_goals, wall_site
from simulator.mazes.formats.reading import Reading
from simulator.mazes.maze import OPEN, Maze, MazeError, check_size


def recognises(text: str) -> bool:
    """Say whether the text has the keys of a saved map, or of the beginning of one."""
    beginning = text[: map_text.MAX_BYTES]
    return all(f'"{key}"' in beginning for key in ("format", "width", "height"))


def read(text: str) -> Reading:
    """Read the maze, with its warnings. Unseen sides become walls, so that its routes can all be driven."""
    try:
        content = map_text.unseal(text[: map_text.MAX_BYTES])
        sides = {wall_site(cell, side): wall for cell, side, wall in map_text.sides(content)}
        start, goals = as_cell(content["start"], "start"), as_goals(content["goals"])
        return maze_of_sides(content["width"], content["height"], sides, start, goals)
    except (LookupError, TypeError, ValueError) as error:
        raise MazeError(f"as a saved map, {error}") from None


def maze_of_sides(
    width: int, height: int, sides: Mapping[Site, bool | None], start: Cell, goals: frozenset[Cell]
) -> Reading:
    """Build a maze from whether each side is a wall. One that is None, or is left out, becomes a wall."""
    check_size(width, height)
    openings = bytes(
        sum(bit for side, bit in OPEN.items() if sides.get(wall_site((x, y), side)) is False)
        for y in range(height)
        for x in range(width)
    )
    inner = ((i, j) for i in range(2 * width - 1) for j in range(2 * height - 1) if (i + j) % 2)
    unseen = sum(sides.get(site) is None for site in inner)
    warning = f"sides that the robot has not seen are taken as walls: {unseen:,} in all"
    return Reading(Maze(width, height, openings, start, goals).with_gaps(), [warning] if unseen else [])
