"""A wall sensor with its errors, sampling on a clock of its own."""

import math
from random import Random

from hal.config.sections import WallSensor
from simulator.arena import Arena
from simulator.chassis import Chassis
from simulator.conditions import Conditions

_CLOCK_SPREAD = 0.01
_BLIND_ZONE = 30.0  # mm, within which a triangulating sensor takes near for far
_FULL_SCALE = 1023


class RangeSensor:
    def __init__(
        self, spec: WallSensor, arena: Arena, chassis: Chassis, conditions: Conditions, random: Random
    ):
        self.samples = -1
        """How many have become ready."""
        self.covered: float | None = None
        """The distance of a hand that is held in front of it."""
        self._spec, self._arena, self._chassis = spec, arena, chassis
        self._conditions, self._random = conditions, random
        self._gain = 1 + random.uniform(-conditions.sensor_gain_spread, conditions.sensor_gain_spread)
        self._offset = random.uniform(-conditions.sensor_offset_spread, conditions.sensor_offset_spread)
        self._period = spec.period * (1 - random.uniform(0, _CLOCK_SPREAD))
        self.due = random.uniform(0, self._period)
        # Only where a sample was taken is kept; the beam is traced if somebody asks for it.
        self._ready = self._in_progress = chassis.x, chassis.y, chassis.heading, 0.0
        self._raw: float | None = None

    def sample(self, now: float) -> None:
        """Take the sample that fell due a moment ago. The one before it becomes ready."""
        chassis, late = self._chassis, now - self.due
        self.due += self._period
        self.samples, self._ready, self._raw = self.samples + 1, self._in_progress, None
        self._in_progress = (
            chassis.x,
            chassis.y,
            chassis.heading - chassis.turn_rate * late,
            chassis.speed * late,
        )

    @property
    def raw(self) -> float:
        """The newest sample that is ready."""
        if self._raw is None:
            spec, distance = self._spec, self._distance()
            if spec.response == "inverse" and distance < _BLIND_ZONE:
                distance = _BLIND_ZONE**2 / max(distance, 1)
            raw = round(spec.raw(distance))
            self._raw = raw if spec.response == "linear" else min(raw, _FULL_SCALE)
        return self._raw

    def _distance(self) -> float:
        spec, random, (x, y, heading, behind) = self._spec, self._random, self._ready
        if random.random() < self._conditions.wild_readings:
            return random.uniform(0.05, 1.25) * spec.reach
        echo = None if self.covered is None else (self.covered, 1.0)
        if not (echo or self._chassis.lifted):
            cos, sin, ahead = math.cos(heading), math.sin(heading), spec.x - behind
            x, y = x + cos * ahead - sin * spec.y, y + sin * ahead + cos * spec.y
            echo = self._arena.nearest(
                x, y, heading + math.radians(spec.angle), math.radians(spec.cone / 2), spec.reach
            )
        if not echo:
            return random.uniform(1.05, 2) * spec.reach
        distance, incidence = echo
        noise = random.gauss(0, self._conditions.sensor_noise)
        return distance * spec.apparent(incidence) * self._gain + self._offset + noise
