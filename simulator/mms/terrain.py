"""What an mms algorithm's commands act on: the maze itself, or a robot in it."""

from collections.abc import Callable

from hal.mms import HEADINGS
from hal.model.grid import TOWARDS, Direction, Site
from hal.robot import Robot
from simulator.maze import Maze
from simulator.mms.game import Refused


class MazeTerrain:
    def __init__(self, maze: Maze) -> None:
        self._maze = maze

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        (i, j), (di, dj) = place, HEADINGS[heading]
        for steps in range(most):
            i, j = i + di, j + dj
            cell, side = (i // 2, j // 2), Direction.RIGHT if i % 2 else Direction.UP
            if (
                i % 2 & j % 2
                or cell not in self._maze
                or ((i + j) % 2 and side not in self._maze.exits(cell))
            ):
                return steps
        return most

    go = free_steps

    def turn(self, eighths: int) -> None:
        """Any turn will do."""

    def reset(self) -> None:
        """The game keeps the place."""


class RobotTerrain:
    """A turn waits for the next move, so that the robot can take the two as a curve."""

    def __init__(self, robot: Robot, put_back: Callable[[], Robot] | None) -> None:
        self._robot, self._put_back = robot, put_back

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        if heading % 2 or TOWARDS[HEADINGS[heading]] in self._robot.walls():
            return 0
        if most > 2:
            raise Refused("a robot sees only the walls of its own cell")
        return most

    def go(self, place: Site, heading: int, steps: int) -> int:
        if steps % 2:
            raise Refused("a robot moves by whole cells")
        for cells in range(steps // 2):
            if not self._robot.move(TOWARDS[HEADINGS[heading]]):
                return 2 * cells
        return steps

    def turn(self, eighths: int) -> None:
        if eighths % 2:
            raise Refused("a robot turns by quarters")

    def reset(self) -> None:
        if not self._put_back:
            raise Refused("a real robot cannot jump to the start")
        self._robot = self._put_back()
