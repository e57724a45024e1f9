"""The values that a calibration solves for, and the ranges that a robot file allows them."""

import math
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, NamedTuple, Self, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

from hal.calibration.walls import Floats, Floor
from hal.config.sections import GyroSection, Motors, Wheels
from hal.config.sensors import WallSensor
from hal.model.numbers import Range, clamp

Section = TypeVar("Section", Wheels, Motors, GyroSection, WallSensor)

PITCH_STD = math.radians(3)
"""The standard deviation of how far a sensor points down."""
USUAL_FALLOFF, NEAREST_ONLY = WallSensor.falloff, 8.0
"""A robot file's `falloff` by default, and that from which it stands for reporting the nearest wall."""
_USUAL_HEIGHT, _USUAL_SHINE = 25.0, 0.15  # mm above the floor, and that floor's share of a wall's light
_LEAST_FALLOFF = 0.01  # so that it has a logarithm


class Rolling(NamedTuple):
    """What turns the robot file's dead reckoning into the true one."""

    size: float = 1.0
    """The factor on the wheels' size; or without encoders, on the motors' gains."""
    track: float = 1.0
    veer: float = 0.0
    """By what share the right wheel's factor is larger than the left's."""
    gyro: float = 1.0
    lag: float = 1.0
    left_friction: float = 0.0
    right_friction: float = 0.0
    """Only without encoders: the factor on the motors' time constant, and each one's further volts."""
    side_slip: float = 0.0
    """The radians by which the body runs wide of its heading, for each m/s² of cornering."""
    left_sine: float = 0.0
    right_sine: float = 0.0
    left_cosine: float = 0.0
    right_cosine: float = 0.0
    left_play: float = 0.0
    right_play: float = 0.0
    """The mm by which an encoder is ahead of its wheel: by its ripple, and by half of the gears' backlash."""

    @property
    def sizes(self) -> tuple[float, float]:
        """The left wheel's factor and the right one's."""
        return self.size * (1 - self.veer / 2), self.size * (1 + self.veer / 2)


class SensorUnknowns(NamedTuple):
    """One sensor's unknowns, in mm, radians and seconds. What must stay positive is a logarithm."""

    log_scale: float
    offset: float
    aim: float
    aside: float
    """How far left of its stated place it sits. An error along the beam is part of the offset."""
    age: float
    log_beam: float
    log_falloff: float
    incidence_power: float
    lost_counts: float
    nearest: float
    """0 if it reports the mean distance in its cone, and 1 if it reports the nearest wall."""
    pitch: float = 0.0
    """How far it points down."""
    log_height: float = math.log(_USUAL_HEIGHT)
    log_shine: float = math.log(_USUAL_SHINE)
    """Of the floor's light, as a share of that from a square wall as far away."""

    @classmethod
    def stated(cls, sensor: WallSensor, age: float) -> Self:
        """Take the values that a robot file states, with samples that are `age` seconds old."""
        is_nearest = sensor.falloff >= NEAREST_ONLY
        return cls(
            log_scale=math.log(sensor.scale),
            offset=sensor.offset,
            aim=math.radians(sensor.angle),
            aside=0.0,
            age=age,
            log_beam=math.log(sensor.beam_width),
            log_falloff=math.log(USUAL_FALLOFF if is_nearest else max(sensor.falloff, _LEAST_FALLOFF)),
            incidence_power=sensor.incidence_power,
            lost_counts=sensor.lost_counts,
            nearest=float(is_nearest),
        )

    @property
    def floor(self) -> Floor:
        """How the floor lies in its beam."""
        return Floor(math.exp(self.log_beam), self.pitch, math.exp(self.log_height), math.exp(self.log_shine))


class Unknowns(NamedTuple):
    """The parameters of the fit, in blocks. The same shape holds their standard deviations."""

    rolling: Floats
    """The odometry's factors, as `Rolling`."""
    optics: Floats
    """A row for each ranger, as `SensorUnknowns`."""
    darkness: Floats
    """The share by which the whole maze reads too far to reflective sensors."""
    flaws: Floats
    """A row for each kind of flaw in `Walls.flaws`."""
    poses: Floats
    """The path: x, y and the heading, at the end of each short stretch."""

    def flat(self) -> Floats:
        """Join the blocks into one vector."""
        return np.concatenate([part.ravel() for part in self])

    def plus(self, change: Floats) -> "Unknowns":
        """Add a vector that is laid out as `flat`."""
        pieces = np.split(change, np.cumsum([part.size for part in self])[:-1])
        return Unknowns(*(part + each.reshape(part.shape) for part, each in zip(self, pieces, strict=True)))


@cache
def allowed(section: type, key: str) -> Range:
    """Look up the values that a robot file may give a key of a section."""
    hint = get_type_hints(section, include_extras=True)[key]
    if get_origin(hint) is not Annotated:  # the key is optional
        hint, _ = get_args(hint)
    _, limits = get_args(hint)
    return cast(Range, limits)


def within(section: type, key: str, value: float) -> float:
    """Clamp a value to what a robot file may give that key, as a plain float."""
    limits = allowed(section, key)
    return float(clamp(value, limits.low, limits.high))


def updated(section: Section, **values: float) -> Section:
    """Return a section of the robot file with these values, each clamped to its range."""
    changes: dict[str, Any] = {key: within(type(section), key, value) for key, value in values.items()}
    return replace(section, **changes)
