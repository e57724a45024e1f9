"""A gyro on the body."""

import math

from hal.config.sections import GyroSection
from simulator.conditions import Conditions
from simulator.physics.chassis import Chassis
from simulator.physics.randomness import RandomStream

# Judgements.
_WINDOW = 0.002  # seconds over which the chip's filter averages
_WILDEST = math.radians(1000)  # a second: a spike lies anywhere within a usual full scale


class RateSensor:
    """A simulated gyro. It reads the body's turn rate of a moment ago, with a bias and a scale of its own."""

    def __init__(
        self, spec: GyroSection, chassis: Chassis, conditions: Conditions, rng: RandomStream
    ) -> None:
        self.bias = rng.error(conditions.gyro_bias_spread)
        self.scale = (1 + rng.error(conditions.gyro_scale_spread)) / spec.scale
        """The raw rate over the true one. It is negative for a gyro that is upside down."""
        if spec.reverse:
            self.scale = -self.scale
        self.frozen_at: float | None = None
        """The one value that it gives once it has hung."""
        self._chassis, self._conditions, self._rng = chassis, conditions, rng

    def read(self, now: float) -> float:
        """Return the raw radians a second."""
        if self.frozen_at is not None:
            return self.frozen_at
        conditions, trail = self._conditions, self._chassis.trail
        if self._rng.random() < conditions.gyro_spikes:
            return self._rng.error(_WILDEST)
        ends = min(now - conditions.gyro_delay + _WINDOW / 2, now)
        (_, _, before), (_, _, after) = trail.at(ends - _WINDOW), trail.at(ends)
        return self.scale * (after - before) / _WINDOW + self._rng.gauss(self.bias, conditions.gyro_noise)
