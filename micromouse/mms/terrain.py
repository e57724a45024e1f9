"""What an mms algorithm's commands act on: the maze itself, or a robot in it."""

from collections.abc import Callable

from hal.model.grid import TOWARDS, Direction, Site, is_post
from hal.robot import Robot
from micromouse.mms.game import Refused, Terrain
from micromouse.mms.mouse import HEADINGS, cell_of
from simulator.mazes.maze import Maze


class MazeTerrain(Terrain):
    """The bare maze, as in mms itself: half steps and diagonals are allowed, and nothing slips."""

    def __init__(self, maze: Maze) -> None:
        self._maze = maze

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        i, j = place
        di, dj = HEADINGS[heading]
        for steps in range(most):
            i, j = i + di, j + dj
            if self._is_blocked((i, j)):
                return steps
        return most

    def go(self, place: Site, heading: int, steps: int) -> int:
        return self.free_steps(place, heading, steps)

    def turn(self, eighths: int) -> None:
        """Do nothing: any turn is possible."""

    def reset(self) -> None:
        """Do nothing: the game keeps the place."""

    def _is_blocked(self, site: Site) -> bool:
        """Say whether a site is a post, a wall or outside the maze."""
        i, j = site
        cell = i // 2, j // 2
        if is_post(site) or cell not in self._maze:
            return True
        if i % 2:
            return Direction.RIGHT not in self._maze.exits(cell)
        if j % 2:
            return Direction.UP not in self._maze.exits(cell)
        return False


class RobotTerrain(Terrain):
    """A robot in a maze, which moves by whole cells and quarter turns and refuses anything else.

    A turn waits for the next move, so that the robot can take the two as a curve. The maze's border is a
    wall, even where the robot sees a gap in it.
    """

    def __init__(self, robot: Robot, width: int, height: int, put_back: Callable[[], Robot] | None) -> None:
        """`put_back` gives a robot that is at the start again; it is None for a real one."""
        self._robot = robot
        self._width, self._height = width, height
        self._put_back = put_back

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        diagonal = heading % 2 == 1
        if (
            diagonal
            or not self._cells_ahead(place, heading)
            or TOWARDS[HEADINGS[heading]] in self._robot.walls()
        ):
            return 0
        if most > 2:
            raise Refused("a robot sees only the walls of its own cell")
        return most

    def go(self, place: Site, heading: int, steps: int) -> int:
        if steps % 2:
            raise Refused("a robot moves by whole cells")
        for cells in range(steps // 2):
            if cells == self._cells_ahead(place, heading) or not self._robot.move(TOWARDS[HEADINGS[heading]]):
                return 2 * cells
        return steps

    def turn(self, eighths: int) -> None:
        if eighths % 2:
            raise Refused("a robot turns by quarters")

    def reset(self) -> None:
        if not self._put_back:
            raise Refused("a real robot cannot jump to the start")
        self._robot = self._put_back()

    def _cells_ahead(self, place: Site, heading: int) -> int:
        """Count the cells between this one and the border."""
        x, y = cell_of(place)
        return {
            Direction.UP: self._height - 1 - y,
            Direction.RIGHT: self._width - 1 - x,
            Direction.DOWN: y,
            Direction.LEFT: x,
        }[TOWARDS[HEADINGS[heading]]]
