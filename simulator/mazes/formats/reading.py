"""The reading of a maze: its start and goals, its warnings, and whether its outer wall is credible."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hal.model.grid import Cell, Direction, middle
from simulator.mazes.formats.text import Line
from simulator.mazes.maze import Maze, MazeError

_MOST_DOORS = 2  # on one side: an entrance and an exit
_NAMES = {Direction.UP: "top", Direction.RIGHT: "right", Direction.DOWN: "bottom", Direction.LEFT: "left"}


class Reading(NamedTuple):
    """One maze of a file."""

    maze: Maze
    warnings: Sequence[str] = ()
    budget: int | None = None
    """The uses of the compass that a case of the puzzle allows."""


@dataclass
class Marks:
    """The start and the goals that a file marks, and what its user should be warned of."""

    start: Cell | None = None
    goals: set[Cell] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)

    def set_start(self, cell: Cell, line: Line) -> None:
        """Note the start that `line` marks. A second one is a MazeError."""
        if self.start is not None:
            raise line.error(f"a second start, at {cell}; the first is at {self.start}")
        self.start = cell

    def put_on(self, maze: Maze) -> Maze:
        """Give a maze these marks. Without any, it starts at (0, 0) and has its goal in the middle."""
        goals = frozenset(self.goals) or middle(maze.width, maze.height)
        return replace(maze, start=self.start or (0, 0), goals=goals, default_goal=not self.goals)


def finish(maze: Maze, marks: Marks | None = None) -> Reading:
    """Finish the reading of a maze of thin walls: give it its marks, and check its outer wall."""
    marks = marks or Marks()
    return Reading(marks.put_on(maze), marks.warnings + _check_outer_wall(maze, marks))


def _check_outer_wall(maze: Maze, marks: Marks) -> list[str]:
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
