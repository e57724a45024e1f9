"""From a gyro's raw rates to the turn of each step: without its bias, its spikes and its delay."""

import math
import statistics
from collections import deque

from hal.config.sections import GyroSection, RobotConfig

_DELAY_SECONDS = 0.005  # of the chip's filter, as the drivers set it

# Tuned in simulation.
_REST_SECONDS = 0.3  # of readings at rest, whose median is a measure of the bias
_QUIET = math.radians(1.5)  # a second; within this of each other or of the bias, readings show no turning
_RELEARNING = 0.3  # the weight of each such measure after the first
_SUDDEN = 1.5  # times the tyres' grip: no true turn rate changes faster
_LEAST_SPIKE = math.radians(10)  # a second


class Gyro:
    """Integrates the turn rate. It learns the bias whenever the wheels stand; the pose filter, the scale."""

    def __init__(self, spec: GyroSection, config: RobotConfig) -> None:
        self.bias: float | None = None
        """The radians a second that it reads at rest. None until the robot has stood still for a moment."""
        self._spec, self._period = spec, config.driving.period
        self._sudden = _SUDDEN * config.driving.grip / (config.wheels.track / 2)  # radians/s²
        self._at_rest: deque[float] = deque(maxlen=round(_REST_SECONDS / self._period))
        self._rate = 0.0  # the last that was believed
        self._spike: float | None = None  # the last reading, if it was taken for a spike

    def turn(self, raw: float | None, elapsed: float, by_wheels: float, rolling: bool) -> float | None:
        """Take a step's reading, and the radians that the wheels make of it. Returns the gyro's radians.

        None leaves the step to the wheels: its reading is missing, or the loop has overrun.
        """
        rate = self._spec.rate(raw) if raw is not None and math.isfinite(raw) else None
        if rate is not None:
            self._learn_bias(rate, rolling)
        if self.bias is None:
            return None
        if rate is None:
            self._rate = by_wheels / elapsed
            return None
        if self._is_spike(rate - self.bias, elapsed):
            return self._rate * elapsed
        before, self._rate = self._rate, rate - self.bias
        if not rolling and abs(self._rate) < _QUIET:
            self._rate = 0.0
        if elapsed > 2 * self._period + _DELAY_SECONDS and rolling:
            return None
        return (before + self._rate) / 2 * elapsed + (self._rate - before) * _DELAY_SECONDS

    def _is_spike(self, rate: float, elapsed: float) -> bool:
        """Tell whether the rate has changed faster than the robot can. Two that agree are believed."""
        most = self._sudden * elapsed + _LEAST_SPIKE
        repeated = self._spike is not None and abs(rate - self._spike) <= most
        self._spike = rate if abs(rate - self._rate) > most and not repeated else None
        return self._spike is not None

    def _learn_bias(self, rate: float, rolling: bool) -> None:
        """Gather the readings at rest, and take their median once enough of them agree."""
        readings = self._at_rest
        if rolling:
            readings.clear()
            return
        readings.append(rate)
        if len(readings) != readings.maxlen:
            return
        lower, middle, upper = statistics.quantiles(readings)
        if upper - lower < _QUIET:
            self.bias = middle if self.bias is None else self.bias + _RELEARNING * (middle - self.bias)
            readings.clear()
