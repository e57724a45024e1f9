"""What all wall sensors that measure a distance have in common. A kind of ranger extends `Ranger`.

A *reading* is the mm that the robot file's curve makes of a raw value. A *sample* is a reading with its time.
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from enum import Enum, auto
from typing import Literal, NamedTuple

from hal.config.sensors import SensorKind, WallSensor
from hal.estimation.belief import Belief
from hal.estimation.filter.history import Motion
from hal.estimation.filter.wheel_errors import HEADING, X, Y
from hal.estimation.mapping.rays import RayCaster
from hal.estimation.noise import SAME_ERROR_MM, SIGMAS
from hal.estimation.ranging.scan_model import ScanModel
from hal.estimation.scan import Scan
from hal.model.body import distance_to
from hal.model.grid import Site
from hal.model.numbers import clamp
from hal.model.segments import Pose

GRAZING = 0.3
"""The cosine of 72°. Beyond that angle of incidence a reading follows no law."""

USUAL_AGE = 0.75
"""A sample's age, as a share of the file's latency: the middle of the standard conditions' 50% to 100%."""

_AGE_STD = 0.15  # as such a share
_TINY = 1e-3  # mm, or raw counts
_NEAREST_MM = 20  # a nearer reading is taken to be this far, since bearings are divided by it
_NEAREST_POST = 0.7  # times a post's distance, from which a reading may have come from it

# Tuned in simulation.
SUSPECT_SECONDS = 0.6  # before a sensor dissents, in which walls may have been misjudged
_MOST_REPEATS = 30.0  # samples that share their errors
_NEW_SPOT_MM = 3.0  # an outlier counts in full only if the beam's spot has moved this far
_DISSENT, _INSISTENCE = 2.2, 9.0  # outliers: more than a wild one or two; more than a wider variance mends
_WIDENING = {X: 4.0**2, Y: 4.0**2, HEADING: math.radians(2.5) ** 2}  # at each outlier of a dissenting sensor,
_UNLEARNING = 0.5  # with this share of the wheels' priors


class Agreement(Enum):
    """How a reading sits with the pose and the known walls."""

    AGREES = auto()
    AGREES_AT_AN_EDGE = auto()
    MOVES_AN_EDGE = auto()
    """Nothing was seen where something was due, which a small error of the pose explains."""
    SAYS_NOTHING = auto()
    MISSES_AN_EDGE = auto()
    MISSES_A_WALL = auto()
    TOO_NEAR = auto()


# Each miss adds to its sensor's count of outliers, and any other reading keeps only a share of that.
_ADDED = {Agreement.MISSES_AN_EDGE: 0.5, Agreement.MISSES_A_WALL: 1.0, Agreement.TOO_NEAR: 1.0}
_KEPT = {
    Agreement.AGREES: 0.7,
    Agreement.AGREES_AT_AN_EDGE: 0.8,
    Agreement.MOVES_AN_EDGE: 1.0,
    Agreement.SAYS_NOTHING: 0.93,
}


class Sample(NamedTuple):
    """A reading in mm, when it was taken, and how the robot stood and moved then."""

    reading: float
    time: float
    motion: Motion
    jitter: float
    """The standard deviation of its time."""
    moved: float
    """About how many mm the beam's spot has moved since the last sample that was used."""

    @property
    def repeats(self) -> float:
        """How many samples share its lasting errors. Between them they must count as one."""
        return clamp(SAME_ERROR_MM / (self.moved + 1e-9), 1, _MOST_REPEATS)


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


class Measurement(NamedTuple):
    """What a ranger has seen in one step, and what came of it."""

    ranger: "Ranger"
    raw: float
    sample: Sample
    prior: Pose
    """The robot's pose, as it was believed before."""
    agreement: Agreement


class SensorStates(NamedTuple):
    """Where in its state the pose filter keeps one ranger's errors."""

    gain: int
    """The share by which it reads too long."""
    offset: int
    """The mm by which it does."""
    aim: int
    """The radians by which it points too far left."""
    age: int
    """The seconds by which a sample is older than expected."""
    obliquity: int
    """Further gain for each unit of `obliquity`. It stands in for the beam's true shape."""


class Sensor(SensorKind, ABC):
    """A wall sensor at work."""

    def __init__(self, name: str, spec: WallSensor, belief: Belief) -> None:
        self.name, self.spec, self.belief = name, spec, belief
        self._pose_filter = belief.pose_filter

    @abstractmethod
    def take(self, raw: float, now: float, elapsed: float) -> Measurement | None:
        """Update the belief by a raw value that has become ready within the last `elapsed` seconds."""


class Ranger(Sensor):
    """A wall sensor that measures a distance. The pose filter learns its errors as the robot drives.

    Its distances, from near to far, are `nearest`, `reach` and `farthest`. The last two start as the robot
    file's `reach`, and shrink if the floor or a converter's dead band hides the walls beyond.
    """

    measures: Literal["cone", "spot", "light", "echo"] = "cone"
    """What `calibrate` takes it to measure: the mean distance in its cone, the distance to a small spot, the
    light that comes back, or the distance to whatever echoes first."""
    nearest = 10.0
    """The mm within which a reading means little."""
    surface_error = 0.008  # tuned in simulation
    """The share by which one wall may read otherwise than the next; a standard deviation."""
    least_darkness = 1.0
    """The factor on the reading of the brightest wall."""
    senses_heading = True
    """Whether a robot that stands can tell its heading by it."""
    patience = 1.0
    """The factor on the time for which it may be silent."""
    steady_reaches = 2.5
    """The reaches up to which a reading is steady at rest, though it may not be true."""
    shows_a_wall_after = math.inf
    """The mm of travel that it takes to tell the wall ahead from a side wall, if it looks ahead and aside."""
    post_range_factor = 2.2
    """The factor by which a post may read too far, since it fills only a part of the beam."""

    # Priors, from the standard conditions (docs/conditions.md) with a little to spare.
    gain_prior, offset_prior, obliquity_prior = 0.025, 2.2, 0.08
    aim_prior, age_prior = math.radians(1.4), 0.002

    def __init__(self, name: str, spec: WallSensor, belief: Belief) -> None:
        super().__init__(name, spec, belief)
        age_prior = self.age_prior + _AGE_STD * spec.latency
        priors = self.gain_prior, self.offset_prior, self.aim_prior, age_prior, self.obliquity_prior
        self.states = SensorStates(*belief.pose_filter.add_states(*priors))
        self.width = spec.beam_width
        """The radians within which it sees a post."""
        self.reach = spec.reach
        """The mm within which it is relied on to see a wall."""
        self.farthest = spec.reach
        """A reading from here on means "nothing near"."""
        self.outliers = 0.0
        """About how many of its latest readings have contradicted the belief."""
        self.dissent_times: deque[float] = deque(maxlen=20)
        """When it has lately begun to dissent."""
        self._angle = math.radians(spec.angle)
        self._last_used = -math.inf  # the time of the last sample that was used

    # What a kind must do

    @abstractmethod
    def gather(self, sample: Sample, now: float, scan: Scan) -> None:
        """Vote on the nearest wall, while the pose is known only roughly."""

    @abstractmethod
    def correct(self, sample: Sample, now: float) -> Agreement:
        """Vote on walls, and correct the pose.

        For each sample that it uses, a kind calls `_note_post` and `_score`, and sets `_last_used`. Without
        its scores the robot could not tell that it is lost.
        """

    @abstractmethod
    def scan_model(self) -> ScanModel:
        """Make the means to hold its views against guessed poses."""

    # What a kind may change

    def range(self, raw: float) -> float:
        """Turn a raw value into a reading."""
        return self.distance(self.spec, raw)

    def resolution(self, reading: float) -> float:
        """Get the mm that one raw count stands for at this reading, by the slope of the file's curve."""
        spec, curve = self.spec, self.curve
        raw = curve.inverse(max(reading - spec.offset, _TINY) / spec.scale)
        return spec.scale * abs(curve.straighten(raw + _TINY) - curve.straighten(raw)) / _TINY

    def stretch(self, cos_incidence: float) -> float:
        """Get the mm of reading for each mm of distance, on a wall that is met with this cosine."""
        return 1.0

    def predict(self, rays: RayCaster, beam: Beam) -> float | None:
        """Predict the reading among the walls that stop these rays, if rays can describe the sensor."""
        return None

    def darkened(self, reading: float, darkness: float) -> float:
        """Predict the mm that a wall of this darkness reads, from what a usual one reads."""
        return reading

    @property
    def may_be_blind(self) -> bool:
        """Whether it looks ahead, could miss every wall unnoticed, and has yet to prove that it does not."""
        return False

    @property
    def sees_only_floor(self) -> bool:
        """Whether the floor answers it from so near that it cannot tell a wall from an opening."""
        return False

    @property
    def is_short_sighted(self) -> bool:
        """Whether it sees the walls of its cell, but has never seen beyond them."""
        return False

    def distrust(self) -> None:
        """Have it prove anew that it sees."""

    def restart(self, darkness: float) -> None:
        """Start afresh from a pose that a scan has found, in a maze that is darker by this factor."""
        self.outliers = 0.0

    # Using a sample

    def take(self, raw: float, now: float, elapsed: float) -> Measurement:
        prior, sample = self._pose_filter.pose, self.sample(self.range(raw), now, elapsed)
        if scan := self.belief.scan:
            self.gather(sample, now, scan)
            scan.add(self.name, sample.reading, sample.motion.pose)
            return Measurement(self, raw, sample, prior, Agreement.SAYS_NOTHING)
        return Measurement(self, raw, sample, prior, self.correct(sample, now))

    @property
    def dissents(self) -> bool:
        """Whether a few readings in a row have contradicted the belief."""
        return self.outliers > _DISSENT

    @property
    def insists(self) -> bool:
        """Whether they have kept doing so."""
        return self.outliers > _INSISTENCE

    def _score(self, agreement: Agreement, sample: Sample) -> None:
        """Count the outliers. While they are many, widen the pose's variance, so that readings fit again."""
        if agreement in _KEPT:
            self.outliers *= _KEPT[agreement]
            return
        dissented = self.dissents
        self.outliers += _ADDED[agreement] * min(sample.moved / _NEW_SPOT_MM, 1)
        if self.dissents and not dissented:
            self.dissent_times.append(sample.time)
            self.belief.walls.unsettle(sample.time - SUSPECT_SECONDS)
        if self.dissents and sample.moved:
            self._pose_filter.widen(_WIDENING)
            self._pose_filter.unlearn_wheels(_UNLEARNING)

    def _note_post(self, reading: float, beam: Beam) -> None:
        """Tell the map which post a reading may have come from, if any."""
        post, ambiguous = self._post_at(reading, beam) if reading < self.farthest else (None, False)
        self.belief.posts.take(self.name, post, ambiguous)

    def _post_at(self, reading: float, beam: Beam) -> tuple[Site | None, bool]:
        """Find the post that is in the beam, about as far away as the reading says.

        Also tell whether the beam is so wide there that it may hold the next post too.
        """
        maze = self.belief.maze
        x, y = beam.x + reading * math.cos(beam.angle), beam.y + reading * math.sin(beam.angle)
        post = 2 * math.floor(x / maze.cell) + 1, 2 * math.floor(y / maze.cell) + 1
        box = maze.box(post)
        distance = distance_to(box, beam.x, beam.y)
        if not _NEAREST_POST * distance < reading < self.post_range_factor * distance:
            return None, False
        dx, dy = box[0] - beam.x, box[1] - beam.y
        off_axis = abs(math.remainder(math.atan2(dy, dx) - beam.angle, math.tau))
        half_post = math.atan2(maze.wall / math.sqrt(2), math.hypot(dx, dy))
        widest = self.width / 2 + half_post + SIGMAS * beam.bearing_std(distance)
        return post if off_axis < widest else None, 2 * widest * distance > maze.cell

    # What it should read

    def noise(self, reading: float) -> float:
        """Get the variance in mm² from one sample to the next: the file's, and that of whole counts."""
        return self.spec.noise**2 + self.resolution(reading) ** 2 / 12

    def in_a_closed_cell(self) -> float:
        """Work out about how many mm it reads from the centre of a cell with four walls."""
        spec, room = self.spec, self.belief.maze.room
        cos, sin = abs(math.cos(self._angle)), abs(math.sin(self._angle))
        to_front = (room - abs(spec.x)) / max(cos, 0.1)
        to_side = (room - abs(spec.y)) / max(sin, 0.1)
        distance, cos_incidence = min((to_front, cos), (to_side, sin))
        return distance * self.stretch(cos_incidence)

    @property
    def mount(self) -> Pose:
        """Its place and aim on the robot."""
        spec = self.spec
        return Pose(spec.x, spec.y, self._angle + self._pose_filter.x[self.states.aim])

    @property
    def offset(self) -> float:
        """The mm by which it reads too long."""
        return self._pose_filter.x[self.states.offset]

    def gain(self, cos_incidence: float) -> float:
        """Get the factor by which it reads too long."""
        x = self._pose_filter.x
        return 1 + x[self.states.gain] + x[self.states.obliquity] * obliquity(cos_incidence)

    def expected(self, ideal: float, cos_incidence: float) -> float:
        """Predict the mm that this sensor reads where its model reads `ideal`."""
        return ideal * self.gain(cos_incidence) + self.offset

    def std(self, reading: float, cos_incidence: float) -> float:
        """Find the standard deviation of `expected` that comes of what is yet to be learned."""
        states = self.states
        H = {states.gain: reading, states.offset: 1.0, states.obliquity: reading * obliquity(cos_incidence)}
        return math.sqrt(self._pose_filter.variance(H))

    def jacobian(
        self, sample: Sample, beam: Beam, reading: float, by_x: float, by_y: float, by_angle: float = 0.0
    ) -> dict[int, float]:
        """Work out the filter's H, from a reading's derivatives by the beam's place and direction."""
        pose, motion, states = self._pose_filter.pose, sample.motion, self.states
        # A turn of the robot turns the beam, and also carries the sensor round the axle.
        by_heading = by_angle + by_y * (beam.x - pose.x) - by_x * (beam.y - pose.y)
        by_time = (by_x * math.cos(pose.heading) + by_y * math.sin(pose.heading)) * motion.speed
        by_time += by_heading * motion.turn_rate
        return {
            X: by_x,
            Y: by_y,
            HEADING: by_heading,
            states.gain: reading,
            states.offset: 1.0,
            states.age: -by_time,
        }

    def sample(self, reading: float, now: float, elapsed: float) -> Sample:
        """Date a reading that has become ready within the last `elapsed` seconds."""
        spec = self.spec
        longest_wait = min(elapsed, spec.period)  # it became ready at any moment of that, all equally likely
        age = longest_wait / 2 + USUAL_AGE * spec.latency + self._pose_filter.x[self.states.age]
        motion = self._pose_filter.history.at(now - age)
        spot_speed = abs(motion.speed) + abs(motion.turn_rate) * spec.reach / 2
        moved = spot_speed * min(now - self._last_used, 1.0)
        return Sample(reading, now - age, motion, jitter=longest_wait / math.sqrt(12), moved=moved)

    def beam(self, sample: Sample, pose: Pose | None = None) -> Beam:
        """Work out where a sample's beam lay, by dead reckoning back from this pose or the present one."""
        pose_filter, states, motion = self._pose_filter, self.states, sample.motion
        back_then = pose_filter.dead_reckoning.offset_of(motion.pose)
        x, y, angle = (pose or pose_filter.pose).then(back_then).then(self.mount)
        P, heading = pose_filter.P, pose_filter.x[HEADING]
        time_variance = sample.jitter**2 + P[states.age][states.age]
        std = Pose(
            math.sqrt(P[X][X] + time_variance * (motion.speed * math.cos(heading)) ** 2),
            math.sqrt(P[Y][Y] + time_variance * (motion.speed * math.sin(heading)) ** 2),
            math.sqrt(P[HEADING][HEADING] + P[states.aim][states.aim] + time_variance * motion.turn_rate**2),
        )
        return Beam(x, y, angle, std)


def obliquity(cos_incidence: float) -> float:
    """Measure how obliquely a wall is met: 0 if square, and 0.35 at 45°. A beam's shape matters that much."""
    return -math.log(max(cos_incidence, GRAZING))
