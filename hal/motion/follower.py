"""Path following: from the pose, the speed and turn rate for the next step. docs/motion.md derives it.

The path always ends at rest, so a robot whose caller falls silent simply arrives.
"""

import math
from collections import deque
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from hal.estimation.odometry.odometry import Handling
from hal.model.numbers import clamp
from hal.model.route import HOP_SPEED, Limits
from hal.model.segments import Drivable, Leg, Pivot, Pose, RacingLine, Segment, Shift
from hal.motion.wheel_loop import DAMPING

# What corrections may ask beyond a plan.
_RESERVE = 1.25  # times its acceleration: all that a board has, since boards state 80% of theirs
_GRIP_RESERVE = 1.3  # times its grip, along and across together: a file gives three quarters of the tyres'
_CRAWL = 90.0  # mm/s; backing into a wall does no harm below 100

# All that follows was tuned in simulation.
_BRAKING = 1.12  # times the file's grip: the acceleration to spare on a board that sets no limit
_MOST_CORNERING = 1.2  # times the file's grip; a sharper turn would only swing the body round as it slides
_LAST_GRIP = 0.6  # the share of the grip that is used along the tyres even while they slide sideways
_UNSTEERED_GRIP = 0.85  # of the usual, in a stop that no step will correct: a skid in a curve would stay
_STEERING_SHARE = 0.8  # of the acceleration that steering takes at a wheel, which the speed must do without
_FAR_TOO_FAST = 100.0  # mm/s above its plan, as after an overrun;
_URGENT_STEERING = 0.6  # steering then gets only this share of the spare grip, and braking the rest

# Steering
_SETTLING_MM = 48.0  # it closes an error over about this distance,
_SETTLING_STEPS = 7  # or over this many steps if they take the robot farther
_LINE_SETTLING_SECONDS = 0.11  # or, at racing speed, this time: an overrun would hold a sharper correction
_SMOOTHING_SECONDS = 0.02  # over which a correction sets in there, since each range makes the pose jump
_STEEPEST = 0.7  # radians at which the robot may head back to its path
_NOSE_MM = 50.0  # that the body's corners swing out for each radian askew
_ON_PATH_MM, _FAR_OFF_MM = 12.0, 26.0  # between these deviations the speed falls to a crawl

# Finding the nearest point of the path. One round does it, unless steps were missed.
_MOST_ROUNDS, _LONGEST_ROUND_MM, _NEAR_ENOUGH_MM = 8, 25, 4
_JITTER_KEPT = 0.7  # from one step to the next

# Stopping, and moving on the spot
_ARRIVED_MM, _ARRIVED_ANGLE = 0.5, 0.02
_GENTLE = 1200.0  # mm/s² at the tyres in a localisation, which must not skid even on a dusty floor
_LOOKING_RATE = math.radians(240)  # a second
_HOLDING_TURN = 1.0  # radians of a turn on the spot, over which an offset along the robot is closed
_HOLDING_SHARE = 0.3  # of the wheels' speed in that turn; with more, the slower wheel could stall


class Velocity(NamedTuple):
    """A speed in mm/s, and a turn rate in radians a second to the left."""

    speed: float
    turn_rate: float


class _Outlook(NamedTuple):
    """What the path asks of the next step."""

    speed: float
    curvature: float
    to_go: float
    """The mm of it that remain, counted only as far as braking could reach."""


class Follower:
    """Steers along a queue of segments, and drops each as it is done. Units are mm, seconds and radians."""

    def __init__(
        self, limits: Limits, track: float, period: float, board: Limits, scale: float = 1.0
    ) -> None:
        """`limits` are those that plans keep to, `board` those of the board alone, and `scale` the maze's."""
        self.path: deque[Segment] = deque()
        self.limits = limits
        self.acceleration = math.inf
        """The most mm/s² that the path is planned with. Corrections may still go to the `limits`."""
        self.pace = 1.0
        """The share of the path's speeds that is driven."""
        self.handling = Handling()
        self.eases_off = False
        """Set it after a wheel has slipped. Corrections then ask no more of the tyres than a plan may."""
        self.stopping = False
        """Set it to brake along the path, and then drop the rest."""
        self.speed = self.turn_rate = 0.0
        """The last command."""
        self.off_path = 0.0
        """The mm by which the robot is to one side of the path."""
        self._along = 0.0  # mm of progress on the first leg
        # A late step finds the robot a little farther on than a steady one would. The curvature is looked up
        # without those mm, so that jitter of the host does not become jitter of the steering.
        self._jitter = 0.0
        self._correction = 0.0  # the curvature by which it has last steered back to its path
        self._must_brake = False  # in this step, more urgently than it must steer
        self._half_track, self._period = track / 2, period
        self._scale = scale
        self._reserve = _RESERVE
        if board.acceleration == math.inf:
            self._reserve = max(_BRAKING * limits.grip / limits.acceleration, _RESERVE)

    @property
    def braking(self) -> float:
        """The mm/s² with which it stops on a straight, once it is `stopping`."""
        return min(self._reserve * self.limits.acceleration, _GRIP_RESERVE * self.limits.grip)

    def step(self, pose: Pose, velocity: Velocity) -> Velocity:
        """Choose the next velocity, for a robot that will have this pose and this velocity when it acts."""
        self.speed, self.turn_rate = velocity
        speed = turn_rate = self.off_path = 0.0
        self._must_brake = False
        if self.path:
            match self.path[0]:
                case Leg() | RacingLine() as leg:
                    speed, turn_rate = self._drive(leg, pose)
                case Pivot() as pivot if not self.stopping:
                    speed, turn_rate = self._hold(pivot, pose), self._pivot(pivot, pose)
                case Shift() as shift if not self.stopping:
                    speed, turn_rate = self._shift(shift, pose)
        self._change_to(speed, turn_rate)
        if self.stopping and self.speed == 0 and self.turn_rate == 0:
            self.path.clear()
            self._along = 0.0
        return Velocity(self.speed, self.turn_rate)

    def way_to_rest(self, pose: Pose, steps: int, braking: float) -> list[Velocity]:
        """List what it would command from `pose` on: so many more steps, and then a stop along the path.

        The stop takes `braking` mm/s². The follower itself is left as it is.
        """
        commands: list[Velocity] = []
        ghost = copy(self)
        ghost.path = self.path.copy()
        while ghost.speed or ghost.turn_rate or (ghost.path and not ghost.stopping):
            if len(commands) == steps:
                ghost.stopping = True
                grip = _UNSTEERED_GRIP * braking
                ghost.limits = replace(self.limits, acceleration=braking / self._reserve, grip=grip)
            speed, turn_rate = ghost.speed, ghost.turn_rate
            commands.append(ghost.step(pose, Velocity(speed, turn_rate)))
            half_step = self._period / 2
            pose = pose.advanced((speed + ghost.speed) * half_step, (turn_rate + ghost.turn_rate) * half_step)
        return commands

    def can_slow_to(self, speed: float, leg: Leg) -> bool:
        """Tell whether the robot has yet to begin `leg`, and can be down to `speed` by then."""
        to_go = -self._along
        for piece in self.path:
            if piece is leg:
                return (
                    to_go > 0 and self.speed**2 - speed**2 <= 2 * _RESERVE * self.limits.acceleration * to_go
                )
            if isinstance(piece, Drivable):
                to_go += piece.length
        return False

    def _change_to(self, speed: float, turn_rate: float) -> None:
        """Come as near to these as the limits and the tyres allow. Steering has first call on the grip."""
        limits, period = self.limits, self._period
        grip = limits.grip if self.eases_off else _GRIP_RESERVE * limits.grip
        cornering = self.speed * self.turn_rate
        spare_grip = math.sqrt(max(grip**2 - cornering**2, (_LAST_GRIP * grip) ** 2))

        for_steering = _URGENT_STEERING * spare_grip if self._must_brake else spare_grip
        turning = min(
            self._reserve * limits.turn_acceleration(self.turn_rate), for_steering / self._half_track
        )
        fastest_turn = min(limits.turn_rate, _MOST_CORNERING * limits.grip / max(abs(self.speed), _CRAWL))
        turn_rate = _towards(self.turn_rate, _limited(turn_rate, fastest_turn), turning * period)
        spare_grip -= abs(turn_rate - self.turn_rate) / period * self._half_track * _STEERING_SHARE

        acceleration = min(self._reserve * limits.acceleration, spare_grip)
        self.speed = _towards(self.speed, speed, acceleration * period)
        self.turn_rate = turn_rate

    # Legs

    def _drive(self, leg: Drivable, pose: Pose) -> tuple[float, float]:
        """Choose the speed and turn rate along a straight, a curve or a racing line."""
        aside, askew = self._project(leg, pose)
        self.off_path = abs(aside)
        outlook = self._look_ahead()
        askew -= self.handling.side_slip * self.speed**2 * outlook.curvature  # it is the course that counts
        if self._has_arrived(outlook):
            while self.path and isinstance(self.path[0], Drivable):
                self.path.popleft()
            self._along = 0.0
            return 0.0, 0.0
        hardest_slowing = self._reserve * self.limits.acceleration * self._period
        if self.stopping and self.speed <= hardest_slowing:
            return 0.0, 0.0

        steered_speed = max(outlook.speed, self.speed)
        if isinstance(leg, RacingLine) or self.speed > HOP_SPEED:
            wanted = self._steering(aside, askew, steered_speed, _LINE_SETTLING_SECONDS)
            smoothing = self._period / (self._period + _SMOOTHING_SECONDS)
            self._correction += smoothing * (wanted - self._correction)
        else:
            self._correction = self._steering(aside, askew, steered_speed)
        curvature = outlook.curvature - self._correction
        speed = min(
            outlook.speed, self._safe_speed(curvature, deviation=abs(aside / self._scale + _NOSE_MM * askew))
        )
        self._must_brake = self.speed - speed > _FAR_TOO_FAST and not self.stopping
        speed = max(speed, self.speed - hardest_slowing)
        return speed, speed * (curvature - self.handling.veer) / self.handling.turn_scale

    def _has_arrived(self, outlook: _Outlook) -> bool:
        """Tell whether the legs are at their end, and the robot is slow enough to stop at once."""
        slow = max(outlook.speed, self.speed / 2) <= self.limits.acceleration * self._period
        return outlook.to_go < _ARRIVED_MM and slow

    def _steering(self, aside: float, askew: float, speed: float, least_seconds: float = 0.0) -> float:
        """Work out the curvature to the right that closes an error to the left, like a damped spring.

        Over the distance driven, aside'' + 2ζ aside' / L + aside / L² = 0, where L is the settling length.
        """
        settling = max(
            self._scale * _SETTLING_MM, speed * self._period * _SETTLING_STEPS, speed * least_seconds
        )
        pull = _limited(aside / settling, 2 * DAMPING * _STEEPEST)
        return (pull + 2 * DAMPING * askew) / settling

    def _project(self, leg: Drivable, pose: Pose) -> tuple[float, float]:
        """Move on to the nearest point of the path. Returns the mm and radians that `pose` is left of it."""
        path, along = self.path, self._along + self.speed * self._period
        for _ in range(_MOST_ROUNDS):
            ahead, aside, askew = leg.at(along).offset_of(pose)
            askew -= ahead * leg.curvature(along)
            along += _limited(ahead, _LONGEST_ROUND_MM)
            while along >= leg.length and len(path) > 1 and isinstance(path[1], Drivable):
                along -= leg.length
                leg = path[1]
                path.popleft()
            if abs(ahead) < _NEAR_ENOUGH_MM:
                break
        self._along = along
        self._jitter = _limited(_JITTER_KEPT * (self._jitter + ahead), self.speed * self._period / 2)
        return aside, askew

    def _look_ahead(self) -> _Outlook:
        """Find the speed profile's next point: the most from which every leg ahead can be met in time."""
        period, present = self._period, self.speed
        acceleration = min(self.limits.acceleration, self.acceleration) * self.pace
        speed = present + acceleration * period
        horizon = speed * speed / (2 * acceleration) + 2 * abs(speed) * period + 2 * _ARRIVED_MM
        to_go = -self._along  # mm to the start of each leg in turn
        curvature = None
        for leg in self.path:
            if not isinstance(leg, Drivable) or to_go > horizon:
                break
            if isinstance(leg, RacingLine):  # its speeds already allow for all that lies ahead on it
                most = leg.speed_at(present * period - to_go - self._jitter)
            else:
                most = leg.speed
            speed = min(speed, _approach(present, max(to_go, 0), most * self.pace, acceleration, period))
            if curvature is None and to_go + leg.length > present * period:
                lead = self.handling.side_slip * present**2  # the body must turn in before its course does
                curvature = leg.curvature(present * period + lead - to_go - self._jitter)
            to_go += leg.length
        speed = min(speed, _approach(present, to_go, 0, acceleration, period))
        return _Outlook(speed, curvature or 0.0, to_go)

    def _safe_speed(self, curvature: float, deviation: float) -> float:
        """Find the most at which the robot can steer this sharply, with its nose so many mm off the path."""
        if self.stopping:
            return 0.0
        limits, sharpness = self.limits, abs(curvature) + 1e-9
        speed = min(limits.turn_rate / sharpness, math.sqrt(_GRIP_RESERVE * limits.grip / sharpness))
        if deviation > _ON_PATH_MM:
            share = max(_FAR_OFF_MM - deviation, 0) / (_FAR_OFF_MM - _ON_PATH_MM)
            speed = min(speed, _CRAWL + share * limits.search_speed)
        return speed

    # On the spot

    def _hold(self, pivot: Pivot, pose: Pose) -> float:
        """Choose the speed that brings a turning robot nearer to its spot."""
        ahead = pose.offset_of(Pose(*pivot.spot, 0)).x
        fastest = min(_CRAWL / 2, _HOLDING_SHARE * self.limits.turn_rate * self._half_track)
        return _limited(ahead * abs(self.turn_rate) / _HOLDING_TURN, fastest)

    def _pivot(self, pivot: Pivot, pose: Pose) -> float:
        """Choose the turn rate of a turn on the spot: speed up, cruise, and brake to its heading."""
        angle, period = pivot.heading - pose.heading, self._period
        fastest = self.limits.turn_rate * self.pace
        acceleration = self.limits.turn_acceleration(angle) * self.pace
        if pivot.gentle:
            fastest = min(fastest, _LOOKING_RATE)
            acceleration = min(acceleration, _GENTLE / self._half_track)
        slow = abs(self.turn_rate) <= 2 * acceleration * period
        if slow and abs(angle) < _ARRIVED_ANGLE + abs(self.turn_rate) * period:
            self.path.popleft()
            return 0.0
        return _profile(self.turn_rate, angle, fastest, acceleration, period)

    def _shift(self, shift: Shift, pose: Pose) -> tuple[float, float]:
        """Choose the speed and turn rate of a slow move straight on or back."""
        past, aside, askew = shift.end.offset_of(pose)
        acceleration = min(self.limits.acceleration / 2, _GENTLE)
        slow = abs(self.speed) <= 2 * acceleration * self._period
        if slow and abs(past) < 2 * _ARRIVED_MM:
            self.path.popleft()
            return 0.0, 0.0
        speed = _profile(self.speed, -past, _CRAWL, acceleration, self._period)
        return speed, -abs(speed) * self._steering(math.copysign(1, speed) * aside, askew, abs(speed))


def _profile(speed: float, distance: float, fastest: float, acceleration: float, period: float) -> float:
    """Find the next speed of a trapezoidal profile that stops after `distance`. Both may be negative."""
    sign = math.copysign(1, distance)
    onward = sign * speed
    braking = _approach(onward, abs(distance), 0, acceleration, period)
    return sign * min(fastest, onward + acceleration * period, braking)


def _approach(speed: float, to_go: float, final: float, acceleration: float, period: float) -> float:
    """Find the highest speed v at the end of the next step from which `final` is reached within `to_go`.

    The step covers (speed + v) period / 2, and braking (v² - final²) / (2 acceleration). This solves for v.
    """
    change = acceleration * period
    square = change * change / 4 + final * final + 2 * acceleration * to_go - change * speed
    return max(final, math.sqrt(max(square, 0)) - change / 2)


def _limited(value: float, most: float) -> float:
    """Keep a value within ± `most`."""
    return clamp(value, -most, most)


def _towards(present: float, wanted: float, most: float) -> float:
    """Change a value to the `wanted` one, by no more than `most`."""
    return clamp(wanted, present - most, present + most)
