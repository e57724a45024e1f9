"""Dead reckoning in the corridor, and the record of it that the fits work from.

The frame is the corridor's: x along it from the centre of the first cell, y to the left. A place is x + iy.
"""

import cmath
from typing import NamedTuple

import numpy as np

from hal.calibration.corridor import Floats
from hal.calibration.unknowns import Rolling, WheelMotor
from hal.config.sections import RobotConfig
from hal.drivers.board import Readings, Volts
from hal.drivers.supply import Supply
from hal.estimation.odometry.odometry import Odometry, Travel
from hal.estimation.odometry.quadrature import Quadrature
from hal.motion.wheel_loop import wheel_speeds

_STILL = 1e-6  # mm
_USUAL_PLAY = 0.3  # mm from the middle of the backlash to its end; a judgement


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


class Tracker:
    """Follows the pose by the wheels, and by the gyro if there is one."""

    def __init__(self, config: RobotConfig, odometry: Odometry) -> None:
        self.place, self.heading = 0j, 0.0
        self.rolling = Rolling()
        self.travel = Travel(0.0, 0.0, config.driving.period, 0.0, None)
        """The last step's travel, without the encoders' ripple and the gears' backlash."""
        self._totals = np.zeros(2)  # the mm that each wheel has counted
        self._play = np.zeros(2)  # from -1 to 1, which way each wheel's gears are pressed
        self._config = config
        self._supply = Supply(config)
        self._odometry = odometry
        self._wheels: Odometry = Quadrature(config)  # until the motors are known, there are only the counts

    def model_motors(self, motors: list[WheelMotor]) -> None:
        """Make up for coarse or missing encoders by these motors from now on. The robot is at rest."""
        self._odometry.use_motors([motor.as_listed(self._config.motors) for motor in motors])
        self._wheels = self._odometry

    def steadied_travel(self) -> Travel:
        """Return `travel`, shared between the wheels so that they turn the robot as far as the gyro says."""
        travel, rolling = self.travel, self.rolling
        if travel.by_gyro is None:
            return travel
        track = self._config.wheels.track * rolling.track / rolling.size
        left, right = wheel_speeds((travel.left + travel.right) / 2, travel.by_gyro * rolling.gyro, track)
        return travel._replace(left=left, right=right)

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
        gyro = self._odometry.gyro
        by_gyro = gyro.turn(readings.gyro, elapsed, turned, moving) if gyro else None
        self.travel = Travel(left, right, elapsed, turned, by_gyro)

        if by_gyro is not None:
            turned = by_gyro * self.rolling.gyro
        self.place += cmath.rect(forward, self.heading + turned / 2)
        self.heading += turned
        return Step(readings.time, *counted, shifts, by_gyro, readings.ranges, self._supply.volts)

    def _phases(self) -> Floats:
        """List the sine and the cosine of each wheel's angle, and which way its gears are pressed."""
        angles = 2 * self._totals / self._config.wheels.diameter
        return np.array([np.sin(angles), np.cos(angles), self._play])
