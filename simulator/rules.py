"""How a maze stands with the rules of a micromouse contest."""

from dataclasses import dataclass

from hal.model.grid import Cell, Direction
from simulator.maze import Maze

_CLOCKWISE = tuple(Direction)


@dataclass(frozen=True)
class RuleReport:
    start_walls: int
    goal_entrances: int
    bare_posts: list[Cell]
    """Outside the goal, each by the cell at whose top right it stands."""
    unreachable_cells: int
    solvable: bool
    wall_following: list[str]
    """The hands that find the goal."""

    @property
    def legal(self) -> bool:
        """Cells that cannot be reached are allowed."""
        walled = self.start_walls == 3 and self.goal_entrances == 1 and not self.bare_posts
        return walled and self.solvable and not self.wall_following


def check_rules(maze: Maze) -> RuleReport:
    reached = maze.distances()
    return RuleReport(
        start_walls=4 - len(maze.exits(maze.start)),
        goal_entrances=sum(
            side.beyond(goal) not in maze.goals for goal in maze.goals for side in maze.exits(goal)
        ),
        bare_posts=[cell for cell in maze.cells() if _is_bare(maze, cell)],
        unreachable_cells=maze.width * maze.height - len(reached),
        solvable=not maze.goals.isdisjoint(reached),
        wall_following=[hand for hand, way in (("left", -1), ("right", 1)) if _follows_to_goal(maze, way)],
    )


def _is_bare(maze: Maze, cell: Cell) -> bool:
    x, y = cell
    if not {Direction.UP, Direction.RIGHT} <= {*maze.exits(cell)}:
        return False
    in_goal = maze.goals.issuperset([cell, (x + 1, y), (x, y + 1), (x + 1, y + 1)])
    return {Direction.DOWN, Direction.LEFT} <= {*maze.exits((x + 1, y + 1))} and not in_goal


def _follows_to_goal(maze: Maze, hand: int) -> bool:
    """Each step has one possible step before it, so the walk repeats from its first."""
    cell, heading, first = maze.start, 0, None
    while cell not in maze.goals and (exits := maze.exits(cell)):
        heading = next(
            h % 4 for h in range(heading + hand, heading - 3 * hand, -hand) if _CLOCKWISE[h % 4] in exits
        )
        if first == (cell, heading):
            return False
        first, cell = first or (cell, heading), _CLOCKWISE[heading].beyond(cell)
    return cell in maze.goals
