"""What the fit solves for, and what is known of it beforehand."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Self

import numpy as np

from hal.calibration.corridor import Floats, Floor
from hal.calibration.tracker import Rolling, WheelMotor, stated_motors
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor, WallSensors

BeamKind = Literal["any", "plain", "thin", "nearest"]
"""What a time-of-flight sensor reports: not yet known, its cone's mean, one ray, or the nearest point."""

# A doubt is the standard deviation of a prior: about 0.6 of the most by which a robot as first built may
# be off. The simulator's rough conditions have those limits.
_WHEEL_STD = Rolling(size=0.04, track=0.045, veer=0.006, gyro=0.0, lag=0.0)
_MOTOR_STD = Rolling(size=0.15, track=0.04, veer=0.22, gyro=0.0, lag=0.12)  # in its place, without encoders
_FRICTION_STD = 0.8  # of the file's
_LEAST_FRICTION = 0.2  # volts that stand in for that, if it is lower
_RIPPLE_STD, _USUAL_PLAY = 0.07, 0.012  # radians of a wheel; the second is half of its backlash
_GYRO_STD = 0.025
_LOST_COUNTS_STD = 15.0
_PITCH_STD = math.radians(3)
_SONAR_STD = 0.05  # of its scale, which only the speed of sound and its timer decide
_START_SHARE, _START_DOUBT_SHARE = 0.3, 0.5  # of the way from the centre to a tail against the rear wall
_START_STD = 8.0, 0.08  # y and heading
PANEL_STD = 0.7, 0.7, 0.025  # posts within 1.5 mm of the grid, and brightness within 8%

# How far the pose may stray in one stretch of the path. Wheels slip by 2% a step; the rest is by simulation.
_SLIP, _COARSE_SLIP, _MODEL_SLIP = 0.5, 0.4, 3.0  # mm; the second is for each mm between two counts
_TURN_SLIP, _GYRO_SLIP = 0.007, 0.004  # radians

_USUAL_AGE = 0.75  # of a sensor's `latency`: a sample's true age is between half of it and all
_USUAL_HEIGHT, _USUAL_SHINE = 25.0, 0.15  # mm above the floor, and that floor's share of a wall's light
_LEAST_FALLOFF = 0.01  # so that it has a logarithm


class _BeamPrior(NamedTuple):
    """What a kind of beam is like. The doubts are of logarithms, so 0.15 is 15%."""

    width: float | None
    """In degrees; None for the sensor's `cone`."""
    width_std: float
    falloff: float
    falloff_std: float


# These are judgements. A steep falloff leaves only the nearest ray in the mean.
_BEAM_PRIORS: dict[BeamKind, _BeamPrior] = {
    "any": _BeamPrior(width=None, width_std=0.6, falloff=3.0, falloff_std=1.2),
    "plain": _BeamPrior(width=None, width_std=0.15, falloff=3.0, falloff_std=0.15),
    "thin": _BeamPrior(width=1.0, width_std=0.0, falloff=3.0, falloff_std=0.0),
    "nearest": _BeamPrior(width=None, width_std=0.25, falloff=30.0, falloff_std=0.0),
}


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

    def applied_to(self, sensor: WallSensor, noise: float) -> WallSensor:
        """Return the sensor with these values, each kept within its range in the robot file."""
        sensor = replace(
            sensor,
            scale=within(math.exp(self.log_scale), 1e-3, 1e7),
            offset=within(self.offset, -100, 100),
            noise=within(noise, 0.1, 30) if math.isfinite(noise) else sensor.noise,
        )
        if sensor.kind == "sonar":
            return sensor
        sensor = replace(sensor, angle=within(math.degrees(self.aim), -180, 180))
        if sensor.response != "linear":
            sensor = replace(sensor, lost_counts=within(self.lost_counts, -300, 300))
        if sensor.response == "inverse":
            return sensor
        sensor = replace(sensor, beam=within(math.degrees(math.exp(self.log_beam)), 0.5, 60))
        if sensor.response == "reflective":
            return replace(sensor, incidence_power=within(self.incidence_power, 0, 5))
        return replace(sensor, falloff=within(math.exp(self.log_falloff), 0, 40))


class Unknowns(NamedTuple):
    """The parameters of the fit, in blocks. The same shape holds their doubts."""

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
        """Return zeros of the same shape. As doubts, they hold every unknown at its guess."""
        return Unknowns(*(np.zeros_like(part) for part in self))

    def extended(self, stretches: int, slip: tuple[float, ...] = (0, 0, 0)) -> "Unknowns":
        """Add rows of `slip`, for a path that has grown to so many stretches."""
        new_rows = [slip] * (stretches - len(self.slips))
        return self._replace(slips=np.vstack([self.slips, *new_rows]))

    def with_floor_in_view(self) -> "Unknowns":
        """Point every sensor down. A fit that has lost sight of the floor has no slope to lead it back."""
        rows = [SensorUnknowns(*row)._replace(pitch=_PITCH_STD) for row in self.optics]
        return self._replace(optics=np.array(rows))

    def applied_to(self, config: RobotConfig, noises: list[float]) -> RobotConfig:
        """Return the robot with these wheels, gyro and rangers, each value within its range in the file."""
        rolling = Rolling(*self.rolling.tolist())
        wheels = replace(config.wheels, track=within(config.wheels.track * rolling.track, 10, 500))
        if config.encoders != "none":
            wheels = replace(wheels, diameter=within(wheels.diameter * rolling.size, 5, 200))
        gyro = config.gyro and replace(config.gyro, scale=within(config.gyro.scale * rolling.gyro, 0.7, 1.3))
        rows = zip(config.sensors.rangers().items(), self.optics.tolist(), noises, strict=True)
        rangers = {
            name: SensorUnknowns(*row).applied_to(sensor, noise) for (name, sensor), row, noise in rows
        }
        sensors = WallSensors({**config.sensors.named(), **rangers})
        return replace(config, wheels=wheels, gyro=gyro, sensors=sensors)


class Prior(NamedTuple):
    """A Gaussian prior: the mean and the standard deviation of each unknown."""

    guess: Unknowns
    std: Unknowns
    """An unknown with no doubt is not fitted."""


def prior_for(
    config: RobotConfig, panels: int, kinds: list[BeamKind], motors: Sequence[WheelMotor] = ()
) -> Prior:
    """Make the prior for a robot that has just been set down, given a kind of beam for each ranger.

    Without encoders it takes the friction of these `motors`, if they are given.
    """
    rolling, rolling_std = _rolling(config, motors)
    to_rear_wall = config.maze.room - config.body.rear
    guesses, stds = [], []
    for sensor, kind in zip(config.sensors.rangers().values(), kinds, strict=True):
        guess, std = _optics(sensor, kind, config.driving.period)
        guesses.append(guess)
        stds.append(std)
    return Prior(
        guess=Unknowns(
            rolling=np.array(rolling),
            optics=np.array(guesses),
            panels=np.zeros((len(PANEL_STD), panels)),
            slips=np.array([(-_START_SHARE * to_rear_wall, 0.0, 0.0)]),
        ),
        std=Unknowns(
            rolling=np.array(rolling_std),
            optics=np.array(stds),
            panels=np.outer(PANEL_STD, np.ones(panels)),
            slips=np.array([(_START_DOUBT_SHARE * to_rear_wall, *_START_STD)]),
        ),
    )


def slip_std(config: RobotConfig) -> tuple[float, float, float]:
    """Return the doubt of the jump in x, y and heading after each stretch of the path."""
    slip, turn = _SLIP, _TURN_SLIP
    if config.encoders == "none" or config.has_coarse_encoders:
        slip = (
            _MODEL_SLIP if config.encoders == "none" else max(_COARSE_SLIP * config.wheels.mm_per_count, slip)
        )
        turn = max(slip / config.wheels.track, turn)
    return slip, slip, _GYRO_SLIP if config.gyro else turn


def _rolling(config: RobotConfig, motors: Sequence[WheelMotor]) -> tuple[Rolling, Rolling]:
    """Return a guess at the dead reckoning's unknowns, and their doubts."""
    ripple, play = (radians * config.wheels.diameter / 2 for radians in (_RIPPLE_STD, _USUAL_PLAY))
    guess = Rolling(left_play=play, right_play=play)
    std = _WHEEL_STD._replace(left_play=play, right_play=play)
    std = std._replace(left_sine=ripple, right_sine=ripple, left_cosine=ripple, right_cosine=ripple)
    if config.encoders == "none":
        left, right = motors or stated_motors(config)
        guess = Rolling(left_friction=left.friction, right_friction=right.friction)
        volts = _FRICTION_STD * max(config.motors.friction, _LEAST_FRICTION)
        std = _MOTOR_STD._replace(left_friction=volts, right_friction=volts)
    return guess, std._replace(gyro=_GYRO_STD if config.gyro else 0.0)


def _optics(sensor: WallSensor, kind: BeamKind, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
    """Return a guess at a sensor's unknowns, and their doubts. `period` is the control step's seconds."""
    guess = SensorUnknowns.stated(sensor, age=_USUAL_AGE * sensor.latency + min(sensor.period, period) / 2)
    std = SensorUnknowns(
        log_scale=0.2,
        offset=7.0,
        aim=math.radians(2.5),
        aside=1.2,
        age=0.005 + sensor.latency / 4,
        log_beam=0.0,
        log_falloff=0.0,
        incidence_power=0.0,
        lost_counts=0.0 if sensor.response == "linear" else _LOST_COUNTS_STD,
        log_height=0.0,
        log_shine=0.0,
    )
    if sensor.kind == "sonar":  # it ranges along a wall's normal, wherever it is aimed
        return guess, std._replace(log_scale=_SONAR_STD, aim=0.0)
    if sensor.response == "inverse":  # its thin beam meets no floor within reach
        return guess, std
    std = std._replace(pitch=_PITCH_STD, log_height=0.2, log_shine=0.6)
    if sensor.response == "reflective":  # published sensors have offsets of -5 to -58, powers of 1 to 3.5
        return (
            guess._replace(offset=-25.0, log_beam=math.log(math.radians(sensor.cone)), incidence_power=2.0),
            std._replace(log_scale=0.4, offset=18.0, log_beam=0.17, incidence_power=0.9),
        )
    beam = _BEAM_PRIORS[kind]
    width = sensor.cone if beam.width is None else beam.width
    return (
        guess._replace(log_beam=math.log(math.radians(width)), log_falloff=math.log(beam.falloff)),
        std._replace(log_beam=beam.width_std, log_falloff=beam.falloff_std),
    )


def within(value: float, low: float, high: float) -> float:
    """Clamp a value to a range, as a plain float."""
    return float(min(max(value, low), high))
