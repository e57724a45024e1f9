"""Odometry without encoders, by a model of each motor."""

import math
from typing import ClassVar, cast

from hal import causes
from hal.causes import Cause
from hal.config.sections import Motors, RobotConfig
from hal.drivers.board import Counts, Volts
from hal.estimation.filter.wheel_errors import SCALE, MotorErrors
from hal.estimation.odometry.odometry import Odometry

# Tuned in simulation.
WANDER = 0.04  # tracks by which a turn on the spot may wander, when a model of the motors steers it
_LEAST_FRICTION = 20.0  # mm/s, so that a wheel which is let go does stop
_KNOWN_SPEED = 0.012  # a standard deviation, with which it can drive the length of a contest maze blind


class MotorModel:
    """One wheel's speed as its volts make it: T dv/dt + v = K (volts - f sign v), as in `wheel_loop`."""

    def __init__(self, gain: float, motors: Motors, period: float) -> None:
        self.speed = 0.0
        self.goal = 0.0
        """The mm/s that the present volts would give in the end, but for friction."""
        self._gain, self._motors = gain, motors
        self._period = period
        self._acting = 0.0  # volts; a command acts one step late

    def roll(self, volts: float, elapsed: float, drag: float) -> float:
        """Run the motor for `elapsed` seconds since `volts` were commanded. Returns the mm that it rolls.

        `drag` is the mm/s that it loses beyond the file's friction.
        """
        waiting = min(elapsed, self._period)
        rolled = self._run(self._acting, waiting, drag) + self._run(volts, elapsed - waiting, drag)
        self._acting = volts
        return rolled

    def _run(self, volts: float, seconds: float, drag: float) -> float:
        before, self.goal = self.speed, volts * self._gain
        response = 1 - math.exp(-seconds / self._motors.time_constant)
        free = before + (self.goal - before) * response
        friction = self._motors.friction * self._gain + drag
        # A drag below 0 stands for a strong motor, and must not drive a wheel by itself.
        if abs(self.goal) < abs(drag) or not volts:
            friction = max(friction, _LEAST_FRICTION)
        self.speed = math.copysign(max(abs(free) - friction * response, 0), free)
        return (before + self.speed) / 2 * seconds


def suspects_without_direction(by_gyro: float, by_wheels: float) -> list[Cause]:
    """List what may have parted the gyro's turn from the motors' model, or nothing if that is not plain."""
    if abs(by_gyro) > 3 * abs(by_wheels):
        return [causes.MOTORS, causes.OBSTACLE, causes.GYRO]
    if abs(by_gyro) > abs(by_wheels) / 3 and by_gyro * by_wheels < 0:
        return [causes.GYRO, causes.MOTORS]
    return []


class NoEncoders(Odometry):
    """Follows the wheels by the motors' models alone. The walls teach the filter how strong those are."""

    wheel_errors = MotorErrors
    can_join_views = False
    worst_jump = 0.42  # a long corridor may well end in a third of a cell
    substitute_causes: ClassVar = {causes.WHEEL_SIZE: causes.MOTORS, causes.GRIP: causes.MOTORS}

    def __init__(self, config: RobotConfig) -> None:
        super().__init__(config)
        self.senses_turns = self.gyro is not None
        self.wander = WANDER * config.wheels.track
        self._drag = cast(MotorErrors, self.pose_filter.wheels).drag_state
        self._left, self._right = (MotorModel(*each, config.driving.period) for each in config.motors.each())

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts) -> tuple[float, float]:
        drag = self.pose_filter.x[self._drag]
        return self._left.roll(volts[0], elapsed, drag), self._right.roll(volts[1], elapsed, drag)

    def knows_speed(self, speed: float) -> bool:
        return self.pose_filter.variance({SCALE: 1.0, self._drag: -1 / speed}) < _KNOWN_SPEED**2

    @classmethod
    def gyro_suspects(cls, by_gyro: float, by_wheels: float) -> list[Cause]:
        return suspects_without_direction(by_gyro, by_wheels) or [causes.OBSTACLE, causes.GYRO, causes.MOTORS]
