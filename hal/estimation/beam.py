"""A wall sensor as the filter has come to know it, and where its beam lay when a sample was taken."""

import math
from typing import NamedTuple

from hal.config.sensors import WallSensor
from hal.estimation.floor_echo import FloorEcho
from hal.estimation.motion_history import Motion
from hal.estimation.pose_filter import PoseFilter
from hal.estimation.sensor_models import model_for, slant
from hal.estimation.states import HEADING, SensorStates, X, Y
from hal.model.body import MazeSection
from hal.model.segments import Pose

_USUAL_AGE = 0.75  # of the file's latency: the middle of the standard conditions' 50% to 100%
_PROVING_SIGHTINGS = 3  # in a row, since one may be wild
_ABOVE_THE_BAND = 1.1  # times a converter's dead band, from which a level surely shows
_NEAREST_MM = 20  # a nearer reading is taken to be this far, since bearings are divided by it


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
    std: Pose
    """Standard deviations of its place and its direction."""

    @property
    def place_std(self) -> float:
        """The larger standard deviation of its place, in mm."""
        return max(self.std.x, self.std.y)

    def bearing_std(self, distance: float) -> float:
        """Find the standard deviation, in radians, of where in the beam something this far away lies."""
        x, y, angle = self.std
        across = math.hypot(x * math.sin(self.angle), y * math.cos(self.angle))
        return math.hypot(across / max(distance, _NEAREST_MM), angle)


class LearnedSensor:
    """A sensor's model, corrected by the errors that the filter has learned of it."""

    def __init__(
        self, spec: WallSensor, maze: MazeSection, estimate: PoseFilter, states: SensorStates
    ) -> None:
        self.model = model_for(spec)
        self.is_sonar = spec.kind == "sonar"
        self.states = states
        self.last_used = -math.inf
        """When a sample was last used."""
        self._estimate = estimate
        self._angle = math.radians(spec.angle)
        self.floor = FloorEcho(self.model, maze)
        self.shade = 1.0
        """The factor by which this maze's usual wall reads too far, if the sensor goes by brightness."""
        self._sightings = 0  # readings in reach, in a row, until it has proved itself
        self.update_reach()

    @property
    def may_be_blind(self) -> bool:
        """Whether it is an optical sensor that looks ahead, and has yet to prove that it sees anything."""
        return self.model.spec.looks_ahead and not self.is_sonar and self._sightings < _PROVING_SIGHTINGS

    def distrust(self) -> None:
        """Have it prove anew that it sees."""
        self._sightings = 0

    def hear(self, reading: float) -> None:
        """Take any reading in mm, to learn what the sensor is able to see."""
        self.floor.hear(reading)
        if self.may_be_blind:
            self._sightings = self._sightings + 1 if reading < self.model.farthest else 0

    def range(self, raw: float) -> float:
        """Turn a raw value into the mm that it would stand for in a maze as bright as the file's."""
        return self.unshaded(self.model.spec.distance(raw), self.shade)

    def unshaded(self, reading: float, shade: float) -> float:
        """Correct a reading in mm for walls that read too far by this factor."""
        offset = self.model.spec.offset
        return (reading - offset) / shade + offset if self.model.goes_by_brightness else reading

    def shaded(self, reading: float, shade: float) -> float:
        """Predict the mm that a wall reads if it has this shade, from what a usual one reads."""
        return self.unshaded(reading, 1 / shade)

    def update_reach(self) -> None:
        """Rely on the sensor only as far as its converter's dead band, and the floor, allow."""
        spec, model = self.model.spec, self.model
        faintest = max(_ABOVE_THE_BAND * spec.dead_band - spec.lost_counts, 1)
        model.limit(self.range(faintest) if spec.dead_band else math.inf)
        self.longest_reading = model.farthest
        """The most mm that a reading can show to be free. The floor only shortens one."""
        model.limit(min(model.farthest, self.floor.reach))

    @property
    def mount(self) -> Pose:
        """Its place and aim on the robot."""
        spec = self.model.spec
        return Pose(spec.x, spec.y, self._angle + self._estimate.x[self.states.aim])

    @property
    def offset(self) -> float:
        """The mm by which it reads too long."""
        return self._estimate.x[self.states.offset]

    def gain(self, cos_incidence: float) -> float:
        """Get the factor by which it reads too long."""
        x = self._estimate.x
        return 1 + x[self.states.gain] + x[self.states.slant] * slant(cos_incidence)

    def expected(self, ideal: float, cos_incidence: float) -> float:
        """Predict the mm that this sensor reads where its model reads `ideal`."""
        return ideal * self.gain(cos_incidence) + self.offset

    def std(self, reading: float, cos_incidence: float) -> float:
        """Find the standard deviation of `expected` that comes of what is yet to be learned."""
        states = self.states
        H = {states.gain: reading, states.offset: 1.0, states.slant: reading * slant(cos_incidence)}
        return math.sqrt(self._estimate.variance(H))

    def sample(self, reading: float, now: float, elapsed: float) -> Sample:
        """Date a reading that has become ready within the last `elapsed` seconds."""
        spec = self.model.spec
        longest_wait = min(elapsed, spec.period)  # it became ready at any moment of that, all equally likely
        age = longest_wait / 2 + _USUAL_AGE * spec.latency + self._estimate.x[self.states.age]
        motion = self._estimate.history.at(now - age)
        spot_speed = abs(motion.speed) + abs(motion.turn_rate) * spec.reach / 2
        moved = spot_speed * min(now - self.last_used, 1.0)
        return Sample(reading, now - age, motion, jitter=longest_wait / math.sqrt(12), moved=moved)

    def beam(self, sample: Sample) -> Beam:
        """Work out where a sample's beam lay: back from the present pose, by dead reckoning."""
        estimate, states, motion = self._estimate, self.states, sample.motion
        back_then = estimate.dead_reckoning.offset_of(motion.pose)
        x, y, angle = estimate.pose.then(back_then).then(self.mount)
        P, heading = estimate.P, estimate.x[HEADING]
        time_variance = sample.jitter**2 + P[states.age][states.age]
        std = Pose(
            math.sqrt(P[X][X] + time_variance * (motion.speed * math.cos(heading)) ** 2),
            math.sqrt(P[Y][Y] + time_variance * (motion.speed * math.sin(heading)) ** 2),
            math.sqrt(P[HEADING][HEADING] + P[states.aim][states.aim] + time_variance * motion.turn_rate**2),
        )
        return Beam(x, y, angle, std)
