"""Dead reckoning in the corridor, and the record of it that the fits work from.

The frame is the corridor's: x along it from the centre of the first cell, y to the left. A place is x + iy.
"""

import cmath
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hal.calibration.corridor import Floats
from hal.config.sections import RobotConfig
from hal.drivers.board import Readings, Volts
from hal.drivers.supply import Supply
from hal.errors import RobotFault
from hal.estimation.odometry.kinds import odometry_for
from hal.estimation.odometry.odometry import Odometry, Travel
from hal.estimation.odometry.quadrature import Quadrature
from hal.motion.wheel_loop import wheel_speeds
from hal.safety.odometry_watch import GyroWatch

_STILL = 1e-6  # mm
_USUAL_PLAY = 0.3  # mm from the middle of the backlash to its end; a judgement
_OPPOSED = 1 / 3  # of the wheels' turn, that a reversed gyro shows the other way; a dead one shows none


class Step(NamedTuple):
    """The record of one control step."""

    time: float
    left: float
    right: float
    """The mm rolled since the step before: by the file's wheel size, or else by the motors' model."""
    shifts: Floats
    """By how much each wheel's `_phases` have changed since then: three rows, and a column for each wheel."""
    gyro: float | None
    """The radians turned since then, by the file's `gyro.scale`."""
    ranges: tuple[float | None, ...]
    battery: float
    """The volts by which the board works out its duties."""
    volts: Volts = 0.0, 0.0
    """As commanded after this reading."""


class Rolling(NamedTuple):
    """What turns the file's dead reckoning into the true one."""

    size: float = 1.0
    """The factor on the wheels' size; or without encoders, on the motors' gains."""
    track: float = 1.0
    veer: float = 0.0
    """By what share the right wheel's factor is larger than the left's."""
    gyro: float = 1.0
    left_friction: float = 0.0
    right_friction: float = 0.0
    lag: float = 1.0
    """Only without encoders: each motor's friction in volts, and the factor on their time constant."""
    left_sine: float = 0.0
    right_sine: float = 0.0
    left_cosine: float = 0.0
    right_cosine: float = 0.0
    left_play: float = 0.0
    right_play: float = 0.0
    """The mm by which an encoder is ahead of its wheel: by its ripple, and by half of the gears' backlash."""

    def evened(self, counted: Floats, shifts: Floats) -> Floats:
        """Take ripple and backlash out of the wheels' mm, given `Step.shifts`: of one step, or of many."""
        factors = np.array(self[-6:]).reshape(3, 2)
        return np.asarray(counted - (shifts * factors).sum(axis=-2))

    @property
    def sizes(self) -> tuple[float, float]:
        """The left wheel's factor and the right one's."""
        return self.size * (1 - self.veer / 2), self.size * (1 + self.veer / 2)


class WheelMotor(NamedTuple):
    """One motor's constants, as in `[motors]`. But there the two share their time constant."""

    gain: float
    time_constant: float
    friction: float
    breakaway: float = 0.0
    """The volts that it takes to start, if that is more than `friction`. No robot file states them."""
    kick: float = 0.0
    """The volts that are known to start it within one step."""

    def in_robot(self, config: RobotConfig) -> RobotConfig:
        """Return the robot with this motor's friction and time constant on both sides."""
        motors = replace(
            config.motors, time_constant=self.time_constant, friction=self.friction, friction_gap=None
        )
        return replace(config, motors=motors)


def stated_motors(config: RobotConfig) -> list[WheelMotor]:
    """List the left and the right motor as the robot file states them."""
    return [WheelMotor(gain, each.time_constant, each.friction) for gain, each in config.motors.each()]


class Tracker:
    """Follows the pose by the wheels, and by the gyro if there is one."""

    def __init__(self, config: RobotConfig) -> None:
        self.place, self.heading = 0j, 0.0
        self.rolling = Rolling()
        self.travel = 0.0, 0.0
        """The mm of each wheel in the last step, as well as they are known: the wheel loop's measurement."""
        self._totals, self._play = (
            np.zeros(2),
            np.zeros(2),
        )  # the mm counted; and from -1 to 1, the gears' side
        self._config = config
        self._supply = Supply(config)
        self._odometry = odometry_for(config, "volts")
        self._gyro, self._gyro_watch = self._odometry.gyro, GyroWatch(config, self._odometry)
        self._wheels: Odometry = Quadrature(config)  # until the motors are known, there are only the counts

    def model_motors(self, motors: list[WheelMotor]) -> None:
        """Make up for coarse or missing encoders by these motors from now on. The robot is at rest."""
        self._odometry.use_motors([(motor.gain, motor.in_robot(self._config).motors) for motor in motors])
        self._wheels = self._odometry

    def step(self, readings: Readings, elapsed: float, volts: Volts) -> Step:
        """Move the pose on by readings that have come `elapsed` seconds after `volts` were commanded."""
        self._supply.observe(readings.battery)
        counted = self._wheels.roll(readings.counts, elapsed, volts)
        before = self._phases()
        self._totals += counted
        self._play = np.clip(self._play + np.array(counted) / _USUAL_PLAY, -1, 1)
        shifts = self._phases() - before
        left, right = self.rolling.evened(np.array(counted), shifts).tolist()
        left_size, right_size = self.rolling.sizes
        track = self._config.wheels.track * self.rolling.track
        forward = (left * left_size + right * right_size) / 2
        turned = (right * right_size - left * left_size) / track
        moving = abs(left) + abs(right) > _STILL or any(volts)
        by_gyro = None
        if self._gyro:
            by_gyro = self._gyro.turn(readings.gyro, elapsed, turned, moving)
            self._check_gyro(readings.gyro, Travel(left, right, elapsed, turned, by_gyro))

        self.travel = left, right
        if by_gyro is not None:
            turned = by_gyro * self.rolling.gyro
            if not isinstance(self._wheels, Quadrature):
                self.travel = wheel_speeds((left + right) / 2, turned, track / self.rolling.size)
        self.place += cmath.rect(forward, self.heading + turned / 2)
        self.heading += turned
        return Step(readings.time, *counted, shifts, by_gyro, readings.ranges, self._supply.volts)

    def _phases(self) -> Floats:
        """List the sine and the cosine of each wheel's angle, and which way its gears are pressed."""
        angles = 2 * self._totals / self._config.wheels.diameter
        return np.array([np.sin(angles), np.cos(angles), self._play])

    def _check_gyro(self, raw: float | None, travel: Travel) -> None:
        """Raise a fault if the gyro is silent, or the encoders contradict it."""
        trouble = self._gyro_watch.trouble(raw, travel, strain=0)
        if not trouble or self._config.encoders == "none":  # motors that are not yet measured may be far off
            return
        if (travel.by_gyro or 0) * travel.by_wheels < -_OPPOSED * travel.by_wheels**2:
            raise reversed_gyro()
        raise RobotFault(
            f"{trouble.seen} Check that it is mounted flat, that the wheels grip, and their counts_per_turn.",
            causes=["gyro", "grip"],
        )


def reversed_gyro() -> RobotFault:
    """Make the fault for a gyro that turns against the wheels."""
    return RobotFault(
        "The gyro turns the other way than the wheels. If it is mounted upside down, change `reverse` in "
        "[gyro]. Otherwise check the motors' wiring with `micromouse robot doctor`.",
        causes=["gyro", "miswired"],
    )
