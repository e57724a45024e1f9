"""What the fit solves for, and what is known of it beforehand."""

import math
from dataclasses import replace
from typing import Literal, NamedTuple, Self

import numpy as np

from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor, WallSensors
from hal.setup.corridor import Floats
from hal.setup.moves import Rolling

BeamKind = Literal["any", "plain", "thin", "nearest"]
"""What a time-of-flight sensor reports: not yet known, its cone's mean, one ray, or the nearest point."""

# A doubt is the standard deviation of a prior: about 0.6 of the most by which a robot as first built may
# be off. The simulator's rough conditions have those limits.
ROLLING_DOUBT = Rolling(size=0.04, turn=0.06, veer=0.006)
SLIP_DOUBT = 0.5, 0.5, 0.007  # mm, mm and radians in one stretch, for wheels that slip by 2% a step
START = -15.0, 0.0, 0.0  # x, y and heading: between the centre and the rear wall
START_DOUBT = 25.0, 8.0, 0.08
PANEL_DOUBT = 0.7, 0.7, 0.025  # posts within 1.5 mm of the grid, and brightness within 8%

_USUAL_AGE = 0.75  # of a sensor's `latency`: a sample's true age is between half of it and all
_LEAST_FALLOFF = 0.01  # so that it has a logarithm


class _BeamPrior(NamedTuple):
    """What a kind of beam is like. The doubts are of logarithms, so 0.15 is 15%."""

    width: float | None
    """In degrees; None for the sensor's `cone`."""
    width_doubt: float
    falloff: float
    falloff_doubt: float


# These are judgements. A steep falloff leaves only the nearest ray in the mean.
_BEAM_PRIORS: dict[BeamKind, _BeamPrior] = {
    "any": _BeamPrior(width=None, width_doubt=0.6, falloff=3.0, falloff_doubt=1.2),
    "plain": _BeamPrior(width=None, width_doubt=0.15, falloff=3.0, falloff_doubt=0.15),
    "thin": _BeamPrior(width=1.0, width_doubt=0.0, falloff=3.0, falloff_doubt=0.0),
    "nearest": _BeamPrior(width=None, width_doubt=0.25, falloff=30.0, falloff_doubt=0.0),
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
        )

    def applied_to(self, sensor: WallSensor, noise: float) -> WallSensor:
        """Return the sensor with these values, each kept within its range in the robot file."""
        sensor = replace(
            sensor,
            scale=within(math.exp(self.log_scale), 1e-3, 1e7),
            offset=within(self.offset, -100, 100),
            angle=within(math.degrees(self.aim), -90, 90),
            noise=within(noise, 0.1, 30),
        )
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
    """A row for each sensor, as `SensorUnknowns`."""
    panels: Floats
    """A row for each kind of flaw in `Corridor.flaws`."""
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

    def applied_to(self, config: RobotConfig, noises: list[float]) -> RobotConfig:
        """Return the robot with these wheels and sensors, each value kept within its range in the file."""
        size, turn, _ = self.rolling.tolist()
        diameter = config.wheels.diameter * size
        track = config.wheels.track * size / turn
        wheels = replace(config.wheels, diameter=within(diameter, 5, 200), track=within(track, 10, 500))
        rows = zip(config.sensors.named().items(), self.optics.tolist(), noises, strict=True)
        sensors = {
            name: SensorUnknowns(*row).applied_to(sensor, noise) for (name, sensor), row, noise in rows
        }
        return replace(config, wheels=wheels, sensors=WallSensors(sensors))


class Prior(NamedTuple):
    """A Gaussian prior: the mean and the standard deviation of each unknown."""

    guess: Unknowns
    doubt: Unknowns
    """An unknown with no doubt is not fitted."""


def prior_for(config: RobotConfig, panels: int, kinds: list[BeamKind]) -> Prior:
    """Make the prior for a robot that has just been set down, given a kind of beam for each sensor."""
    guesses, doubts = [], []
    for sensor, kind in zip(config.sensors.named().values(), kinds, strict=True):
        guess, doubt = _optics(sensor, kind, config.driving.period)
        guesses.append(guess)
        doubts.append(doubt)
    return Prior(
        guess=Unknowns(
            rolling=np.array(Rolling()),
            optics=np.array(guesses),
            panels=np.zeros((len(PANEL_DOUBT), panels)),
            slips=np.array([START]),
        ),
        doubt=Unknowns(
            rolling=np.array(ROLLING_DOUBT),
            optics=np.array(doubts),
            panels=np.outer(PANEL_DOUBT, np.ones(panels)),
            slips=np.array([START_DOUBT]),
        ),
    )


def _optics(sensor: WallSensor, kind: BeamKind, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
    """Return a guess at a sensor's unknowns, and their doubts. `period` is the control step's seconds."""
    guess = SensorUnknowns.stated(sensor, age=_USUAL_AGE * sensor.latency + min(sensor.period, period) / 2)
    doubt = SensorUnknowns(
        log_scale=0.2,
        offset=7.0,
        aim=math.radians(2.5),
        aside=1.2,
        age=0.005 + sensor.latency / 4,
        log_beam=0.0,
        log_falloff=0.0,
        incidence_power=0.0,
    )
    if sensor.response == "reflective":  # published sensors have offsets of -5 to -58, powers of 1 to 3.5
        return (
            guess._replace(offset=-25.0, log_beam=math.log(math.radians(sensor.cone)), incidence_power=2.0),
            doubt._replace(log_scale=0.4, offset=18.0, log_beam=0.17, incidence_power=0.9),
        )
    if sensor.response == "inverse":
        return guess, doubt
    beam = _BEAM_PRIORS[kind]
    width = sensor.cone if beam.width is None else beam.width
    return (
        guess._replace(log_beam=math.log(math.radians(width)), log_falloff=math.log(beam.falloff)),
        doubt._replace(log_beam=beam.width_doubt, log_falloff=beam.falloff_doubt),
    )


def within(value: float, low: float, high: float) -> float:
    """Clamp a value to a range, as a plain float."""
    return float(min(max(value, low), high))
