"""What each kind of wall sensor makes of the echoes of its rays."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import Enum, auto

from hal.config.sections import WallSensor
from simulator.block import Echo
from simulator.conditions import Conditions
from simulator.dice import Dice

Echoes = Sequence[Echo | None]
"""One for each ray of a sample; None where it met nothing."""

FULL_SCALE = 1023  # counts of a 10-bit converter
_NEAREST = 1.0  # mm: no law is followed nearer than this


class RangeStatus(Enum):
    """What a time-of-flight chip says of a sample. Other sensors say nothing, and are always VALID."""

    VALID = auto()
    NOISY = auto()
    """A warning that still comes with the distance."""
    WEAK = auto()
    WRAPPED = auto()


class Optics(ABC):
    """One sensor's law, with the errors that it has for the whole run."""

    sight: float
    """The mm beyond which it sees nothing."""
    pairs = 4
    """Of rays, in a sample."""
    edge_rays = False
    """Whether a sample also needs the two edges of the cone."""

    def __init__(self, spec: WallSensor, conditions: Conditions, dice: Dice) -> None:
        gain_spread = conditions.sensor_gain_spread
        if spec.response != "linear":
            gain_spread = max(gain_spread, conditions.analogue_gain_spread)
        self.gain = 1 + dice.error(gain_spread)
        self.offset = dice.error(conditions.sensor_offset_spread)
        self.cone = math.radians(spec.cone) * dice.uniform(*conditions.sensor_cone)
        """The whole width of the beam, in radians."""
        self._spec = spec

    @abstractmethod
    def read(self, echoes: Echoes, noise: float) -> float:
        """The raw value of a sample whose distance is wrong by `noise` mm."""

    @abstractmethod
    def nominal(self, distance: float) -> float:
        """The raw value that the robot's file takes for this many mm."""

    def status(self, raw: float, dice: Dice) -> RangeStatus:
        return RangeStatus.VALID

    def _span(self, distance: float) -> float:
        return max(distance - self._spec.offset, _NEAREST)


class TimeOfFlight(Optics):
    """Raw values are whole mm, or infinity for no echo."""

    sight = 1300.0
    _LEAST_LIGHT = 1 / 1200**2  # that of a square wall at 1200 mm
    _WARNINGS = RangeStatus.NOISY, RangeStatus.NOISY, RangeStatus.WEAK, RangeStatus.WRAPPED

    def __init__(self, spec: WallSensor, conditions: Conditions, dice: Dice) -> None:
        super().__init__(spec, conditions, dice)
        self.falloff = dice.uniform(*conditions.tof_falloff)
        self.ranging = dice.choice(conditions.tof_ranging)
        self.edge_rays = self.ranging == "nearest"
        if self.ranging == "ray":
            self.cone = 0.0
        self._warnings = conditions.tof_warnings

    def read(self, echoes: Echoes, noise: float) -> float:
        distance, light = _weighted_mean(echoes, self.falloff)
        if light < self._LEAST_LIGHT:
            return math.inf
        if self.ranging == "nearest":
            distance = min(echo[0] for echo in echoes if echo)
        return self.nominal(distance * self.gain + self.offset + noise)

    def nominal(self, distance: float) -> float:
        return round(self._span(distance) / self._spec.scale)

    def status(self, raw: float, dice: Dice) -> RangeStatus:
        if raw == math.inf:
            return dice.choice((RangeStatus.WEAK, RangeStatus.WRAPPED))
        return dice.choice(self._WARNINGS) if dice.random() < self._warnings else RangeStatus.VALID


class Triangulating(Optics):
    """A Sharp sensor. Its output peaks at 30 mm and falls on both sides, so that near reads as far."""

    sight = 800.0
    pairs = 2
    _PEAK = 30.0  # mm
    _FOLD = 1.45  # so that 20 mm reads as 54, as in the GP2Y0A41's datasheet

    def __init__(self, spec: WallSensor, conditions: Conditions, dice: Dice) -> None:
        super().__init__(spec, conditions, dice)
        self.cone = dice.uniform(*conditions.triangulating_beam)

    def read(self, echoes: Echoes, noise: float) -> float:
        distance, light = _weighted_mean(echoes, 2)
        if not light:
            return 0
        if distance < self._PEAK:
            distance = self._PEAK * (self._PEAK / distance) ** self._FOLD
        return self.nominal(distance * self.gain + self.offset + noise)

    def nominal(self, distance: float) -> float:
        return _counts(self._spec.scale / self._span(distance))


class Reflective(Optics):
    """raw = amplitude * the mean of brightness * cos(incidence) ** power / (distance + setback) ** 2."""

    sight = 1300.0
    _PEAK = 15.0  # mm: nearer than this, the lit spot leaves the detector's view
    _FOLD = 0.3  # so that 5 mm gives 72% of the peak
    _REFERENCE = 84.0  # mm

    def __init__(self, spec: WallSensor, conditions: Conditions, dice: Dice) -> None:
        super().__init__(spec, conditions, dice)
        self.power = max(spec.incidence_power + dice.error(conditions.incidence_power_spread), 0)
        self.setback = -spec.offset + dice.error(conditions.setback_spread)
        self.amplitude = spec.scale**2
        if conditions.incidence_power:
            self.power = dice.uniform(*conditions.incidence_power)
        if conditions.setback:
            self.setback = dice.uniform(*conditions.setback)
            cosines = [math.cos(self.cone / 2 * (step + 0.5) / 20) for step in range(20)]
            square_wall = [(self._REFERENCE / cos, cos, 1.0) for cos in cosines]
            self.amplitude /= self._span(self._REFERENCE) ** 2 * self._light(square_wall, 1, 0)

    def read(self, echoes: Echoes, noise: float) -> float:
        return _counts(self.amplitude * self._light(echoes, self.gain, self.offset + noise))

    def nominal(self, distance: float) -> float:
        return _counts((self._spec.scale / self._span(distance)) ** 2)

    def _light(self, echoes: Echoes, gain: float, offset: float) -> float:
        """The mean over the rays, with each distance taken as `gain` * distance + `offset`."""
        total = 0.0
        for distance, incidence, brightness in filter(None, echoes):
            if distance < self._PEAK:
                brightness *= (distance / self._PEAK) ** self._FOLD
                distance = self._PEAK
            path = max(distance * gain + offset + self.setback, _NEAREST)
            total += brightness * incidence**self.power / (path * path)
        return total / len(echoes)


BY_RESPONSE: dict[str, type[Optics]] = {
    "linear": TimeOfFlight,
    "inverse": Triangulating,
    "reflective": Reflective,
}


def _weighted_mean(echoes: Echoes, falloff: float) -> tuple[float, float]:
    """The mean distance, weighted by cos(incidence) / distance ** falloff, and the mean light returned."""
    weights = moment = light = 0.0
    for distance, incidence, brightness in filter(None, echoes):
        if distance < _NEAREST:
            distance = _NEAREST
        weight = incidence / distance**falloff
        weights += weight
        moment += weight * distance
        light += brightness * incidence / (distance * distance)
    return moment / weights if weights else math.inf, light / len(echoes)


def _counts(level: float) -> int:
    return round(min(level, FULL_SCALE))
