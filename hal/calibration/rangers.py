"""How each kind of ranger is calibrated: what it should read, what is fitted, and what is written down.

`rangers_of` picks a class by what the sensor's kind `measures`, so a new kind needs no change here.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, cast

import numpy as np

from hal.calibration.corridor import BRIGHTNESS, ClosedCorridor, Flags, Floats, Hits, Places
from hal.calibration.unknowns import PITCH_STD, SensorUnknowns, updated
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.estimation.ranging.ranger import USUAL_AGE, Ranger

# These are judgements, with the reason beside each that has one.
_LOST_COUNTS_STD = 15.0
_NUDGE = 1e-3  # raw counts
_FARTHEST = 0.85  # of a sensor's reach
_GRAZING = math.cos(math.radians(65))  # of the angle of incidence beyond which a reading is not used
_SATURATED = 0.98  # of the largest raw value
_STEADY = 1.2  # of the usual raw value; a sensor that stays below has only seen one distance
_NEAREST_ONLY = 8.0  # a falloff from which a sensor reports its nearest bright point, and not the dim floor
_SONAR_STD = 0.05  # of its scale, which only the speed of sound and its timer decide
_SURELY_HEARD, _HEARD = math.radians(10), math.radians(20)  # off square, by a heading that may be 10° out
_CLEAR_OF_POSTS = 1.4  # cells to an end wall, within which no post is in a sonar's cone
_ECHO_ERROR = 0.15  # of the distance; a false range, or the echo of a corner, is mostly longer by more


class BeamShape(NamedTuple):
    """A prior for how a sensor averages its cone. The standard deviations are of logarithms: 0.15 is 15%."""

    width: float | None
    """In degrees; None for the sensor's `cone`."""
    width_std: float
    falloff: float
    falloff_std: float
    odds_against: float = 0.0
    """Their logarithm. Makers describe the mean of the cone, and a corridor has no posts to tell by."""


ANY_SHAPE = BeamShape(width=None, width_std=0.6, falloff=3.0, falloff_std=1.2)
SHAPES = (
    BeamShape(width=None, width_std=0.15, falloff=3.0, falloff_std=0.15),  # the mean of its cone
    BeamShape(width=1.0, width_std=0.0, falloff=3.0, falloff_std=0.0, odds_against=3.0),  # one ray
    BeamShape(width=None, width_std=0.25, falloff=30.0, falloff_std=0.0, odds_against=3.0),  # the nearest ray
)


class RangerModel(ABC):
    """One ranger in the corridor. A kind says what walls make it read, and which unknowns it has."""

    most_skew = 55.0
    """The degrees off square at which it surely sees a side wall, though a hand may add 8°."""
    measures_light = False
    """Whether a dim wall reads as a far one."""
    has_beam_shape = False
    """Whether it may report in each of the `SHAPES`."""

    def __init__(self, sensor: WallSensor, corridor: ClosedCorridor) -> None:
        self.sensor, self._corridor = sensor, corridor
        self.kind = cast(type[Ranger], sensor.model)
        self.is_analogue = self.kind.curve.falls
        """Whether its raw value is a converter's level, and not a distance."""

    @property
    def faces_side(self) -> bool:
        """Whether it is sure to measure a side wall, on a robot that faces along the corridor."""
        return abs(abs(self.sensor.angle) - 90) <= self.most_skew

    @abstractmethod
    def length(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        """Predict the mm that flawless walls would read, less the sensor's offset."""

    def prior(self, shape: BeamShape, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
        """Return a guess at its unknowns, and their standard deviations. `period` is the control step's."""
        sensor = self.sensor
        age = USUAL_AGE * sensor.latency + min(sensor.period, period) / 2
        std = SensorUnknowns._make(0.0 for _ in SensorUnknowns._fields)._replace(
            log_scale=0.2,
            offset=7.0,
            aim=math.radians(2.5),
            aside=1.2,
            age=0.005 + sensor.latency / 4,
            lost_counts=_LOST_COUNTS_STD if self.is_analogue else 0.0,
        )
        return SensorUnknowns.stated(sensor, age), std

    def described(self, optics: SensorUnknowns) -> WallSensor:
        """Return the sensor with those of these values that a robot file states for its kind."""
        sensor = updated(self.sensor, scale=math.exp(optics.log_scale), offset=optics.offset)
        if self.kind.senses_heading:
            sensor = updated(sensor, angle=math.degrees(optics.aim))
        return updated(sensor, lost_counts=optics.lost_counts) if self.is_analogue else sensor

    def telling(self, raw: Floats) -> Flags:
        """Tell which raw values are worth fitting. Either end of an analogue scale tells no distance."""
        if not self.is_analogue:
            return ~np.isnan(raw)
        levels = raw[np.isfinite(raw) & (raw > 0)]
        top = max(_SATURATED * levels.max(), _STEADY * np.median(levels)) if len(levels) else 0
        return (raw > 0) & (raw < top)

    def straightened(self, raw: Floats, optics: SensorUnknowns) -> Floats:
        """Bend raw values so that they are linear in distance."""
        if not self.is_analogue:
            return _each(self.kind.curve.straighten, raw)
        return _each(self.kind.curve.straighten, np.maximum(raw + optics.lost_counts, 1))

    def share_per_count(self, straightened: Floats) -> Floats:
        """Find by what share each of these straightened values grows with one more raw count."""
        curve = self.kind.curve
        nudged = _each(curve.straighten, _each(curve.inverse, straightened) + _NUDGE)
        return np.asarray((nudged / straightened - 1) / _NUDGE)

    def cast(self, optics: SensorUnknowns, origin: Places, angle: Floats) -> Hits:
        """Trace its beam from each of these places."""
        return self._corridor.cast(origin, angle, math.exp(optics.log_beam))

    def flaws(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        """Find by what share each reading grows with each of the panels' flaws."""
        flaws = self._corridor.flaws(hits, offset=0)
        flaws[:, BRIGHTNESS] = 0
        return flaws

    def sees(self, hits: Hits, angle: Floats, miss: Floats) -> Flags:
        """Tell where a wall is within its working range. Its readings were too long by `miss` mm."""
        distance, cosine = hits.axis
        in_range = (distance > self.kind.nearest) & (distance < _FARTHEST * self.sensor.reach)
        return in_range & (cosine > _GRAZING)


class SpotRanger(RangerModel):
    """A ranger that measures the distance to a small spot, as a triangulating one does."""

    def length(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        return np.maximum(hits.ranged(math.exp(optics.log_falloff)) - optics.offset, 1)


class ConeRanger(RangerModel):
    """A ranger that averages the distances in a wide cone, the floor's too, as a time-of-flight one does."""

    has_beam_shape = True

    def length(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        falloff = math.exp(optics.log_falloff)
        floor = optics.floor if falloff < _NEAREST_ONLY else None
        return np.maximum(hits.ranged(falloff, floor) - optics.offset, 1)

    def prior(self, shape: BeamShape, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
        guess, std = super().prior(shape, period)
        width = math.radians(shape.width or self.sensor.cone)
        return (
            guess._replace(log_beam=math.log(width), log_falloff=math.log(shape.falloff)),
            _with_floor(std)._replace(log_beam=shape.width_std, log_falloff=shape.falloff_std),
        )

    def described(self, optics: SensorUnknowns) -> WallSensor:
        beam = math.degrees(math.exp(optics.log_beam))
        return updated(super().described(optics), beam=beam, falloff=math.exp(optics.log_falloff))


class LightRanger(RangerModel):
    """A ranger that measures how much light comes back from its cone, as a reflective one does."""

    measures_light = True

    def length(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        return hits.reflected(optics.offset, optics.incidence_power, optics.floor)

    def prior(self, shape: BeamShape, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
        # Published sensors have offsets of -5 to -58 mm, and powers of 1 to 3.5.
        guess, std = super().prior(shape, period)
        width = math.radians(self.sensor.cone)
        return (
            guess._replace(offset=-25.0, log_beam=math.log(width), incidence_power=2.0),
            _with_floor(std)._replace(log_scale=0.4, offset=18.0, log_beam=0.17, incidence_power=0.9),
        )

    def described(self, optics: SensorUnknowns) -> WallSensor:
        beam = math.degrees(math.exp(optics.log_beam))
        return updated(super().described(optics), beam=beam, incidence_power=optics.incidence_power)

    def flaws(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        return self._corridor.flaws(hits, optics.offset)


class EchoRanger(SpotRanger):
    """A ranger that measures along a wall's normal wherever it is aimed, as a sonar does."""

    most_skew = 5.0

    def prior(self, shape: BeamShape, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
        guess, std = super().prior(shape, period)
        return guess, std._replace(log_scale=_SONAR_STD, aim=0.0)

    def cast(self, optics: SensorUnknowns, origin: Places, angle: Floats) -> Hits:
        return self._corridor.ping(origin, angle)

    def sees(self, hits: Hits, angle: Floats, miss: Floats) -> Flags:
        """Tell where it must hear its wall, or may and has. The echoes of posts may drown a far wall."""
        distance, _ = hits.axis
        off_square = np.abs((angle + np.pi / 4) % (np.pi / 2) - np.pi / 4)
        must = (off_square < _SURELY_HEARD) & (distance <= _CLEAR_OF_POSTS * self._corridor.pitch)
        has = (off_square < _HEARD) & (np.abs(miss) < _ECHO_ERROR * distance)
        return np.asarray(super().sees(hits, angle, miss) & (must | has))


_MODELS: dict[str, type[RangerModel]] = {
    "cone": ConeRanger,
    "spot": SpotRanger,
    "light": LightRanger,
    "echo": EchoRanger,
}


def rangers_of(config: RobotConfig, corridor: ClosedCorridor) -> dict[str, RangerModel]:
    """Make a model of each of a robot's rangers, by name."""
    return {
        name: _MODELS[cast(type[Ranger], sensor.model).measures](sensor, corridor)
        for name, sensor in config.sensors.rangers().items()
    }


def _each(function: Callable[[float], float], values: Floats) -> Floats:
    """Apply a function of one number to each of an array's."""
    return np.fromiter(map(function, values.tolist()), float, len(values))


def _with_floor(std: SensorUnknowns) -> SensorUnknowns:
    """Free the unknowns that say how the floor lies in a beam."""
    return std._replace(pitch=PITCH_STD, log_height=0.2, log_shine=0.6)
