"""From moves between cells to the path that the robot follows."""

import math
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.control.follower import Follower
from hal.model.curve import corner
from hal.model.grid import STEPS, Cell, Direction, cells_along
from hal.model.limits import Limits
from hal.model.route import Route
from hal.model.segments import Leg, Pivot, Pose, RacingLine, Segment, Shift
from hal.safety.nose_watch import wary_stretch

# A corner is driven so slowly that a stall, and the steps until the robot has answered it, cover no more
# than the gap beside the body. Any faster, and a stall in a corner often ends at a wall.
_STALL_SECONDS = 0.1  # the longest of the standard conditions
_ANSWERING_STEPS = 4  # tuned in simulation
_TURN_REACH = 1 / 3  # of a cell, each side of its centre. Wider turns leave no time to judge the next cell.
_LEFT, _RIGHT = 1, -1  # in quarter turns


class _Undo(NamedTuple):
    """Where the path ended before the last move was added."""

    cell: Cell
    last: Segment | None
    """None if there was no path, or if a corner has changed it."""


class PathBuilder:
    """Adds to the end of the follower's path, which is always the centre of a cell.

    The last third of each move is a leg of its own, the tail. If the next move turns a quarter and comes in
    time, a curve replaces the tail, and the robot takes the corner without a stop.
    """

    def __init__(self, follower: Follower, config: RobotConfig) -> None:
        self._follower, self._limits = follower, follower.limits
        self._pitch = config.maze.cell
        self._reach = self._pitch * _TURN_REACH
        self._corner = corner(self._reach)
        gap = config.maze.room - config.body.width / 2
        unsteered_seconds = _STALL_SECONDS + _ANSWERING_STEPS * config.driving.period
        outer_wheel = 1 + self._corner.curvature(self._corner.length / 2) * config.wheels.track / 2
        fastest = min(self._limits.search_speed, gap / unsteered_seconds, config.wheel_speed / outer_wheel)
        self._corner_speeds = {
            side: min(self._corner.speed(self._limits, config.wheels.track, side), fastest)
            for side in (_LEFT, _RIGHT)
        }
        self._wary_mm, self._wary_speed = wary_stretch(config, follower.braking)
        self._cell: Cell = (0, 0)  # where the path ends,
        self._heading = math.pi / 2  # and facing which way
        self._tail: Leg | None = None
        self._undo = _Undo(self._cell, None)

    @property
    def end(self) -> Pose:
        """The centre of the cell in which the path ends, and the heading there."""
        return Pose(*self._centre(), self._heading)

    def restart(self, cell: Cell, heading: float) -> None:
        """Begin a new path in this cell, by squaring up from this heading."""
        self._cell, self._heading = cell, _squared(heading)
        self._tail = None
        self._undo = _Undo(cell, None)
        self._follower.limits = self._limits
        self._follower.path.append(Pivot(self._heading, self._centre()))

    def quarter_turns(self, side: Direction) -> int:
        """Count the quarter turns to the left from the path's end to that side, from -1 to 2."""
        dx, dy = STEPS[side]
        quarters = round((math.atan2(dy, dx) - _squared(self._heading)) / (math.pi / 2))
        return (quarters + 1) % 4 - 1

    def face(self, side: Direction, angle: float = 0.0) -> None:
        """Stop, and turn on the spot until that side lies `angle` radians to the left of straight ahead."""
        heading = _squared(self._heading) + self.quarter_turns(side) * math.pi / 2 - angle
        if angle or self._heading != _squared(self._heading):
            heading = self._heading + math.remainder(heading - self._heading, math.tau)
        self._heading = heading if angle else _squared(heading)
        self._follower.path.append(Pivot(self._heading, self._centre()))
        self._tail = None

    def shift(self, distance: float) -> None:
        """Creep to so many mm ahead of the cell's centre, for a closer look. Shift back to 0 after it."""
        self._follower.path.append(Shift(self.end.advanced(distance, 0)))
        self._tail = None

    def extend(self, side: Direction, cells: int = 1, wary: bool = False) -> None:
        """Go on to that side: for one cell at search speed, or for more as fast as may be.

        If `wary`, it passes the middle of this cell so slowly that it could still stop for a wall there.
        """
        path = self._follower.path
        speed = self._limits.search_speed if cells == 1 else self._limits.rush_speed
        self._follower.limits = self._limits
        quarters = self.quarter_turns(side)
        if self._curve(quarters):
            begins = self._reach
            self._undo = _Undo(self._cell, None)
        else:
            if quarters or self._heading != _squared(self._heading):
                self.face(side)
            elif self._tail:
                self._tail.speed = speed
            begins = 0.0
            self._undo = _Undo(self._cell, path[-1] if path else None)
            if wary and self._wary_speed < speed:
                begins = max(self._wary_mm, 1.0)
                path.append(Leg(self.end, begins, self._wary_speed))

        centre = self.end
        tail_begins = cells * self._pitch - self._reach
        self._tail = Leg(centre.advanced(tail_begins, 0), self._reach, min(self._corner_speeds.values()))
        path.append(Leg(centre.advanced(begins, 0), tail_begins - begins, speed))
        path.append(self._tail)
        (x, y), (dx, dy) = self._cell, STEPS[side]
        self._cell = x + cells * dx, y + cells * dy

    def take_back(self) -> bool:
        """Undo the last `extend`, unless the robot has begun it. Returns whether it was undone."""
        path, last = self._follower.path, self._undo.last
        if not any(segment is last for segment in path):
            return False
        while path[-1] is not last:
            path.pop()
        self._cell = self._undo.cell
        self._tail = None
        return True

    def add(self, route: Route) -> None:
        """Lay a whole route, for a robot that is at rest."""
        self.face(route.moves[0])
        line = RacingLine(route.laid_from(*self._centre(), self._heading))
        self._follower.path.append(line)
        self._follower.limits = self._limits & Limits(acceleration=route.acceleration)
        self._cell = cells_along(self._cell, route.moves)[-1]
        self._heading = _squared(line.at(line.length).heading)

    def _curve(self, quarters: int) -> bool:
        """Replace the tail with a corner and return True, if this is a quarter turn that comes in time."""
        tail, speed = self._tail, self._corner_speeds.get(quarters)
        if not (tail and speed and self._follower.can_slow_to(speed, tail)):
            return False
        self._follower.path[-1] = Leg(tail.start, self._corner.length, speed, self._corner, side=quarters)
        self._heading = _squared(self._heading + quarters * math.pi / 2)
        return True

    def _centre(self) -> tuple[float, float]:
        return self._cell[0] * self._pitch, self._cell[1] * self._pitch


def _squared(heading: float) -> float:
    """Round a heading to whole quarter turns."""
    return round(heading / (math.pi / 2)) * math.pi / 2
