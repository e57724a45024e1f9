"""How each kind of ranger is calibrated: what it should read, what is fitted, and what is written down.

`rangers_of` picks a class by what the sensor's kind `measures`, so a new kind needs no change here.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple, cast

import numpy as np

from hal.calibration.unknowns import NEAREST_ONLY, PITCH_STD, USUAL_FALLOFF, SensorUnknowns, updated
from hal.calibration.walls import Flags, Floats, Hits
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.estimation.ranging.ranger import USUAL_AGE, Ranger

# These are judgements, with the reason beside each that has one.
_LOST_COUNTS_STD = 15.0
_RAYS = 7  # in a beam: odd, so that one lies on the axis
_FAN = (np.arange(_RAYS) + 0.5) / _RAYS - 0.5  # each ray's angle from the axis, in beam widths
_TO_THE_EDGES = _RAYS / (_RAYS - 1)  # the width of a fan whose outer rays lie on the edges of the cone
_LEVELS = np.geomspace(0.5, 2**16, 4000)  # at which an analogue sensor's curve is tabulated
_FARTHEST = 1.3  # times a sensor's reach; far walls tell its angle from its place
_GRAZING = math.cos(math.radians(65))  # of the angle of incidence beyond which a reading is not used
_SATURATED = 0.98  # of the largest raw value
_ABOVE_THE_BAND = 4.0  # counts
_STEADY = 1.2  # of the usual raw value; a sensor that stays below has only seen one distance
_STEEP = 30.0  # the `falloff` that is written for a sensor that reports its nearest wall
_NARROW, _NEAR = 0.62, 0.5  # a fitted width in cones, and a fitted `nearest`; found in simulation
_THIN = 3.0  # degrees up to which a beam is as good as one ray
_SONAR_STD = 0.05  # of its scale, which only the speed of sound and its timer decide
_HEARD = math.radians(20)  # off square, up to which a wall echoes


class BeamShape(NamedTuple):
    """A prior for how a sensor averages its cone. The standard deviations are of logarithms: 0.15 is 15%."""

    width: float
    """As a multiple of the sensor's `cone`."""
    width_std: float
    falloff_std: float = 0.0
    nearest: float = 0.0
    """As in `SensorUnknowns`."""
    nearest_std: float = 0.0


ANY_SHAPE = BeamShape(width=1.0, width_std=0.6, falloff_std=0.15, nearest=0.4, nearest_std=0.5)
SHAPES = (
    BeamShape(width=1.0, width_std=0.15, falloff_std=0.15),  # the mean of its cone
    BeamShape(width=0.05, width_std=0.0),  # one ray
    BeamShape(width=_TO_THE_EDGES, width_std=0.18, nearest=1.0),  # the nearest ray
)


class RangerModel(ABC):
    """One ranger among walls. A kind says what they make it read, and which unknowns it has."""

    measures_light = False
    """Whether a dim wall reads as a far one."""
    has_beam_shape = False
    """Whether it may report in each of the `SHAPES`."""
    margin = math.radians(3)
    """The radians beside its beam within which an edge may reach it."""

    def __init__(self, sensor: WallSensor) -> None:
        self.sensor = sensor
        self.kind = cast(type[Ranger], sensor.model)
        self.is_analogue = self.kind.curve.falls
        """Whether its raw value is a converter's level, and not a distance."""
        self._straight = np.array([self.kind.curve.straighten(level) for level in _LEVELS.tolist()])

    @property
    def stated_shape(self) -> BeamShape:
        """The one of the `SHAPES` that is most like its file's."""
        mean, ray, nearest = SHAPES
        if self.sensor.falloff >= NEAREST_ONLY:
            return nearest
        return ray if (self.sensor.beam or self.sensor.cone) <= _THIN else mean

    def shape_of(self, optics: SensorUnknowns) -> BeamShape:
        """Tell which of the `SHAPES` a fit with a beam of any shape points to. A measured one stands."""
        mean, ray, nearest = SHAPES
        width = math.degrees(math.exp(optics.log_beam)) / self.sensor.cone
        if self.stated_shape != mean:
            return self.stated_shape
        return ray if width < _NARROW else nearest if optics.nearest > _NEAR else mean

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

    def faintest(self, raw: Floats) -> float:
        """Find the longest reading that is surely above the dead band which these raw values show, if any."""
        if not (self.is_analogue and (raw == 0).any() and (raw > 0).any()):
            return math.inf
        return self.sensor.distance(float(raw[raw > 0].min()) + _ABOVE_THE_BAND)

    def readings(self, raw: Floats) -> Floats:
        """Turn raw values into mm, as the robot file does."""
        return np.array([self.sensor.distance(each) for each in raw.tolist()])

    def reading(self, optics: SensorUnknowns, length: Floats) -> Floats:
        """Predict the mm that the robot file makes of the raw value, where the sensor meets this `length`."""
        sensor, straight = self.sensor, length / math.exp(optics.log_scale)
        if self.is_analogue:
            level = np.interp(-straight, -self._straight, _LEVELS) - optics.lost_counts + sensor.lost_counts
            straight = np.interp(level, _LEVELS, self._straight)
        return sensor.scale * straight + sensor.offset

    def length_at(self, optics: SensorUnknowns, reading: Floats) -> Floats:
        """Find the length that gives each of these readings. This undoes `reading`."""
        sensor = self.sensor
        straight = (reading - sensor.offset) / sensor.scale
        if self.is_analogue:
            level = np.interp(-straight, -self._straight, _LEVELS) - sensor.lost_counts + optics.lost_counts
            straight = np.interp(level, _LEVELS, self._straight)
        return straight * math.exp(optics.log_scale)

    def fan(self, optics: SensorUnknowns) -> Floats:
        """List the radians by which each of its rays lies left of its axis."""
        return math.exp(optics.log_beam) * _FAN

    def axis(self, aim: Floats) -> Floats:
        """Find the direction along which it measures, when it is aimed at these angles."""
        return aim

    def sees(self, hits: Hits, aim: Floats) -> Flags:
        """Tell where a wall is within its working range."""
        distance, cosine = hits.axis
        in_range = (distance > self.kind.nearest) & (distance < _FARTHEST * self.sensor.reach)
        return in_range & (cosine > _GRAZING)


class SpotRanger(RangerModel):
    """A ranger that measures the distance to a small spot, as a triangulating one does."""

    def length(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        distance, _ = hits.axis
        return np.maximum(distance - optics.offset, 1)

    def fan(self, optics: SensorUnknowns) -> Floats:
        return np.zeros(1)


class ConeRanger(RangerModel):
    """A ranger that averages the distances in a wide cone, the floor's too, as a time-of-flight one does."""

    has_beam_shape = True

    def length(self, optics: SensorUnknowns, hits: Hits) -> Floats:
        mean = hits.ranged(math.exp(optics.log_falloff), optics.floor)
        nearest = np.minimum(hits.distance.min(axis=1), mean)  # the floor may outshine a far wall
        return np.asarray(np.maximum(mean + optics.nearest * (nearest - mean) - optics.offset, 1))

    def prior(self, shape: BeamShape, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
        guess, std = super().prior(shape, period)
        width = math.radians(shape.width * self.sensor.cone)
        return (
            guess._replace(
                log_beam=math.log(width), log_falloff=math.log(USUAL_FALLOFF), nearest=shape.nearest
            ),
            _with_floor(std)._replace(
                log_beam=shape.width_std, log_falloff=shape.falloff_std, nearest=shape.nearest_std
            ),
        )

    def described(self, optics: SensorUnknowns) -> WallSensor:
        beam = math.degrees(math.exp(optics.log_beam))
        falloff = _STEEP if optics.nearest > _NEAR else math.exp(optics.log_falloff)
        return updated(super().described(optics), beam=beam, falloff=falloff)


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


class EchoRanger(SpotRanger):
    """A ranger that measures along a wall's normal wherever it is aimed, as a sonar does."""

    margin = math.radians(12)

    def prior(self, shape: BeamShape, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
        guess, std = super().prior(shape, period)
        return guess, std._replace(log_scale=_SONAR_STD, aim=0.0)

    def axis(self, aim: Floats) -> Floats:
        return np.asarray(np.rint(aim / (np.pi / 2)) * np.pi / 2)

    def sees(self, hits: Hits, aim: Floats) -> Flags:
        return np.asarray(super().sees(hits, aim) & (np.abs(aim - self.axis(aim)) < _HEARD))


_MODELS: dict[str, type[RangerModel]] = {
    "cone": ConeRanger,
    "spot": SpotRanger,
    "light": LightRanger,
    "echo": EchoRanger,
}


def rangers_of(config: RobotConfig) -> dict[str, RangerModel]:
    """Make a model of each of a robot's rangers, by name."""
    return {
        name: _MODELS[cast(type[Ranger], sensor.model).measures](sensor)
        for name, sensor in config.sensors.rangers().items()
    }


def _with_floor(std: SensorUnknowns) -> SensorUnknowns:
    """Free the unknowns that say how the floor lies in a beam."""
    return std._replace(pitch=PITCH_STD, log_height=0.2, log_shine=0.6)
