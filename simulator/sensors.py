"""A wall sensor on the body: where it really points, when it samples, and the rays of each sample."""

import math

from hal.config.sections import WallSensor
from simulator.arena import Arena
from simulator.block import Echo
from simulator.chassis import Chassis
from simulator.conditions import Conditions
from simulator.dice import Dice
from simulator.optics import BY_RESPONSE, Echoes, RangeStatus
from simulator.trail import BodyPose

_CLOCK_SPREAD = 0.01
_USUAL_NOISE = 2.0  # mm: the `noise` in a robot file for which `Conditions.sensor_noise` holds


class RangeSensor:
    def __init__(self, spec: WallSensor, arena: Arena, chassis: Chassis, conditions: Conditions, dice: Dice):
        self.samples = -1
        """How many have become ready."""
        self.covered: float | None = None
        """The distance of a hand that is held in front of it."""
        self.x = spec.x + dice.error(conditions.sensor_position_spread)
        self.y = spec.y + dice.error(conditions.sensor_position_spread)
        self.aim = math.radians(spec.angle) + dice.error(conditions.sensor_aim_spread)
        self.age = spec.latency * dice.uniform(*conditions.sensor_age)
        """The seconds from the middle of a sample's window until it is ready."""
        self._period = spec.period * (1 - dice.uniform(0, _CLOCK_SPREAD))
        self.due = dice.uniform(0, self._period)
        """When the next sample will be ready."""
        self.optics = BY_RESPONSE[spec.response](spec, conditions, dice)
        self._half_window = min(self._period / 2, self.age)
        self._noise = conditions.sensor_noise * spec.noise / _USUAL_NOISE
        self._wild, self._reach = conditions.wild_readings, spec.reach
        self._arena, self._chassis, self._dice = arena, chassis, dice
        self._ready_at = 0.0
        self._reading: tuple[float, RangeStatus] | None = None

    def sample(self) -> None:
        """Make the sample that is due ready. Its rays are cast only if somebody asks for it."""
        self.samples, self._ready_at, self._reading = self.samples + 1, self.due, None
        self.due += self._period

    @property
    def reading(self) -> tuple[float, RangeStatus]:
        """The newest sample that is ready, as the sensor holds it."""
        if self._reading is None:
            optics, dice = self.optics, self._dice
            if dice.random() < self._wild:
                raw = optics.nominal(dice.uniform(0.05, 1.25) * self._reach)
            else:
                raw = optics.read(self._echoes(), dice.gauss(0, self._noise))
            self._reading = raw, optics.status(raw, dice)
        return self._reading

    @property
    def raw(self) -> float:
        """That sample as a driver hands it on: infinity if its status means "no echo"."""
        raw, status = self.reading
        return raw if status is RangeStatus.VALID or status is RangeStatus.NOISY else math.inf

    def _echoes(self) -> Echoes:
        """Cast a fan of rays, in pairs that mirror each other, each pair at its own moment of the window.

        The fan's phase and the order of the moments change from sample to sample.
        """
        if self.covered is not None:
            return [(self.covered, 1.0, 1.0)]
        if self._chassis.lifted:
            return [None]
        optics, cast, middle = self.optics, self._arena.cast, self._ready_at - self.age
        x0, y0, aim0 = self._pose_at(middle - self._half_window)
        x1, y1, aim1 = self._pose_at(middle + self._half_window)
        pairs, half_cone, sight = optics.pairs, optics.cone / 2, optics.sight
        phase, first = self._dice.random(), int(pairs * self._dice.random())
        echoes: list[Echo | None] = []
        for pair in range(pairs):
            aside, moment = half_cone * (pair + phase) / pairs, ((pair + first) % pairs + 0.5) / pairs
            x, y, aim = x0 + moment * (x1 - x0), y0 + moment * (y1 - y0), aim0 + moment * (aim1 - aim0)
            echoes += cast(x, y, aim + aside, sight), cast(x, y, aim - aside, sight)
        if optics.edge_rays:
            x, y, aim = self._pose_at(middle)
            echoes += cast(x, y, aim + half_cone, sight), cast(x, y, aim - half_cone, sight)
        return echoes

    def _pose_at(self, time: float) -> BodyPose:
        """Where the sensor was in the maze, and where it pointed."""
        x, y, heading = self._chassis.trail.at(time)
        cos, sin = math.cos(heading), math.sin(heading)
        return x + cos * self.x - sin * self.y, y + sin * self.x + cos * self.y, heading + self.aim
