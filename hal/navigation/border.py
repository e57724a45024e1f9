"""Telling an exit from a passage: beyond a gap in the outer wall there are no more walls, and no posts."""

import math
from collections.abc import Callable

from hal import causes
from hal.config.sections import RobotConfig
from hal.estimation.estimator import Estimator
from hal.model.grid import STEPS, TOWARDS, Cell, Direction, Site, is_post, wall_site
from hal.motion.path_builder import PathBuilder
from hal.navigation.waiting import Waiter
from hal.safety.monitor import NOTHING_IN_SIGHT, Monitor

LOOK_SAMPLES = 12  # of the foremost sensor, at rest, in each place
_WELL_IN_REACH = 0.7  # of what that sensor can see
_LONGEST_PEEK = 0.6  # cells from the centre

# The walls and posts that lie beyond the side just crossed, in half cells ahead and to the left:
_OF_THE_CELL = (0, 1), (0, -1), (1, 0), (1, 1), (1, -1)
_OF_ITS_NEIGHBOURS = (1, 2), (1, -2), (2, 1), (2, -1), (3, 0), (0, 3), (0, -3)
_LANDMARKS = _OF_THE_CELL + _OF_ITS_NEIGHBOURS


class BorderCheck:
    """Finds out whether the cell that the robot is entering belongs to the maze."""

    def __init__(
        self, config: RobotConfig, estimator: Estimator, monitor: Monitor, path: PathBuilder, waiter: Waiter
    ) -> None:
        self.exits: set[Site] = set()
        """The gaps in the outer wall that have been found."""
        self._inside: set[Cell] = {(0, 0)}
        self._maze, self._belief, self._monitor = config.maze, estimator.belief, monitor
        self._path, self._waiter = path, waiter
        self._eye = estimator.foremost
        self._angle = 0.0 if self._eye.spec.looks_ahead else math.radians(self._eye.spec.angle)
        self._look_seconds = LOOK_SAMPLES * max(self._eye.spec.period, config.driving.period)

    def is_outside(self, cell: Cell, going: Direction) -> bool:
        """Look until something of the maze shows beyond the side that was crossed, or all has been tried."""
        landmarks = [_site_from(cell, going, ahead, left) for ahead, left in _LANDMARKS]

        def is_inside() -> bool:
            return cell in self._inside or any(map(self._stands, landmarks))

        self._waiter.finish_path(unless=is_inside)
        if not is_inside():
            self._look_back(cell, going)
        left, right = _beside(going)
        looks = (left, 0), (going, -math.pi / 4), (going, 0), (going, math.pi / 4), (right, 0)
        for side, angle in looks:
            if not is_inside():
                self._look(cell, side, angle, is_inside)
        if is_inside():
            self._inside.add(cell)
        return cell not in self._inside

    def _look_back(self, cell: Cell, going: Direction) -> None:
        """Turn to a post that it has just passed, and raise a fault if even that does not show.

        In the air a robot sees just what it sees outside the maze, except that the maze is not behind it.
        """
        sensors = self._monitor.sensors
        for side, way in zip(_beside(going), (1, -1), strict=True):
            if sensors.sees_nothing and _site_from(cell, going, -1, way) not in self._belief.posts:
                self._path.face(side, self._angle - way * math.pi / 4)
                self._listen(lambda: not sensors.sees_nothing)
                if sensors.sees_nothing:
                    raise self._monitor.diagnosis.direct_fault(NOTHING_IN_SIGHT, [causes.LIFTED])

    def _look(self, cell: Cell, side: Direction, angle: float, enough: Callable[[], bool]) -> None:
        """Face a corner, or a side. Through a side that is open, also peek at the wall of the next cell.

        That wall shows a room without posts, such as a large goal, to be part of the maze.
        """
        self._path.face(side, self._angle + angle)
        self._listen(enough)
        too_far = self._maze.cell + self._maze.room - self._eye.spec.x - _WELL_IN_REACH * self._eye.farthest
        is_open = self._belief.walls.verdicts.get(wall_site(cell, side)) is False
        if is_open and too_far > 0 and not (angle or self._angle or enough()):
            self._path.shift(min(too_far, _LONGEST_PEEK * self._maze.cell))
            self._listen(enough)
            self._path.shift(0)

    def _listen(self, enough: Callable[[], bool]) -> None:
        self._waiter.finish_path(unless=enough)
        self._waiter.wait(enough, self._look_seconds)

    def _stands(self, site: Site) -> bool:
        """Tell whether the wall or the post at a site has been seen, or is known from elsewhere."""
        posts = self._belief.posts
        if is_post(site):
            return site in posts.seen or site in posts.optional
        return self._belief.walls.verdicts.get(site) is True


def _site_from(cell: Cell, going: Direction, ahead: int, left: int) -> Site:
    """Find the site that lies so many half cells ahead of a cell's centre, and so many to the left."""
    dx, dy = STEPS[going]
    return 2 * cell[0] + ahead * dx - left * dy, 2 * cell[1] + ahead * dy + left * dx


def _beside(going: Direction) -> list[Direction]:
    """List the directions to the left and to the right of this one."""
    dx, dy = STEPS[going]
    return [TOWARDS[-dy, dx], TOWARDS[dy, -dx]]
