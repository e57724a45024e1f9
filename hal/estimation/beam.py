"""A wall sensor as the filter has come to know it, and where its beam lay when a sample was taken."""

import math
from typing import NamedTuple

from hal.config.sections import WallSensor
from hal.estimation.pose_filter import HEADING, Motion, PoseFilter, SensorStates, X, Y
from hal.estimation.sensor_models import model_for, slant
from hal.model.segments import Pose

_USUAL_AGE = 0.75  # of the file's latency, which is the most that a sample's age should be


class Sample(NamedTuple):
    """A reading in mm, when it was taken, and how the robot stood and moved then."""

    reading: float
    time: float
    motion: Motion
    jitter: float
    """The standard deviation of its time."""
    moved: float
    """About how many mm the beam's spot has moved since the last sample that was used."""


class Beam(NamedTuple):
    """The place and direction from which a sample was taken, as is now believed."""

    x: float
    y: float
    angle: float
    doubt: Pose
    """Standard deviations of its place and its direction."""

    def bearing_doubt(self, distance: float) -> float:
        """The standard deviation, in radians, of where in the beam something this far away lies."""
        x, y, angle = self.doubt
        across = math.hypot(x * math.sin(self.angle), y * math.cos(self.angle))
        return math.hypot(across / max(distance, 20), angle)


class LearnedSensor:
    def __init__(self, spec: WallSensor, estimate: PoseFilter, states: SensorStates) -> None:
        self.model, self.states = model_for(spec), states
        self._estimate, self._angle = estimate, math.radians(spec.angle)
        self.used = -math.inf
        """When a sample was last used."""

    @property
    def mount(self) -> Pose:
        """Its place and aim on the robot."""
        spec = self.model.spec
        return Pose(spec.x, spec.y, self._angle + self._estimate.x[self.states.aim])

    @property
    def offset(self) -> float:
        return self._estimate.x[self.states.offset]

    def gain(self, incidence: float) -> float:
        x = self._estimate.x
        return 1 + x[self.states.gain] + x[self.states.slant] * slant(incidence)

    def expected(self, ideal: float, incidence: float) -> float:
        """What this sensor reads where its model reads `ideal`."""
        return ideal * self.gain(incidence) + self.offset

    def doubt(self, reading: float, incidence: float) -> float:
        """The standard deviation of `expected` that comes of what is yet to be learned."""
        states = self.states
        H = {states.gain: reading, states.offset: 1.0, states.slant: reading * slant(incidence)}
        return math.sqrt(self._estimate.variance(H))

    def sample(self, reading: float, now: float, elapsed: float) -> Sample:
        """Date a reading that has become ready within the last `elapsed` seconds."""
        spec, wait = self.model.spec, min(elapsed, self.model.spec.period)
        age = wait / 2 + _USUAL_AGE * spec.latency + self._estimate.x[self.states.age]
        motion = self._estimate.recall(now - age)
        spot = (abs(motion.speed) + abs(motion.turn_rate) * spec.reach / 2) * min(now - self.used, 1.0)
        return Sample(reading, now - age, motion, wait / math.sqrt(12), spot)

    def beam(self, sample: Sample) -> Beam:
        estimate, states, motion = self._estimate, self.states, sample.motion
        since = estimate.dead_reckoning.offset_of(motion.pose)
        x, y, angle = estimate.pose.then(since).then(self.mount)
        P = estimate.P
        heading = estimate.x[HEADING]
        timing = sample.jitter**2 + P[states.age][states.age]
        doubt = Pose(
            math.sqrt(P[X][X] + timing * (motion.speed * math.cos(heading)) ** 2),
            math.sqrt(P[Y][Y] + timing * (motion.speed * math.sin(heading)) ** 2),
            math.sqrt(P[HEADING][HEADING] + P[states.aim][states.aim] + timing * motion.turn_rate**2),
        )
        return Beam(x, y, angle, doubt)
