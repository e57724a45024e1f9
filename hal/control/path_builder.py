"""From moves between cells to the path that the robot follows."""

import math

from hal.config.sections import RobotConfig
from hal.control.follower import Follower
from hal.model.curve import corner
from hal.model.grid import STEPS, Cell, Direction
from hal.model.limits import Limits
from hal.model.route import Route
from hal.model.segments import Leg, Pivot, Pose, Segment

# A corner is driven so slowly that a stall, and the steps until the robot has answered it, cover no more
# than the gap beside the body. Any faster, and a stall in a corner often ends at a wall.
_STALL_SECONDS, _ANSWERING_STEPS = 0.1, 4
_TURN_REACH = 1 / 3  # of a cell, each side of its centre. Wider turns leave no time to judge the next cell.


class PathBuilder:
    def __init__(self, follower: Follower, config: RobotConfig) -> None:
        self._follower, self._limits, self._pitch = follower, follower.limits, config.maze.cell
        self._reach = self._pitch * _TURN_REACH
        self._corner = corner(self._reach)
        gap = config.maze.room - config.body.width / 2
        unsteered = _STALL_SECONDS + _ANSWERING_STEPS * config.driving.period
        fastest = min(self._limits.search_speed, gap / unsteered)
        self._corner_speeds = {
            side: min(self._corner.speed(self._limits, config.wheels.track, side), fastest)
            for side in (1, -1)
        }
        self._cell: Cell = (0, 0)  # where the path ends,
        self._heading = math.pi / 2  # and facing which way
        self._tail: Leg | None = None  # its last leg, which a corner may replace
        self._undo: tuple[Cell, Segment | None] = self._cell, None

    def restart(self, cell: Cell, heading: float) -> None:
        """Begin a new path in this cell, by squaring up from this heading."""
        self._cell, self._heading = cell, round(heading / (math.pi / 2)) * math.pi / 2
        self._tail, self._undo = None, (cell, None)
        self._follower.limits = self._limits
        self._follower.path.append(Pivot(self._heading, self._centre()))

    def quarter_turns(self, side: Direction) -> int:
        """From -1 to 2: an about-turn goes to the left."""
        dx, dy = STEPS[side]
        return (round((math.atan2(dy, dx) - self._heading) / (math.pi / 2)) + 1) % 4 - 1

    def face(self, side: Direction) -> None:
        """Stop, and turn to that side."""
        self._heading += self.quarter_turns(side) * math.pi / 2
        self._follower.path.append(Pivot(self._heading, self._centre()))
        self._tail = None

    def extend(self, side: Direction, cells: int = 1) -> None:
        """Straight on for one cell at search speed, or for more as fast as may be."""
        follower, limits, pitch, reach = self._follower, self._limits, self._pitch, self._reach
        speed = limits.search_speed if cells == 1 else limits.rush_speed
        quarters, tail = self.quarter_turns(side), self._tail
        stay, begun = None, 0.0
        follower.limits = limits
        if tail and abs(quarters) == 1 and follower.can_slow_to(self._corner_speeds[quarters], tail):
            follower.path[-1] = Leg(
                tail.start, self._corner.length, self._corner_speeds[quarters], self._corner, quarters
            )
            self._heading += quarters * math.pi / 2
            begun = reach
        else:
            if quarters:
                self.face(side)
            elif tail:
                tail.speed = speed
            stay = follower.path[-1] if follower.path else None
        centre, length = Pose(*self._centre(), self._heading), cells * pitch - reach
        self._tail = Leg(centre.advanced(length, 0), reach, min(self._corner_speeds.values()))
        follower.path += Leg(centre.advanced(begun, 0), length - begun, speed), self._tail
        self._undo = self._cell, stay
        self._cell = self._cell[0] + cells * STEPS[side][0], self._cell[1] + cells * STEPS[side][1]

    def take_back(self) -> bool:
        """Undo the last `extend`, unless the robot has begun it."""
        (cell, stay), path = self._undo, self._follower.path
        if not any(piece is stay for piece in path):
            return False
        while path[-1] is not stay:
            path.pop()
        self._cell, self._tail = cell, None
        return True

    def add(self, route: Route) -> None:
        """The path must have ended."""
        self.face(route.moves[0])
        legs = list(route.legs(*self._centre(), self._heading))
        self._follower.path += legs
        self._follower.limits = self._limits & Limits(acceleration=route.acceleration)
        x, y, heading = legs[-1].at(legs[-1].length)
        self._cell = round(x / self._pitch), round(y / self._pitch)
        self._heading = round(heading / (math.pi / 2)) * math.pi / 2

    def _centre(self) -> tuple[float, float]:
        return self._cell[0] * self._pitch, self._cell[1] * self._pitch
