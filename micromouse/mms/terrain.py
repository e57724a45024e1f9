"""What an mms algorithm's commands act on: the bare maze, or a robot in it."""

import math
from collections.abc import Callable
from typing import Protocol

from hal.journal.records import AnswerRecord, CallRecord, ContactRecord, Journal, StepRecord, WallRecord
from hal.model.grid import TOWARDS, Direction, Site, is_post
from hal.model.route import Agility
from hal.model.segments import Pose
from hal.robot import Robot
from micromouse.mms.protocol import HEADINGS, NORTH, ahead, cell_crossed, cell_of, centre_of
from simulator import Maze

_TURN_SECONDS = 0.1  # long enough to be seen on a page
_CARRYING_SECONDS = 1.0  # so long that a page shows the mouse carried to the start, and not driven


class Refused(Exception):
    """The terrain cannot carry out a command."""


class Terrain(Protocol):
    """What a game's commands act on. The game keeps the mouse's place and heading."""

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        """Count the half steps that way that are not blocked, up to `most`."""

    def go(self, place: Site, heading: int, steps: int) -> int:
        """Take as many of these half steps as are free, and say how many."""
        return self.free_steps(place, heading, steps)

    def turn(self, place: Site, heading: int) -> None:
        """Turn on the spot to this heading."""
        return

    def reset(self) -> None:
        """Put the mouse back at the start."""
        return


class MazeTerrain(Terrain):
    """The bare maze, as in mms itself: half steps and diagonals are allowed, and nothing slips."""

    def __init__(self, maze: Maze) -> None:
        self._maze = maze

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        for steps in range(most):
            if self._is_blocked(ahead(place, heading, steps + 1)):
                return steps
        return most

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


class RecordedTerrain(MazeTerrain):
    """The bare maze, which tells a journal what the mouse sees and where it goes, at search speed."""

    def __init__(self, maze: Maze, agility: Agility, journal: Journal) -> None:
        super().__init__(maze)
        self._journal = journal
        self._half_step, self._speed = agility.cell / 2, agility.limits.search_speed
        self._time = 0.0
        self._seen: set[Site] = set()
        self._cell, self._home = maze.start, centre_of(maze.start)
        self._record_pose(self._home, NORTH, seconds=0)

    def free_steps(self, place: Site, heading: int, most: int) -> int:
        free = super().free_steps(place, heading, most)
        for steps in range(1, min(free + 1, most) + 1):
            i, j = site = ahead(place, heading, steps)
            if (i + j) % 2 and site not in self._seen:
                self._seen.add(site)
                self._journal(WallRecord((i - self._home[0], j - self._home[1]), wall=steps > free))
        return free

    def go(self, place: Site, heading: int, steps: int) -> int:
        free = self.free_steps(place, heading, steps)
        for taken in range(free):
            self._record_half_step(ahead(place, heading, taken), heading)
        if free < steps:
            i, j = ahead(place, heading, free)
            self._journal(ContactRecord((i * self._half_step, j * self._half_step)))
        return free

    def turn(self, place: Site, heading: int) -> None:
        self._record_pose(place, heading, _TURN_SECONDS)

    def reset(self) -> None:
        self._cell = self._maze.start
        self._record_pose(self._home, NORTH, _CARRYING_SECONDS)

    def _record_half_step(self, here: Site, heading: int) -> None:
        """Record a half step in two parts. One in a new cell ends a move: at the centre, or else halfway."""
        there = ahead(here, heading, 1)
        cell = cell_crossed(here, there)
        seconds = math.dist(here, there) * self._half_step / self._speed
        side = TOWARDS.get((cell[0] - self._cell[0], cell[1] - self._cell[1]))
        if side:
            self._journal(CallRecord("move", (side,)))
        self._record_pose(((here[0] + there[0]) / 2, (here[1] + there[1]) / 2), heading, seconds / 2)
        if side and there != centre_of(cell):
            self._journal(AnswerRecord("move", True))
        self._record_pose(there, heading, seconds / 2)
        self._cell = cell

    def _record_pose(self, place: tuple[float, float], heading: int, seconds: float) -> None:
        """Record that the mouse is at this place, so many seconds after the last pose."""
        self._time = round(self._time + seconds, 3)
        x, y = ((place[axis] - self._home[axis]) * self._half_step for axis in (0, 1))
        pose = Pose(round(x, 1), round(y, 1), round(heading * math.pi / 4, 3))
        self._journal(StepRecord(self._time, now=self._time, pose=pose))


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
        side = TOWARDS.get(HEADINGS[heading])
        if not side or self._is_outside(ahead(place, heading, 2)) or side in self._robot.walls():
            return 0
        if most > 2:
            raise Refused("a robot sees only the walls of its own cell")
        return most

    def go(self, place: Site, heading: int, steps: int) -> int:
        if steps % 2:
            raise Refused("a robot moves by whole cells")
        side = TOWARDS[HEADINGS[heading]]
        for taken in range(0, steps, 2):
            if self._is_outside(ahead(place, heading, taken + 2)) or not self._robot.move(side):
                return taken
        return steps

    def turn(self, place: Site, heading: int) -> None:
        if heading % 2:
            raise Refused("a robot turns by quarters")

    def reset(self) -> None:
        if not self._put_back:
            raise Refused("a real robot cannot jump to the start")
        self._robot = self._put_back()

    def _is_outside(self, place: Site) -> bool:
        x, y = cell_of(place)
        return not (0 <= x < self._width and 0 <= y < self._height)
