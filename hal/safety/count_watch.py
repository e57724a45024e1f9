"""Noticing an encoder that counts more than the other, or less, for the same volts."""

import math
from dataclasses import replace

from hal.config.sections import RobotConfig
from hal.estimation.odometry.dead_reckoning import Travel
from hal.estimation.odometry.motor_model import MotorModel, Volts

# Tuned in simulation, with `micromouse bench faults`.
_LEAST_SPEED = 60.0  # mm/s, below which friction says more than the encoder
_LEAST_MM = 40.0  # of each wheel, before they are compared
_MOST_MM = 700.0  # a robot that has come farther without trouble has no such encoder
_UNEVEN = 1.14  # two sound motors differ by less, nine times in ten


class CountWatch:
    """Holds what each encoder has counted against what its motor's volts should have given.

    A strong motor looks just the same. So this only tells which part to name if the robot loses its way.
    """

    def __init__(self, config: RobotConfig) -> None:
        each = config.motors.each() if config.encoders == "quadrature" else []
        self._motors = [MotorModel(gain, replace(config, motors=motor)) for gain, motor in each]
        self._counted, self._due = [0.0, 0.0], [0.0, 0.0]

    def take(self, travel: Travel, volts: Volts) -> None:
        """Take a step's travel, and the command before it."""
        for wheel, motor in enumerate(self._motors):
            counted = (travel.left, travel.right)[wheel]
            if not counted:
                motor.speed = 0.0  # it may stick
            due = motor.roll(volts[wheel], travel.seconds, drag=0)
            if abs(counted) > _LEAST_SPEED * travel.seconds:
                self._counted[wheel] += abs(counted)
                self._due[wheel] += math.copysign(1, counted) * due

    @property
    def odd_side(self) -> str | None:
        """The side whose count is the farther from its volts, if the two are uneven."""
        if not _LEAST_MM < min(self._due) < _MOST_MM:
            return None
        left, right = (math.log(counted / due) for counted, due in zip(self._counted, self._due, strict=True))
        if abs(left - right) < math.log(_UNEVEN):
            return None
        return "left" if abs(left) > abs(right) else "right"
