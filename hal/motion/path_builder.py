"""From moves between cells to the path that the robot follows."""

import math
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.model.curve import corner
from hal.model.grid import STEPS, Cell, Direction, cells_along
from hal.model.numbers import QUARTER_TURN, squared
from hal.model.route import DRIVING_SHARE, PAUSE_SECONDS, Limits, Route
from hal.model.segments import Leg, Pivot, Pose, RacingLine, Segment, Shift
from hal.motion.follower import Follower
from hal.safety.nose_watch import NoseWatch

_ANSWERING_STEPS = 4  # tuned in simulation
# Shares of a cell, each side of its centre. Wider turns leave no time to judge the cell.
_TURN_REACHES = 1 / 3, 1 / 3.33, 1 / 3.8, 1 / 4.5
_RUSH_RUN_OUT = 1 / 3  # cells before the tail, from which a known straight is back at search speed
_LEFT, _RIGHT = 1, -1  # in quarter turns


class _Undo(NamedTuple):
    """Where the path ended before the last move was added."""

    cell: Cell
    last: Segment | None
    """None if there was no path, or if a corner has changed it."""


def _safe_speed(gap: float, config: RobotConfig) -> float:
    """Find the mm/s at which an overrun, and the steps until the robot has answered it, cover `gap` mm."""
    return gap / (PAUSE_SECONDS + _ANSWERING_STEPS * config.driving.period)


class _Corner:
    """A quarter turn that begins `reach` mm before a cell's centre, and ends as far beyond it.

    It is driven so slowly that an overrun covers no more than the gap beside the body.
    """

    def __init__(self, reach: float, config: RobotConfig, limits: Limits) -> None:
        self.reach, self.turn = reach, corner(reach)
        tightness = reach / (max(_TURN_REACHES) * config.maze.cell)  # so that it turns in no more sharply
        gap, track = config.maze.room - config.body.width / 2, config.wheels.track
        outer_wheel = 1 + self.turn.curvature(self.turn.length / 2) * track / 2
        fastest = min(
            limits.search_speed, _safe_speed(tightness * gap, config), config.wheel_speed / outer_wheel
        )
        self.speeds = {side: min(self.turn.speed(limits, track, side), fastest) for side in (_LEFT, _RIGHT)}


class PathBuilder:
    """Adds to the end of the follower's path, which is always the centre of a cell.

    The last third of each move is its tail. If the next move turns a quarter and comes in time, a curve
    replaces the tail, and the robot takes the corner without a stop. The later the move comes, the tighter
    is that curve. Too late for any, the robot stops, perhaps before a wall. So it drives the tail's last leg
    so slowly that an overrun covers no more than the gap ahead of its nose.
    """

    def __init__(self, follower: Follower, config: RobotConfig, nose: NoseWatch) -> None:
        self._follower, self._limits = follower, follower.limits
        self._pitch = config.maze.cell
        self._corners = [_Corner(share * self._pitch, config, self._limits) for share in _TURN_REACHES]
        wide, *_, tight = (min(each.speeds.values()) for each in self._corners)  # ready to turn either way
        arriving = _safe_speed(config.maze.room - config.body.front, config)
        last_leg = min(max(arriving, tight), wide)  # a long nose must not make it crawl
        self._tail_speeds = [wide] * (len(self._corners) - 1) + [last_leg]
        self._cautious_mm, self._cautious_speed = nose.slow_stretch(follower.braking)
        self._cell: Cell = (0, 0)  # where the path ends,
        self._heading = QUARTER_TURN  # and facing which way
        self._tail: list[Leg] = []  # a leg for each corner, from where that would begin
        self._undo = _Undo(self._cell, None)

    @property
    def end(self) -> Pose:
        """The centre of the cell in which the path ends, and the heading there."""
        return Pose(*self._centre(), self._heading)

    def restart(self, cell: Cell, heading: float) -> None:
        """Begin a new path in this cell, by squaring up from this heading."""
        self._cell, self._heading = cell, squared(heading)
        self._tail = []
        self._undo = _Undo(cell, None)
        self._follower.limits = self._limits
        self._follower.path.append(Pivot(self._heading, self._centre()))

    def quarter_turns(self, side: Direction) -> int:
        """Count the quarter turns to the left from the path's end to that side, from -1 to 2."""
        dx, dy = STEPS[side]
        quarters = round((math.atan2(dy, dx) - squared(self._heading)) / QUARTER_TURN)
        return (quarters + 1) % 4 - 1

    def face(self, side: Direction, angle: float = 0.0) -> None:
        """Stop, and turn on the spot until that side lies `angle` radians to the left of straight ahead."""
        heading = squared(self._heading) + self.quarter_turns(side) * QUARTER_TURN - angle
        if angle or self._heading != squared(self._heading):
            heading = self._heading + math.remainder(heading - self._heading, math.tau)
        self._heading = heading if angle else squared(heading)
        self._follower.path.append(Pivot(self._heading, self._centre()))
        self._tail = []

    def turn_round(self) -> None:
        """Make a whole turn on the spot. It undoes earlier turns, so that a cable does not wind up."""
        self._heading -= math.copysign(math.tau, self._heading - QUARTER_TURN)
        self._follower.path.append(Pivot(self._heading, self._centre()))
        self._tail = []

    def out_and_back(self, distance: float) -> None:
        """Creep so many mm ahead, turn about, and creep forwards to the cell's centre again."""
        far_end = self.end.advanced(distance, 0)
        self._heading -= math.copysign(math.pi, self._heading - QUARTER_TURN)
        self._follower.path.extend([Shift(far_end), Pivot(self._heading, far_end[:2]), Shift(self.end)])
        self._tail = []

    def shift(self, distance: float) -> None:
        """Creep to so many mm ahead of the cell's centre, for a closer look. Shift back to 0 after it."""
        self._follower.path.append(Shift(self.end.advanced(distance, 0)))
        self._tail = []

    def extend(self, side: Direction, cells: int = 1, cautious: bool = False) -> None:
        """Go on to that side: for one cell at search speed, or for more as fast as may be.

        If `cautious`, it passes the middle of this cell so slowly that it could still stop for a wall there.
        """
        path = self._follower.path
        speed = self._limits.search_speed if cells == 1 else self._limits.rush_speed
        self._follower.limits = self._limits
        self._follower.acceleration = math.inf if cells == 1 else DRIVING_SHARE * self._limits.grip
        quarters = self.quarter_turns(side)
        if curve := self._curve(quarters):
            begins = curve.reach
            self._undo = _Undo(self._cell, None)
        else:
            if quarters or self._heading != squared(self._heading):
                self.face(side)
            for leg in self._tail:
                leg.speed = speed
            begins = 0.0
            self._undo = _Undo(self._cell, path[-1] if path else None)
            if cautious and self._cautious_speed < speed:
                begins = max(self._cautious_mm, 1.0)
                path.append(Leg(self.end, begins, self._cautious_speed))

        centre = self.end
        length, reaches = cells * self._pitch, [each.reach for each in self._corners]
        if cells > 1:  # it is slow again in time for an overrun, or a hop, to lengthen its braking
            slow_from = length - reaches[0] - _RUSH_RUN_OUT * self._pitch
            path.append(Leg(centre.advanced(begins, 0), slow_from - begins, speed))
            begins, speed = slow_from, self._limits.search_speed
        path.append(Leg(centre.advanced(begins, 0), length - reaches[0] - begins, speed))
        self._tail = [
            Leg(centre.advanced(length - reach, 0), reach - next_reach, most)
            for reach, next_reach, most in zip(reaches, [*reaches[1:], 0], self._tail_speeds, strict=True)
        ]
        path.extend(self._tail)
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
        self._tail = []
        return True

    def add(self, route: Route) -> None:
        """Lay a whole route, for a robot that is at rest."""
        self.face(route.moves[0])
        line = RacingLine(route.laid_from(*self._centre(), self._heading))
        self._follower.path.append(line)
        self._follower.acceleration = math.inf
        self._follower.limits = self._limits & Limits(acceleration=route.acceleration)
        self._cell = cells_along(self._cell, route.moves)[-1]
        self._heading = squared(line.at(line.length).heading)

    def _curve(self, quarters: int) -> _Corner | None:
        """Replace the tail with the widest corner that is still in time, if this is a quarter turn."""
        path = self._follower.path
        for leg, curve in zip(self._tail, self._corners, strict=False):
            speed = curve.speeds.get(quarters)
            if speed and self._follower.can_slow_to(speed, leg):
                while path.pop() is not leg:
                    pass
                path.append(Leg(leg.start, curve.turn.length, speed, curve.turn, side=quarters))
                self._heading = squared(self._heading + quarters * QUARTER_TURN)
                return curve
        return None

    def _centre(self) -> tuple[float, float]:
        return self._cell[0] * self._pitch, self._cell[1] * self._pitch
