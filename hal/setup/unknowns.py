"""What the fit solves for, and what is known of it beforehand."""

import math
from dataclasses import replace
from typing import Literal, NamedTuple, Self

import numpy as np

from hal.config.sections import RobotConfig, WallSensor, WallSensors
from hal.setup.corridor import Floats
from hal.setup.moves import Rolling

BeamKind = Literal["any", "plain", "thin", "nearest"]
"""What a time-of-flight sensor reports: not yet known, its cone's mean, one ray, or the nearest point."""

# Doubts are standard deviations: about 0.6 of the most by which a robot as first built may be off.
ROLLING_DOUBT = Rolling(size=0.04, turn=0.06, veer=0.006)
SLIP_DOUBT = 0.5, 0.5, 0.007  # mm, mm and radians in one stretch, for wheels that slip by 2% a step
START, START_DOUBT = (-15.0, 0.0, 0.0), (25.0, 8.0, 0.08)  # between the centre and the rear wall
PANEL_DOUBT = 0.7, 0.7, 0.025  # posts within 1.5 mm of the grid, and brightness within 8%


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
        return cls(
            math.log(sensor.scale),
            sensor.offset,
            math.radians(sensor.angle),
            0.0,
            age,
            math.log(sensor.beam_width),
            math.log(max(sensor.falloff, 0.01)),
            sensor.incidence_power,
        )

    def applied_to(self, sensor: WallSensor, noise: float) -> WallSensor:
        """The sensor with these values, each within the robot file's range."""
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
    rolling: Floats
    """As `Rolling`."""
    optics: Floats
    """A row for each sensor, as `SensorUnknowns`."""
    panels: Floats
    """A row for each kind of flaw in `Corridor.flaws`."""
    slips: Floats
    """The pose at the start; then by how much x, y and heading jump after each stretch of the path."""

    def flat(self) -> Floats:
        return np.concatenate([part.ravel() for part in self])

    def plus(self, change: Floats) -> "Unknowns":
        pieces = np.split(change, np.cumsum([part.size for part in self])[:-1])
        return Unknowns(*(part + each.reshape(part.shape) for part, each in zip(self, pieces, strict=True)))

    def extended(self, stretches: int, slip: tuple[float, ...] = (0, 0, 0)) -> "Unknowns":
        """For a path that has grown to so many stretches."""
        return self._replace(slips=np.vstack([self.slips, *[slip] * (stretches - len(self.slips))]))

    def applied_to(self, config: RobotConfig, noises: list[float]) -> RobotConfig:
        """The robot with these wheels and sensors."""
        size, turn, _ = self.rolling.tolist()
        diameter, track = config.wheels.diameter * size, config.wheels.track * size / turn
        wheels = replace(config.wheels, diameter=within(diameter, 5, 200), track=within(track, 10, 500))
        rows = zip(config.sensors.named().items(), self.optics.tolist(), noises, strict=True)
        sensors = {
            name: SensorUnknowns(*row).applied_to(sensor, noise) for (name, sensor), row, noise in rows
        }
        return replace(config, wheels=wheels, sensors=WallSensors(**sensors))


class Prior(NamedTuple):
    guess: Unknowns
    doubt: Unknowns
    """An unknown with no doubt is not fitted."""


def prior_for(config: RobotConfig, panels: int, kinds: list[BeamKind]) -> Prior:
    """What may be assumed of a robot that has just been set down, given a kind of beam for each sensor."""
    sensors = zip(config.sensors.named().values(), kinds, strict=True)
    guesses, doubts = zip(*(_optics(s, kind, config.driving.period) for s, kind in sensors), strict=True)
    return Prior(
        Unknowns(np.array(Rolling()), np.array(guesses), np.zeros((3, panels)), np.array([START])),
        Unknowns(
            np.array(ROLLING_DOUBT),
            np.array(doubts),
            np.outer(PANEL_DOUBT, np.ones(panels)),
            np.array([START_DOUBT]),
        ),
    )


def _optics(sensor: WallSensor, kind: BeamKind, period: float) -> tuple[SensorUnknowns, SensorUnknowns]:
    """A guess at a sensor's unknowns, and their doubts."""
    guess = SensorUnknowns.stated(sensor, age=0.75 * sensor.latency + min(sensor.period, period) / 2)
    doubt = SensorUnknowns(0.2, 7.0, math.radians(2.5), 1.2, 0.005 + sensor.latency / 4, 0.0, 0.0, 0.0)
    if sensor.response == "reflective":  # published sensors have offsets of -5 to -58, powers of 1 to 3.5
        return (
            guess._replace(offset=-25.0, log_beam=math.log(math.radians(sensor.cone)), incidence_power=2.0),
            doubt._replace(log_scale=0.4, offset=18.0, log_beam=0.17, incidence_power=0.9),
        )
    if sensor.response == "inverse":
        return guess, doubt
    # The doubts are of logarithms, so 0.15 is 15%.
    beam, beam_doubt, falloff, falloff_doubt = {
        "any": (sensor.cone, 0.6, 3.0, 1.2),
        "plain": (sensor.cone, 0.15, 3.0, 0.15),
        "thin": (1.0, 0.0, 3.0, 0.0),
        "nearest": (sensor.cone, 0.25, 30.0, 0.0),
    }[kind]
    return (
        guess._replace(log_beam=math.log(math.radians(beam)), log_falloff=math.log(falloff)),
        doubt._replace(log_beam=beam_doubt, log_falloff=falloff_doubt),
    )


def within(value: float, low: float, high: float) -> float:
    return float(min(max(value, low), high))
