"""The values that a calibration solves for, and the ranges that a robot file allows them."""

import math
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, NamedTuple, Self, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

from hal.calibration.corridor import Floats, Floor
from hal.config.sections import GyroSection, Motors, RobotConfig, Wheels
from hal.config.sensors import WallSensor
from hal.model.numbers import Range, clamp

Section = TypeVar("Section", Wheels, Motors, GyroSection, WallSensor)

PITCH_STD = math.radians(3)
"""The standard deviation of how far a sensor points down."""
_USUAL_HEIGHT, _USUAL_SHINE = 25.0, 0.15  # mm above the floor, and that floor's share of a wall's light
_LEAST_FALLOFF = 0.01  # so that it has a logarithm


class Rolling(NamedTuple):
    """What turns the file's dead reckoning into the true one."""

    size: float = 1.0
    """The factor on the wheels' size; or without encoders, on the motors' gains."""
    track: float = 1.0
    veer: float = 0.0
    """By what share the right wheel's factor is larger than the left's."""
    gyro: float = 1.0
    left_friction: float = 0.0
    right_friction: float = 0.0
    lag: float = 1.0
    """Only without encoders: each motor's friction in volts, and the factor on their time constant."""
    left_sine: float = 0.0
    right_sine: float = 0.0
    left_cosine: float = 0.0
    right_cosine: float = 0.0
    left_play: float = 0.0
    right_play: float = 0.0
    """The mm by which an encoder is ahead of its wheel: by its ripple, and by half of the gears' backlash."""

    def evened(self, counted: Floats, shifts: Floats) -> Floats:
        """Take ripple and backlash out of the wheels' mm, given `Step.shifts`: of one step, or of many."""
        factors = np.array(self[-6:]).reshape(3, 2)
        return np.asarray(counted - (shifts * factors).sum(axis=-2))

    @property
    def sizes(self) -> tuple[float, float]:
        """The left wheel's factor and the right one's."""
        return self.size * (1 - self.veer / 2), self.size * (1 + self.veer / 2)


class WheelMotor(NamedTuple):
    """One motor's constants, as in `[motors]`. But there the two share their time constant."""

    gain: float
    time_constant: float
    friction: float
    breakaway: float = 0.0
    """The volts that it takes to start, if that is more than `friction`. No robot file states them."""
    kick: float = 0.0
    """The volts that are known to start it within one step."""

    def as_listed(self, section: Motors) -> tuple[float, Motors]:
        """Return this motor as `Motors.each` lists one: its gain, and a section with its other constants."""
        own = replace(section, time_constant=self.time_constant, friction=self.friction, friction_gap=None)
        return self.gain, own


def stated_motors(config: RobotConfig) -> list[WheelMotor]:
    """List the left and the right motor as the robot file states them."""
    return [WheelMotor(gain, each.time_constant, each.friction) for gain, each in config.motors.each()]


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
    pitch: float = 0.0
    """How far it points down."""
    log_height: float = math.log(_USUAL_HEIGHT)
    log_shine: float = math.log(_USUAL_SHINE)
    """Of the floor's light, as a share of that from a square wall as far away."""

    @classmethod
    def stated(cls, sensor: WallSensor, age: float) -> Self:
        """Take the values that a robot file states, with samples that are `age` seconds old."""
        return cls(
            log_scale=math.log(sensor.scale),
            offset=sensor.offset,
            aim=math.radians(sensor.angle),
            aside=0.0,
            age=age,
            log_beam=math.log(sensor.beam_width),
            log_falloff=math.log(max(sensor.falloff, _LEAST_FALLOFF)),
            incidence_power=sensor.incidence_power,
            lost_counts=sensor.lost_counts,
        )

    def restated(self, sensor: WallSensor) -> "SensorUnknowns":
        """Take the values that a robot file states, and keep those that none can."""
        stated = self.stated(sensor, self.age)
        return stated._replace(pitch=self.pitch, log_height=self.log_height, log_shine=self.log_shine)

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
    panels: Floats
    """A row for each kind of flaw in `ClosedCorridor.flaws`."""
    slips: Floats
    """The pose at the start; then by how much x, y and heading jump after each stretch of the path."""

    def flat(self) -> Floats:
        """Join the blocks into one vector."""
        return np.concatenate([part.ravel() for part in self])

    def plus(self, change: Floats) -> "Unknowns":
        """Add a vector that is laid out as `flat`."""
        pieces = np.split(change, np.cumsum([part.size for part in self])[:-1])
        return Unknowns(*(part + each.reshape(part.shape) for part, each in zip(self, pieces, strict=True)))

    def zeroed(self) -> "Unknowns":
        """Return zeros of the same shape. As standard deviations, they hold every unknown at its guess."""
        return Unknowns(*(np.zeros_like(part) for part in self))

    def extended(self, stretches: int, slip: tuple[float, ...] = (0, 0, 0)) -> "Unknowns":
        """Add rows of `slip`, for a path that has grown to so many stretches."""
        new_rows = [slip] * (stretches - len(self.slips))
        return self._replace(slips=np.vstack([self.slips, *new_rows]))

    def with_floor_in_view(self) -> "Unknowns":
        """Point every sensor down. A fit that has lost sight of the floor has no slope to lead it back."""
        rows = [SensorUnknowns(*row)._replace(pitch=PITCH_STD) for row in self.optics]
        return self._replace(optics=np.array(rows))


class Prior(NamedTuple):
    """A Gaussian prior: the mean and the standard deviation of each unknown."""

    guess: Unknowns
    std: Unknowns
    """Where it is 0, the unknown is not fitted."""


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
