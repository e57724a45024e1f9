"""Telling an entrance or an exit from the open edge of a file that has been cut off or misread."""

from dataclasses import replace

from hal.model.grid import Direction
from simulator.mazes.formats.text import Marks
from simulator.mazes.maze import Maze, MazeError

_MOST_DOORS = 2  # on one side: an entrance and an exit
_NAMES = {Direction.UP: "top", Direction.RIGHT: "right", Direction.DOWN: "bottom", Direction.LEFT: "left"}


def check(maze: Maze, marks: Marks) -> list[str]:
    """Raise MazeError unless the gaps may be entrances and exits. Warns of those that no mark explains."""
    if len(maze.gaps) > maze.width + maze.height:  # over half of it
        raise MazeError("the outer wall is missing; add it, with a gap for each entrance and exit")
    for side in Direction:
        if sign := _sign_of_a_cut(maze, side, marks):
            raise MazeError(
                f"the maze is open on its {_NAMES[side]} side, as if the file were cut off there: {sign}"
            )
    marked = {marks.start, *marks.goals}
    unexplained = sorted((cell, side) for cell, side in maze.gaps if cell not in marked)
    if not unexplained:
        return []
    cell, side = unexplained[0]
    more = f", and {len(unexplained) - 1:,} more" if len(unexplained) > 1 else ""
    return [
        f"the outer wall has a gap at the {_NAMES[side]} of cell {cell}{more}; unless that is an entrance or "
        "an exit, the file is incomplete"
    ]


def _sign_of_a_cut(maze: Maze, side: Direction, marks: Marks) -> str | None:
    """Say what makes a side more like a cut through a maze than like its edge, if anything does."""
    border = maze.border(side)
    places = {place for place, cell in enumerate(border) if (cell, side) in maze.gaps}
    doors = sum(place - 1 not in places for place in places)  # gaps side by side make one
    if doors > _MOST_DOORS or len(places) > max(len(border) / 2, _MOST_DOORS):
        return f"{len(places):,} of its {len(border):,} cells have no wall"
    cells = [border[place] for place in places]
    if len(cells) < 2 or len(cells) < len(maze.gaps) or marks.start in cells:
        return None
    # A cut opens one side only, and leaves loose ends of corridors there.
    if len(cells) > _MOST_DOORS:
        return f"it has {len(cells):,} gaps, and none is marked as the start"
    if cells[1] not in replace(maze, start=cells[0]).distances():
        return "no way leads from one of its gaps to the other"
    return None
