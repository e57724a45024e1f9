"""The models of wall sensors: how each kind turns the echoes of its rays into a raw value.

A new kind is a subclass of `Optics`, and a line in the table `MODELS` in `sensors.py`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hal.config.sensors import WallSensor
from simulator.conditions import Conditions, RandomStream
from simulator.physics.arena import Arena
from simulator.physics.block import Echo
from simulator.physics.chassis import BodyPose

Echoes = Sequence[Echo | None]
"""The echo of each ray of a sample; None where it met nothing."""
PoseAt = Callable[[float], BodyPose]
"""The pose of a sensor during a sample's window, which runs from -1 to 1."""

FULL_SCALE = 1023  # counts of a 10-bit converter
_NEAREST = 1.0  # mm: no law is followed nearer than this
_NOWHERE = 1e9  # mm that stand for no echo, whether the law rises or falls
_USUAL_FALLOFF = 3.0  # the `falloff` in a robot file for which a model's own holds


class RangeStatus(Enum):
    """What a time-of-flight chip says of a sample. Other sensors say nothing, and are always VALID."""

    VALID = auto()
    NOISY = auto()
    """A warning that still comes with the distance."""
    WEAK = auto()
    """Too little light came back."""
    WRAPPED = auto()
    """The phase of the echo is out of range."""


class Optics(ABC):
    """One sensor's response to walls, with the errors that it has for the whole run."""

    sight: float
    """The mm beyond which it sees nothing."""
    pairs = 4
    """How many pairs of rays make a sample. A judgement: more are smoother, but slower to cast."""
    edge_rays = False
    """Whether a sample also needs the two edges of the cone."""
    is_analogue = False
    """Whether it gives a voltage, which the robot's converter reads."""
    sees_the_floor = True
    sun_is_a_fault = False
    """Whether the sun is known to blind it, so that `faults` offers sunlight."""
    raw_in_the_sun = math.inf

    def __init__(self, spec: WallSensor, conditions: Conditions, rng: RandomStream) -> None:
        gain_spread = conditions.sensor_gain_spread
        if self.is_analogue:
            gain_spread = max(gain_spread, conditions.analogue_gain_spread)
        self.gain = 1 + rng.error(gain_spread)
        self.offset = rng.error(conditions.sensor_offset_spread)
        self.cone = math.radians(spec.beam or spec.cone) * rng.uniform(*conditions.sensor_cone)
        """The whole width of the beam, in radians."""
        self._spec = spec
        self._rng = rng

    def echoes(self, arena: Arena, pose_at: PoseAt) -> Echoes:
        """Cast the rays of one sample, in pairs that mirror each other, each pair at its own moment.

        The fan's phase and the order of the moments change from sample to sample.
        """
        x0, y0, aim0 = pose_at(-1)
        x1, y1, aim1 = pose_at(1)
        cast, pairs, sight, half_cone = arena.cast, self.pairs, self.sight, self.cone / 2
        phase = self._rng.random()
        first = int(pairs * self._rng.random())
        echoes: list[Echo | None] = []
        for pair in range(pairs):
            aside = half_cone * (pair + phase) / pairs
            moment = ((pair + first) % pairs + 0.5) / pairs  # as a share of the window
            x = x0 + moment * (x1 - x0)
            y = y0 + moment * (y1 - y0)
            aim = aim0 + moment * (aim1 - aim0)
            echoes.append(cast(x, y, aim + aside, sight))
            echoes.append(cast(x, y, aim - aside, sight))
        if self.edge_rays:
            x, y, aim = pose_at(0)
            echoes.append(cast(x, y, aim + half_cone, sight))
            echoes.append(cast(x, y, aim - half_cone, sight))
        return echoes

    @abstractmethod
    def read(self, echoes: Echoes, noise: float, floor: Echoes = ()) -> float:
        """Return the raw value of a sample whose distance is wrong by `noise` mm.

        Its rays have these `echoes` from the walls, and any more from the `floor`.
        """

    def nominal(self, distance: float) -> float:
        """Return the raw value that the robot's file takes for this many mm. By default it is linear."""
        return round(self._span(distance) / self._spec.scale)

    def status(self, raw: float) -> RangeStatus:
        """Draw the status that the sensor gives with this raw value."""
        return RangeStatus.VALID

    def _falloff(self, usual: float) -> float:
        """Shift a falloff by as much as the robot's file differs from the usual one."""
        return max(usual + (self._spec.falloff - _USUAL_FALLOFF), 0)

    def _span(self, distance: float) -> float:
        """Return the mm beyond the offset in the robot's file."""
        return max(distance - self._spec.offset, _NEAREST)


class RangingLimits(NamedTuple):
    """The mm between which a time-of-flight chip ranges."""

    farthest: float = 1200.0
    """A square wall so far away returns the least light that it can use."""
    nearest: float = 0.0
    near_reading: float = 0.0
    """What a wall nearer than `nearest` reads as."""
    blind: float = 0.0
    """A nearer wall covers it, and gives no echo."""


_CHIP_LIMITS = {
    # ST gives no accuracy below 40 mm. That it then reads 40 is a judgement.
    "vl53l1x": RangingLimits(nearest=40, near_reading=40),
    # ST promises 100 mm. pololu/vl6180x-arduino#3 read 20 to 23 below 10 mm. The rest are judgements.
    "vl6180x": RangingLimits(farthest=200, nearest=10, near_reading=21, blind=2),
}


class TimeOfFlight(Optics):
    """A time-of-flight sensor. Raw values are whole mm, or infinity for no echo."""

    sight = 1300.0  # the VL53L4CD's stated range
    sun_is_a_fault = True
    # A judgement: the warnings are equally likely.
    _WARNINGS = RangeStatus.NOISY, RangeStatus.NOISY, RangeStatus.WEAK, RangeStatus.WRAPPED
    _STEEP = 8.0  # a judgement: with a greater falloff it reports the nearest wall, and not the dim floor

    def __init__(self, spec: WallSensor, conditions: Conditions, rng: RandomStream) -> None:
        super().__init__(spec, conditions, rng)
        self._usual_falloff = rng.uniform(*conditions.tof_falloff)
        self.falloff = self._falloff(self._usual_falloff)
        self.ranging = rng.choice(conditions.tof_ranging)
        self.edge_rays = self.ranging == "nearest"
        if self.ranging == "ray":
            self.cone = 0.0
        self._warning_share = conditions.tof_warnings
        self._limits = _CHIP_LIMITS.get(spec.input.driver, RangingLimits())

    def read(self, echoes: Echoes, noise: float, floor: Echoes = ()) -> float:
        steep = self._spec.falloff > self._STEEP
        distance, light = _weighted_mean(echoes, floor, self._usual_falloff if steep else self.falloff)
        if steep:
            distance = min(distance, _weighted_mean(echoes, (), self.falloff)[0])
        limits = self._limits
        if light < 1 / limits.farthest**2 or distance < limits.blind:
            return math.inf
        if self.ranging == "nearest":
            distance = min([distance, *(echo[0] for echo in echoes if echo)])
        if distance < limits.nearest:
            distance = limits.near_reading
        return self.nominal(distance * self.gain + self.offset + noise)

    def status(self, raw: float) -> RangeStatus:
        if raw == math.inf:
            return self._rng.choice((RangeStatus.WEAK, RangeStatus.WRAPPED))
        if self._rng.random() < self._warning_share:
            return self._rng.choice(self._WARNINGS)
        return RangeStatus.VALID


class Triangulating(Optics):
    """A Sharp sensor. Its output peaks at 30 mm and falls on both sides, so that near reads as far."""

    sight = 800.0  # a judgement: well beyond the GP2Y0A41's stated 300 mm
    pairs = 2  # its beam is narrow
    is_analogue = True
    _PEAK = 30.0  # mm, from the GP2Y0A41's datasheet
    _FOLD = 1.45  # so that 20 mm reads as 54, as in the GP2Y0A41's datasheet
    _BEAM = 3.0  # degrees: the `beam` in a robot file for which `Conditions.triangulating_beam` holds

    def __init__(self, spec: WallSensor, conditions: Conditions, rng: RandomStream) -> None:
        super().__init__(spec, conditions, rng)
        self.cone = rng.uniform(*conditions.triangulating_beam) * ((spec.beam or self._BEAM) / self._BEAM)

    def read(self, echoes: Echoes, noise: float, floor: Echoes = ()) -> float:
        distance, light = _weighted_mean(echoes, floor, self._falloff(2))
        if not light:
            return self.nominal(_NOWHERE)
        if distance < self._PEAK:
            distance = self._PEAK * (self._PEAK / distance) ** self._FOLD
        return self.nominal(distance * self.gain + self.offset + noise)

    def nominal(self, distance: float) -> float:
        return _counts(self._spec.scale / self._span(distance))


class Reflective(Optics):
    """An infrared emitter and a phototransistor, which read the brightness of the wall.

    raw = amplitude * the mean of brightness * cos(incidence) ** power / (distance + setback) ** 2.
    """

    sight = 1300.0  # a judgement: next to no light returns from so far
    is_analogue = True
    sun_is_a_fault = True
    raw_in_the_sun = FULL_SCALE
    # Within what WPISmartmouse/Smartmouse_2018 measured: a peak at 10 to 20 mm, and 64% to 90% of it at 5 mm.
    _PEAK = 15.0  # mm: nearer than this, the lit spot leaves the detector's view
    _FOLD = 0.3  # so that 5 mm gives 72% of the peak
    _REFERENCE = 84.0  # mm from the centre of a contest cell to a wall
    _REFERENCE_RAYS = 20  # over half of the cone

    def __init__(self, spec: WallSensor, conditions: Conditions, rng: RandomStream) -> None:
        super().__init__(spec, conditions, rng)
        self.power = max(spec.incidence_power + rng.error(conditions.incidence_power_spread), 0)
        self.setback = -spec.offset + rng.error(conditions.setback_spread)
        self.amplitude = spec.scale**2
        if conditions.incidence_power:
            self.power = rng.uniform(*conditions.incidence_power)
        if conditions.setback:
            self.setback = rng.uniform(*conditions.setback)
            # Whatever its curve, the sensor reads a square wall at the reference distance as its file says.
            self.amplitude /= self._span(self._REFERENCE) ** 2 * self._reference_light()

    def read(self, echoes: Echoes, noise: float, floor: Echoes = ()) -> float:
        light = self._light([*echoes, *floor], self.gain, self.offset + noise) / len(echoes)
        return _counts(self.amplitude * light)

    def nominal(self, distance: float) -> float:
        return _counts((self._spec.scale / self._span(distance)) ** 2)

    def _reference_light(self) -> float:
        """Return the light from a square wall at the reference distance."""
        rays = self._REFERENCE_RAYS
        cosines = [math.cos(self.cone / 2 * (ray + 0.5) / rays) for ray in range(rays)]
        square_wall = [(self._REFERENCE / cos, cos, 1.0) for cos in cosines]
        return self._light(square_wall, gain=1, offset=0) / rays

    def _light(self, echoes: Echoes, gain: float, offset: float) -> float:
        """Add up the light of the rays, with each distance taken as `gain` * distance + `offset`."""
        total = 0.0
        for distance, cos_incidence, brightness in filter(None, echoes):
            if distance < self._PEAK:
                brightness *= (distance / self._PEAK) ** self._FOLD
                distance = self._PEAK
            path = max(distance * gain + offset + self.setback, _NEAREST)
            total += brightness * cos_incidence**self.power / (path * path)
        return total


class ProximitySwitch(Optics):
    """An infrared module with a comparator. It trips on more light than a wall at its reach returns."""

    sight = 600.0  # a judgement: twice the farthest to which such a module can be set
    pairs = 2

    def __init__(self, spec: WallSensor, conditions: Conditions, rng: RandomStream) -> None:
        super().__init__(spec, conditions, rng)
        self.trip = spec.reach * (1 + rng.error(conditions.trip_spread))
        """The mm at which it trips, before a square wall of the usual brightness."""

    def read(self, echoes: Echoes, noise: float, floor: Echoes = ()) -> float:
        _, light = _weighted_mean(echoes, floor, falloff=2)
        return self._level(light * (self.trip + noise) ** 2 > 1)

    def nominal(self, distance: float) -> float:
        return self._level(distance < self._spec.reach)

    def _level(self, tripped: bool) -> int:
        return int(tripped != self._spec.active_low)


def _weighted_mean(echoes: Echoes, floor: Echoes, falloff: float) -> tuple[float, float]:
    """Return the mean distance, and the mean light.

    A ray's weight is brightness * cos(incidence) / distance ** falloff.
    """
    weights = moment = light = 0.0
    for distance, cos_incidence, brightness in filter(None, (*echoes, *floor)):
        if distance < _NEAREST:
            distance = _NEAREST
        weight = brightness * cos_incidence / distance**falloff
        weights += weight
        moment += weight * distance
        light += brightness * cos_incidence / (distance * distance)
    mean_distance = moment / weights if weights else math.inf
    return mean_distance, light / len(echoes)


def _counts(level: float) -> int:
    """Digitise a level, as a converter that saturates does."""
    return round(min(level, FULL_SCALE))
