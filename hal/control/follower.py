"""Following a path: from the pose, the speed and turn rate for the next step.

The path always ends at rest, so a robot whose caller falls silent simply arrives.
"""

import math
from collections import deque

from hal.model.limits import Limits
from hal.model.segments import Leg, Pivot, Pose, Segment, Shift

_RESERVE = 1.25  # corrections may ask this much more acceleration than a plan does: all that a board has
_BRAKING = 1.12  # or this share of the file's grip, of a board that sets no limit
_GRIP_RESERVE = 1.3  # along and across together: a file gives about three quarters of the tyres' grip
_LAST_GRIP = 0.6  # the share of it that is used along the tyres even while they slide sideways
_STEERING_SHARE = 0.8
_SETTLING_MM = 48.0  # steering closes an error over about this distance,
_SETTLING_STEPS = 7  # or over this many steps if they take the robot farther
_DAMPING = 0.85
_STEEPEST = 0.7  # radians at which the robot may head back to its path
_ARRIVED_MM = 0.5
_CRAWL = 90.0  # mm/s, at which backing into a wall does no harm
_GENTLE = 1200.0  # mm/s² at the tyres in a look round, which must not skid even on a dusty floor
_LOOKING_RATE = math.radians(240)  # a second
_HOLDING_TURN = 1.0  # radians of a turn on the spot, over which an offset along the robot is closed
_NOSE_MM = 50.0  # that the body's corners swing out for each radian askew
_ON_PATH_MM, _ASTRAY_MM = 12.0, 26.0  # between these deviations the speed falls to a crawl


class Follower:
    def __init__(self, limits: Limits, track: float, period: float, board: Limits) -> None:
        self._reserve = _RESERVE
        if board.acceleration == math.inf:
            self._reserve = max(_BRAKING * limits.grip / limits.acceleration, _RESERVE)
        self.path: deque[Segment] = deque()
        self.limits = limits
        self.pace = 1.0
        """The share of the path's speeds that is driven."""
        self.stopping = False
        """Set it to brake along the path, and then drop the rest."""
        self.speed = self.turn_rate = 0.0
        self.off_path = 0.0
        """mm to the side of it."""
        self._along = 0.0  # progress on the first leg
        self._jitter = 0.0  # mm by which that has lately run ahead of a steady step
        self._half_track, self._period = track / 2, period

    def step(self, pose: Pose) -> tuple[float, float]:
        """The speed and turn rate to ask for. `pose` is where the robot will be when they begin to act."""
        speed = turn_rate = self.off_path = 0.0
        match self.path[0] if self.path else None:
            case Leg() as leg:
                speed, turn_rate = self._drive(leg, pose)
            case Pivot() as pivot:
                speed, turn_rate = self._hold(pivot, pose), self._pivot(pivot, pose)
            case Shift() as shift:
                speed, turn_rate = self._shift(shift, pose)
        self._change_to(speed, turn_rate)
        if self.stopping and not (self.speed or self.turn_rate):
            self.path.clear()
            self._along = 0.0
        return self.speed, self.turn_rate

    def resume(self, speed: float, turn_rate: float) -> None:
        """Go on from what the robot is really doing, after steps that were missed."""
        self.speed, self.turn_rate = speed, turn_rate

    def can_slow_to(self, speed: float, leg: Leg) -> bool:
        """Whether the robot has yet to begin `leg`, and can be down to `speed` by then."""
        room = -self._along
        for piece in self.path:
            if piece is leg:
                return room > 0 and self.speed**2 - speed**2 <= 2 * _RESERVE * self.limits.acceleration * room
            if isinstance(piece, Leg):
                room += piece.length
        return False

    def _change_to(self, speed: float, turn_rate: float) -> None:
        """Come as near to these as the limits and the tyres allow. Steering has first call on the grip."""
        limits, period = self.limits, self._period
        grip = _GRIP_RESERVE * limits.grip
        spare = math.sqrt(max(grip**2 - (self.speed * self.turn_rate) ** 2, (_LAST_GRIP * grip) ** 2))
        swing = min(self._reserve * limits.turn_acceleration(self.turn_rate), spare / self._half_track)
        turn_rate = _within(_within(turn_rate, 0, limits.turn_rate), self.turn_rate, swing * period)
        spare -= abs(turn_rate - self.turn_rate) / period * self._half_track * _STEERING_SHARE
        self.speed = _within(speed, self.speed, min(self._reserve * limits.acceleration, spare) * period)
        self.turn_rate = turn_rate

    def _drive(self, leg: Leg, pose: Pose) -> tuple[float, float]:
        aside, askew = self._project(leg, pose)
        self.off_path = abs(aside)
        speed, curvature, room = self._planned_speed()
        if room < _ARRIVED_MM and max(speed, self.speed / 2) <= self.limits.acceleration * self._period:
            while self.path and isinstance(self.path[0], Leg):
                self.path.popleft()
            self._along = 0.0
            return 0.0, 0.0
        if self.stopping and self.speed <= self._reserve * self.limits.acceleration * self._period:
            return 0.0, 0.0

        settling = max(_SETTLING_MM, speed * self._period * _SETTLING_STEPS)
        curvature -= (
            _within(aside / settling, 0, 2 * _DAMPING * _STEEPEST) + 2 * _DAMPING * askew
        ) / settling
        deviation = abs(aside + _NOSE_MM * askew)
        speed = min(speed, self._safe_speed(curvature, deviation))
        speed = max(speed, self.speed - self._reserve * self.limits.acceleration * self._period)
        return speed, speed * curvature

    def _project(self, leg: Leg, pose: Pose) -> tuple[float, float]:
        """Move on to the nearest point of the path. Returns the mm and radians that `pose` is left of it."""
        path, along = self.path, self._along + self.speed * self._period
        for _ in range(8):  # once, unless steps were missed
            ahead, aside, askew = leg.at(along).offset_of(pose)
            askew -= ahead * leg.curvature(along)
            along += _within(ahead, 0, 25)
            while along >= leg.length and len(path) > 1 and isinstance(following := path[1], Leg):
                along -= leg.length
                path.popleft()
                leg = following
            if abs(ahead) < 4:
                break
        self._along = along
        self._jitter = _within(0.7 * (self._jitter + ahead), 0, self.speed * self._period / 2)
        return aside, askew

    def _planned_speed(self) -> tuple[float, float, float]:
        """The path's speed and curvature for the next step, and the mm that are left, as far as matters."""
        period, acceleration, now = self._period, self.limits.acceleration, self.speed
        braking = acceleration * self.pace
        speed, room, curvature = now + braking * period, -self._along, None
        horizon = speed * speed / (2 * braking) + 2 * abs(speed) * period + 2 * _ARRIVED_MM
        for piece in self.path:
            if not isinstance(piece, Leg) or room > horizon:
                break
            speed = min(speed, _approach(now, max(room, 0), piece.speed * self.pace, braking, period))
            if curvature is None and room + piece.length > now * period:
                curvature = piece.curvature(now * period - room - self._jitter)
            room += piece.length
        return min(speed, _approach(now, room, 0, braking, period)), curvature or 0.0, room

    def _safe_speed(self, curvature: float, deviation: float) -> float:
        """The most at which the robot can steer this sharply, with its nose this many mm off the path."""
        if self.stopping:
            return 0.0
        limits, sharpness = self.limits, abs(curvature) + 1e-9
        speed = min(limits.turn_rate / sharpness, math.sqrt(_GRIP_RESERVE * limits.grip / sharpness))
        if deviation > _ON_PATH_MM:
            share = max(_ASTRAY_MM - deviation, 0) / (_ASTRAY_MM - _ON_PATH_MM)
            speed = min(speed, _CRAWL + share * limits.search_speed)
        return speed

    def _hold(self, pivot: Pivot, pose: Pose) -> float:
        """The speed that brings a turning robot nearer to its spot."""
        ahead = pose.offset_of(Pose(*pivot.spot, 0)).x
        return 0.0 if self.stopping else _within(ahead * abs(self.turn_rate) / _HOLDING_TURN, 0, _CRAWL / 2)

    def _pivot(self, pivot: Pivot, pose: Pose) -> float:
        angle, period = pivot.heading - pose.heading, self._period
        if self.stopping:
            return 0.0
        side, fastest = math.copysign(1, angle), self.limits.turn_rate * self.pace
        acceleration = self.limits.turn_acceleration(angle) * self.pace
        if pivot.gentle:
            fastest, acceleration = min(fastest, _LOOKING_RATE), min(acceleration, _GENTLE / self._half_track)
        slow = abs(self.turn_rate) <= 2 * acceleration * period
        if slow and abs(angle) < 0.02 + abs(self.turn_rate) * period:
            self.path.popleft()
            return 0.0
        rate = side * self.turn_rate
        braking = _approach(rate, abs(angle), 0, acceleration, period)
        return side * min(fastest, rate + acceleration * period, braking)

    def _shift(self, shift: Shift, pose: Pose) -> tuple[float, float]:
        past, _, askew = shift.end.offset_of(pose)
        period, way = self._period, math.copysign(1, -past)
        acceleration = min(self.limits.acceleration / 2, _GENTLE)
        if self.stopping:
            return 0.0, 0.0
        if abs(past) < 2 * _ARRIVED_MM and abs(self.speed) <= 2 * acceleration * period:
            self.path.popleft()
            return 0.0, 0.0
        now = way * self.speed
        speed = min(_CRAWL, now + acceleration * period, _approach(now, abs(past), 0, acceleration, period))
        return way * speed, -2 * _DAMPING * askew * abs(speed) / _SETTLING_MM


def _approach(speed: float, room: float, final: float, acceleration: float, period: float) -> float:
    """The highest speed at the end of the next step from which `final` is reached within `room`."""
    change = acceleration * period
    square = change * change / 4 + final * final + 2 * acceleration * room - change * speed
    return max(final, math.sqrt(max(square, 0)) - change / 2)


def _within(value: float, middle: float, most: float) -> float:
    return middle - most if value < middle - most else middle + most if value > middle + most else value
