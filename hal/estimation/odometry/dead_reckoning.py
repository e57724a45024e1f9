"""Dead reckoning: from a step's counts, volts and turn rate to the pose filter's prediction."""

from collections.abc import Callable
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.drivers.board import Readings
from hal.estimation.odometry.encoders import Odometer, odometer_for
from hal.estimation.odometry.gyro import Gyro
from hal.estimation.odometry.motor_model import ModelOdometer, Volts
from hal.estimation.pose_filter import PoseFilter

_STILL_MM = 1e-6
_GAP_PIECES = 5  # in which missed steps are made up

GapShape = Callable[[float, float], list[tuple[float, float]]]
"""Splits the mm that the left and the right wheel have rolled in missed steps into pieces, in their order."""


def steady_change(
    speeds: tuple[float, float], seconds: float, left: float, right: float
) -> list[tuple[float, float]]:
    """Split a gap of so many seconds, in which each wheel sped up or slowed steadily from these `speeds`."""

    def piece_of(rolled: float, speed: float, middle: float) -> float:
        return (speed * seconds + 2 * middle * (rolled - speed * seconds)) / _GAP_PIECES

    middles = [(piece + 0.5) / _GAP_PIECES for piece in range(_GAP_PIECES)]
    return [(piece_of(left, speeds[0], middle), piece_of(right, speeds[1], middle)) for middle in middles]


class Travel(NamedTuple):
    """What the robot has done since the last step."""

    left: float
    right: float
    """The mm of each wheel, as well as they are known. The wheel loop is closed on these."""
    seconds: float
    by_wheels: float
    by_gyro: float | None
    """The radians of its turn, by each."""

    @property
    def rolled(self) -> bool:
        """Whether it has moved at all."""
        return abs(self.left) + abs(self.right) > _STILL_MM


class Reckoner:
    """Moves the pose on, with whatever the robot has: fine encoders, coarse ones or none; a gyro or none."""

    def __init__(
        self, config: RobotConfig, estimate: PoseFilter, takes_volts: bool, sure_counts: bool = False
    ) -> None:
        self.gyro = Gyro(config.gyro, config) if config.gyro else None
        self._odometer = odometer_for(config, takes_volts, sure_counts)
        self.counts_finely = isinstance(self._odometer, Odometer)
        """Whether it goes by the encoders alone, and needs no model of the motors."""
        self._estimate, self._track = estimate, config.wheels.track

    def step(self, readings: Readings, elapsed: float, volts: Volts, gap: GapShape | None) -> Travel:
        """Take the readings that have come `elapsed` seconds after `volts` were commanded.

        If steps were missed meanwhile, `gap` tells how the wheels may have gone.
        """
        odometer, estimate = self._odometer, self._estimate
        if isinstance(odometer, ModelOdometer):
            odometer.drag = estimate.drag
        left, right = estimate.without_ripple(*odometer.roll(readings.counts, elapsed, volts))
        by_wheels = (right - left) / self._track
        rolled = abs(left) + abs(right) > _STILL_MM
        rolling = rolled or any(volts)
        by_gyro = self.gyro.turn(readings.gyro, elapsed, by_wheels, rolling) if self.gyro else None

        if gap and self.counts_finely:
            estimate.roll_through_gap(readings.time, gap(left, right))
            return Travel(left, right, elapsed, by_wheels, None)
        forward, turn = estimate.roll(readings.time, left, right, by_gyro)
        if rolled and not self.counts_finely:  # the gyro and what has been learned know better
            left, right = forward - turn * self._track / 2, forward + turn * self._track / 2
        return Travel(left, right, elapsed, by_wheels, by_gyro)
