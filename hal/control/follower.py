"""Following a path: from the pose, the speed and turn rate for the next step.

The path always ends at rest, so a robot whose caller falls silent simply arrives.
"""

import math
from collections import deque

from hal.errors import Crash
from hal.model.limits import Limits
from hal.model.segments import Leg, Pivot, Pose

_RESERVE = 1.25  # corrections may ask this much more acceleration than a plan does
_SETTLING_MM = 48.0  # steering closes an error over about this distance,
_SETTLING_STEPS = 7  # or over this many steps if they take the robot farther
_DAMPING = 0.85
_ARRIVED_MM = 0.5
_LOST_MM = 35.0


class Follower:
    def __init__(self, limits: Limits, period: float) -> None:
        self.path: deque[Leg | Pivot] = deque()
        self.limits = limits
        self.speed = self.turn_rate = 0.0
        self._along = 0.0  # progress on the first leg
        self._period = period

    def step(self, pose: Pose) -> tuple[float, float]:
        """`pose` is where the robot will be when this step's command begins to act."""
        speed = turn_rate = 0.0
        if self.path:
            piece = self.path[0]
            speed, turn_rate = (
                self._drive(piece, pose) if isinstance(piece, Leg) else self._pivot(piece, pose)
            )
        swing = self.limits.turn_acceleration(self.turn_rate) * _RESERVE * self._period
        self.speed = speed
        self.turn_rate = min(max(turn_rate, self.turn_rate - swing), self.turn_rate + swing)
        return self.speed, self.turn_rate

    def can_slow_to(self, speed: float, leg: Leg) -> bool:
        """Whether the robot has yet to begin `leg`, and can be down to `speed` by then."""
        room = -self._along
        for piece in self.path:
            if piece is leg:
                return room > 0 and self.speed**2 - speed**2 <= 2 * _RESERVE * self.limits.acceleration * room
            if isinstance(piece, Leg):
                room += piece.length
        return False

    def _drive(self, leg: Leg, pose: Pose) -> tuple[float, float]:
        path, period, acceleration = self.path, self._period, self.limits.acceleration
        along = self._along + self.speed * period
        x, y, heading = leg.at(along)
        cos, sin = math.cos(heading), math.sin(heading)
        ahead, aside = cos * (pose.x - x) + sin * (pose.y - y), cos * (pose.y - y) - sin * (pose.x - x)
        askew = pose.heading - heading - ahead * leg.curvature(along)
        if abs(aside) > _LOST_MM:
            raise Crash(
                f"The robot is {abs(aside):.0f} mm off its path. Check that the tyres grip, and the wheel "
                "size and track in the robot file."
            )
        along += ahead
        while along >= leg.length and len(path) > 1 and isinstance(following := path[1], Leg):
            along -= leg.length
            path.popleft()
            leg = following
        self._along = along

        speed, room, curvature = min(leg.speed, self.speed + acceleration * period), -along, None
        horizon = speed * speed / (2 * acceleration) + 2 * speed * period + 2 * _ARRIVED_MM
        for piece in path:
            if not isinstance(piece, Leg) or room > horizon:
                break
            speed = min(speed, _approach(self.speed, room, piece.speed, acceleration, period))
            if curvature is None and room + piece.length > self.speed * period:
                curvature = piece.curvature(self.speed * period - room)
            room += piece.length
        speed = min(speed, _approach(self.speed, room, 0, acceleration, period))
        speed = max(speed, self.speed - _RESERVE * acceleration * period)
        if room < _ARRIVED_MM and speed <= acceleration * period:
            while path and isinstance(path[0], Leg):
                path.popleft()
            self._along = 0.0
            return 0.0, 0.0
        settling = max(_SETTLING_MM, speed * period * _SETTLING_STEPS)
        return speed, speed * ((curvature or 0) - (aside / settling + 2 * _DAMPING * askew) / settling)

    def _pivot(self, pivot: Pivot, pose: Pose) -> tuple[float, float]:
        angle, period = pivot.heading - pose.heading, self._period
        acceleration, side = self.limits.turn_acceleration(angle), math.copysign(1, angle)
        if (
            abs(angle) < 0.02 + abs(self.turn_rate) * period
            and abs(self.turn_rate) <= 2 * acceleration * period
        ):
            self.path.popleft()
            return 0.0, 0.0
        rate = side * self.turn_rate
        braking = _approach(rate, abs(angle), 0, acceleration, period)
        return 0.0, side * min(self.limits.turn_rate, rate + acceleration * period, braking)


def _approach(speed: float, room: float, final: float, acceleration: float, period: float) -> float:
    """The highest speed at the end of the next step from which `final` is reached within `room`."""
    change = acceleration * period
    square = change * change / 4 + final * final + 2 * acceleration * room - change * speed
    return max(final, math.sqrt(max(square, 0)) - change / 2)
