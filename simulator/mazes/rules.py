"""How a maze stands with the rules of a micromouse contest."""

from dataclasses import dataclass

from hal.model.grid import Cell, Direction
from simulator.mazes.maze import Maze

_CLOCKWISE = tuple(Direction)
_TURNS_BY_HAND = {"left": (-1, 0, 1, 2), "right": (1, 0, -1, -2)}
"""The quarter turns to the right that a wall follower tries, in order."""


@dataclass(frozen=True)
class RuleReport:
    """The facts about a maze on which the contest rules turn."""

    gaps: int
    """The sides on the border that have no wall."""
    start_walls: int
    goal_entrances: int
    bare_posts: list[Cell]
    """The posts outside the goal that no wall touches, each by the cell at whose top right it stands."""
    unreachable_cells: int
    solvable: bool
    wall_following: list[str]
    """The hands, "left" and "right", with which a wall follower finds the goal."""

    @property
    def legal(self) -> bool:
        """Whether the maze keeps the rules. Cells that cannot be reached are allowed."""
        walled = self.start_walls == 3 and self.goal_entrances == 1 and not self.bare_posts
        return walled and not self.gaps and self.solvable and not self.wall_following


def check_rules(maze: Maze) -> RuleReport:
    """Measure a maze against the contest rules."""
    reached = maze.distances()
    return RuleReport(
        gaps=len(maze.gaps),
        start_walls=sum(maze.has_wall(maze.start, side) for side in Direction),
        goal_entrances=_count_entrances(maze),
        bare_posts=[cell for cell in maze.cells() if _is_bare(maze, cell)],
        unreachable_cells=maze.width * maze.height - len(reached),
        solvable=not maze.goals.isdisjoint(reached),
        wall_following=[hand for hand in _TURNS_BY_HAND if _follows_to_goal(maze, hand)],
    )


def _count_entrances(maze: Maze) -> int:
    """Count the open sides that lead out of the goal."""
    neighbours = [side.beyond(goal) for goal in maze.goals for side in maze.exits(goal)]
    return len([cell for cell in neighbours if cell not in maze.goals])


def _is_bare(maze: Maze, cell: Cell) -> bool:
    """Say whether the post at the top right of a cell touches no wall, and lies outside the goal."""
    x, y = cell
    if not {Direction.UP, Direction.RIGHT}.issubset(maze.exits(cell)):
        return False
    if not {Direction.DOWN, Direction.LEFT}.issubset(maze.exits((x + 1, y + 1))):
        return False
    return not maze.goals.issuperset([cell, (x + 1, y), (x, y + 1), (x + 1, y + 1)])


def _follows_to_goal(maze: Maze, hand: str) -> bool:
    """Say whether following the wall with this hand leads from the start to a goal.

    Each step has one possible step before it, so a walk that goes round for ever repeats its first.
    """
    cell = maze.start
    heading = 0  # an index into _CLOCKWISE
    first_step = None
    while cell not in maze.goals:
        exits = maze.exits(cell)
        if not exits:
            return False
        choices = [(heading + turn) % 4 for turn in _TURNS_BY_HAND[hand]]
        heading = next(choice for choice in choices if _CLOCKWISE[choice] in exits)
        if first_step is None:
            first_step = cell, heading
        elif first_step == (cell, heading):
            return False
        cell = _CLOCKWISE[heading].beyond(cell)
    return True
