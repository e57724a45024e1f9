"""The pose filter's states for a given robot, and the doubt of each beforehand."""

import math
from typing import NamedTuple

from hal.config.sections import Motors, RobotConfig
from hal.config.sensors import WallSensor

X, Y, HEADING, SCALE, MISMATCH, TURN_SCALE = range(6)
"""The first states. SCALE is the wheels' size over the maze's pitch, MISMATCH the right wheel's size over the
left's, and TURN_SCALE the true turn over the counted one; each less 1. Without encoders they are of the
motors' gains."""
WHEELS = SCALE, MISMATCH, TURN_SCALE

_POSE_PRIOR = 10.0, 25.0, math.radians(5)  # a rough stand-in, until the first look round has placed it

# These doubts come from the standard conditions (docs/simulating.md), with a little to spare. An error that
# is drawn evenly within ± a has the doubt 0.58 a.
WHEEL_PRIOR = 0.0055, 0.006, 0.015
_MOTOR_PRIOR = 0.07, 0.085, 0.072  # in their place without encoders: the gains, the battery and the bridge
_DRAG_PRIOR = 0.03, 0.2  # volts, and a share of the file's friction
SHADE_PRIOR = 0.045  # what the first look round leaves unknown of the maze's brightness, as a gain
_RIPPLE_PRIOR = 0.07  # of the wheel's radius
_GYRO_PRIOR = 0.02, math.radians(0.1)

# Tuned in simulation, until `micromouse bench find --honesty` bore the filter's doubt out.
_CREEP = 0.001
_COARSE_CREEP = 0.004  # more, for each mm between two counts of coarse encoders
_MOTOR_CREEP = 0.06  # without encoders
_FORGETTING_MM = 200_000.0
_MOTOR_FORGETTING_MM = 600_000.0  # longer, since those priors are far wider than what a run changes


class SensorStates(NamedTuple):
    """Where in the state the filter keeps one sensor's errors."""

    gain: int
    """The share by which it reads too long."""
    offset: int
    """The mm by which it does."""
    aim: int
    """The radians by which it points too far left."""
    age: int
    """The seconds by which a sample is older than expected."""
    slant: int
    """Further gain for each unit of -ln cos(incidence). It stands in for the beam's true shape."""


class RippleStates(NamedTuple):
    """Where in the state the filter keeps the mm of one encoder's ripple."""

    cosine: int
    sine: int


class GyroStates(NamedTuple):
    """Where in the state the filter keeps the gyro's errors."""

    scale: int
    """The true turn over the gyro's, less 1."""
    bias: int
    """The radians a second that are left of its bias."""


class States:
    """The layout of one robot's state: pose and wheels, then each ranger, the gyro, and ripple or drag."""

    def __init__(self, config: RobotConfig) -> None:
        counted = config.encoders != "none"
        self.priors = [*_POSE_PRIOR, *(WHEEL_PRIOR if counted else _MOTOR_PRIOR)]
        """The doubt of each state beforehand."""
        rangers = config.sensors.rangers().values()
        self.sensors = [SensorStates(*self._add(*_sensor_prior(sensor))) for sensor in rangers]
        pairs = zip(self.sensors, rangers, strict=True)
        self.reflective_gains = [states.gain for states, sensor in pairs if sensor.kind == "reflective"]
        self.gyro = GyroStates(*self._add(*_GYRO_PRIOR)) if config.gyro else None
        ripple = _RIPPLE_PRIOR * config.wheels.diameter / 2
        self.ripples = [RippleStates(*self._add(ripple, ripple)) for _ in range(2 if counted else 0)]
        """The left and the right encoder's, if there are any."""
        self.drag = None if counted else self._add(_drag_prior(config.motors))[0]
        """Where a robot without encoders keeps the mm/s that its motors lose beyond the file's friction."""
        self.creep = _CREEP if counted else _MOTOR_CREEP
        """The mm² of variance for each mm that a wheel rolls, however slowly."""
        if config.has_coarse_encoders:
            self.creep += _COARSE_CREEP * config.wheels.mm_per_count
        self.forgetting_mm = _FORGETTING_MM if counted else _MOTOR_FORGETTING_MM
        """The mm of both wheels together in which what has been learned could change by its prior."""

    def _add(self, *stds: float) -> range:
        """Add states with these priors, and return their places."""
        self.priors += stds
        return range(len(self.priors) - len(stds), len(self.priors))


def _drag_prior(motors: Motors) -> float:
    """Find the doubt of the mm/s that friction takes."""
    volts, share = _DRAG_PRIOR
    return (volts + share * motors.friction) * (motors.left_gain + motors.right_gain) / 2


def _sensor_prior(sensor: WallSensor) -> tuple[float, ...]:
    """List a sensor's doubts under the standard conditions, in the order of `SensorStates`."""
    gain, aim, age = 0.025, math.radians(1.4), 0.002 + 0.15 * sensor.latency
    if sensor.kind == "sonar":  # its sample waits for the next step, or not, as the board has it
        age += 0.005
    if sensor.kind == "reflective":
        return math.hypot(gain, SHADE_PRIOR), 5.0, aim, age, 0.18
    return gain, 2.2, aim, age, 0.08
