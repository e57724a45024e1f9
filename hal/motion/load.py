"""Noticing that a motor pushes against something, for a board whose own loop would hide that.

A robot that is jammed at a wall does not move, but its wheels can still follow their plan by sliding. The
encoders then tell of a move that never happened. Only the volts that it takes give this away.
"""

import math

from hal.config.sections import Motors
from hal.model.route import HOP_SPEED

# Tuned in simulation.
_LEAST_SPEED = 30.0  # mm/s, below which a wheel may merely stick
_LONGEST_STEP = 0.035  # seconds; a longer one has lost a sample, and its means say too little
_MEMORY_SECONDS = 0.08
_SHARE_OF_GRIP = 0.4  # of the file's: a sliding tyre pulls with more than twice that, even in dust


class MotorLoad:
    """Holds one motor's volts against those that its wheel's motion explains."""

    def __init__(self, gain: float, motors: Motors, grip: float) -> None:
        self._gain, self._motors = gain, motors
        self._most_volts = _SHARE_OF_GRIP * grip * motors.time_constant / gain + motors.friction
        self._spare_volts = 0.0  # smoothed
        self._speed = self._seconds = 0.0  # the mm/s and the length of the last step

    @property
    def strain(self) -> float:
        """How hard the motor pushes: above 1, harder than a wrong gain or friction could explain."""
        return self._spare_volts / self._most_volts

    def take(self, volts: float, rolled: float, seconds: float, may_push: bool) -> None:
        """Take a step's mean volts and the mm that the wheel has rolled. If it `may_push`, they add no load.

        A fast wheel tells nothing, since an error of the motor's gain grows with its speed.
        """
        motors, speed = self._motors, rolled / seconds
        spare_volts = 0.0
        is_unbroken = max(seconds, self._seconds) < _LONGEST_STEP  # the change of speed takes both steps
        if _LEAST_SPEED < abs(speed) < HOP_SPEED and is_unbroken and not may_push:
            needed = (speed + motors.time_constant * (speed - self._speed) / seconds) / self._gain
            spare_volts = math.copysign(1, speed) * (volts - needed) - motors.friction
        self._spare_volts += (spare_volts - self._spare_volts) * min(seconds / _MEMORY_SECONDS, 1)
        self._speed, self._seconds = speed, seconds
