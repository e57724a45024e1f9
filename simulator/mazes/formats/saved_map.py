"""A map that a race has saved, as a maze."""

from hal.model import map_text
from hal.model.grid import as_cell, as_goals
from simulator.mazes.maze import OPEN, Maze, MazeError, check_size


def recognises(text: str) -> bool:
    """Say whether the text has the keys of a saved map, or of the beginning of one."""
    beginning = text[: map_text.MAX_BYTES]
    return all(f'"{key}"' in beginning for key in ("format", "width", "height"))


def read(text: str) -> tuple[Maze, list[str]]:
    """Read the maze, with its warnings. Unseen sides become walls, so that its routes can all be driven."""
    try:
        return _maze_of(map_text.unseal(text[: map_text.MAX_BYTES]))
    except (LookupError, TypeError, ValueError) as error:
        raise MazeError(f"as a saved map, {error}") from None


def _maze_of(content: map_text.MapContent) -> tuple[Maze, list[str]]:
    width, height = content["width"], content["height"]
    check_size(width, height)
    openings = bytearray(width * height)
    unseen = 0
    for cell, side, wall in map_text.sides(content):
        if wall is None:
            unseen += 1
        elif not wall:
            for (x, y), opening in ((cell, side), (side.beyond(cell), side.opposite)):
                if x < width and y < height:
                    openings[y * width + x] |= OPEN[opening]
    maze = Maze(
        width, height, bytes(openings), as_cell(content["start"], "start"), as_goals(content["goals"])
    ).with_gaps()
    maze.check_walls()
    return maze, [
        f"sides that the robot has not seen are taken as walls: {unseen:,} in all"
    ] if unseen else []
