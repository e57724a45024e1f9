"""A wall sensor with its errors, sampling on a clock of its own."""

import math
from random import Random

from hal.config import WallSensor
from simulator.arena import Arena
from simulator.chassis import Chassis
from simulator.conditions import Conditions

_CLOCK_SPREAD = 0.01


class RangeSensor:
    def __init__(self, spec: WallSensor, conditions: Conditions, random: Random) -> None:
        self.raw: float | None = None
        """The newest sample that is ready."""
        self.samples = 0
        """How many have become ready."""
        self._spec, self._conditions, self._random = spec, conditions, random
        self._gain = 1 + random.uniform(-conditions.sensor_gain_spread, conditions.sensor_gain_spread)
        self._offset = random.uniform(-conditions.sensor_offset_spread, conditions.sensor_offset_spread)
        self._period = spec.period * (1 - random.uniform(0, _CLOCK_SPREAD))
        self.due = random.uniform(0, self._period)
        self._in_progress: float | None = None

    def sample(self, now: float, arena: Arena, chassis: Chassis) -> None:
        """Take the sample that fell due a moment ago. The one before it becomes ready."""
        spec, random, late = self._spec, self._random, now - self.due
        self.due += self._period
        if self._in_progress is not None:
            self.raw, self.samples = self._in_progress, self.samples + 1

        heading, ahead = chassis.heading - chassis.turn_rate * late, spec.x - chassis.speed * late
        cos, sin = math.cos(heading), math.sin(heading)
        x, y = chassis.x + cos * ahead - sin * spec.y, chassis.y + sin * ahead + cos * spec.y
        echo = arena.nearest(
            x, y, heading + math.radians(spec.angle), math.radians(spec.cone / 2), spec.reach
        )
        if random.random() < self._conditions.wild_readings:
            distance = random.uniform(0.05, 1.25) * spec.reach
        elif echo:
            distance = echo[0] * spec.apparent(echo[1]) * self._gain + self._offset
            distance += random.gauss(0, self._conditions.sensor_noise)
        else:
            distance = random.uniform(1.05, 2) * spec.reach
        self._in_progress = round(spec.raw(distance))
