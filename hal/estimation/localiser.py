"""Data association: match each range to a wall or post, vote on that wall, and correct the pose filter.

While the pose is not known yet, ranges join a scan instead. This also notices when the pose stops fitting.
"""

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.estimation.beam import Beam, LearnedSensor, Sample
from hal.estimation.pose_filter import PoseFilter
from hal.estimation.posts import Posts
from hal.estimation.range_update import Agreement, RangeUpdate
from hal.estimation.rays import Walls
from hal.estimation.scan_match import Scan
from hal.estimation.sonar_update import SonarUpdate
from hal.estimation.states import HEADING, X, Y
from hal.estimation.wall_ends import WallEnds
from hal.estimation.wall_judge import EchoSource, WallJudge
from hal.model.grid import Site
from hal.model.segments import Pose

# All were tuned in simulation.

# Each miss adds to its sensor's misfit, and any other reading keeps only a share of it.
_ADDED = {Agreement.MISSES_AN_EDGE: 0.5, Agreement.MISSES_A_WALL: 1.0, Agreement.TOO_NEAR: 1.0}
_KEPT = {
    Agreement.AGREES: 0.7,
    Agreement.AGREES_AT_AN_EDGE: 0.8,
    Agreement.MOVES_AN_EDGE: 1.0,
    Agreement.SAYS_NOTHING: 0.93,
}
_NEW_SPOT_MM = 3.0  # a miss counts in full only if the beam's spot has moved this far
_DOUBTFUL, _LOST = 2.2, 9.0  # more than a wild reading or two; and more than wider doubt has mended
_WIDENING = {X: 4.0**2, Y: 4.0**2, HEADING: math.radians(2.5) ** 2}  # at each miss of a doubtful sensor,
_UNLEARNING = 0.5  # with this share of the wheels' priors
_ADRIFT, _UNCOUNTED = 0.11, 0.3  # of a cell; standard deviations

# From nearly the same place a reading has nearly the same errors, so it adds little but work.
_SAME_VIEW_MM, _SAME_VIEW_SECONDS, _SAME_READING_MM = 36.0, 0.15, 9.0
_SURE_MM, _QUIET = 5.0, 0.4  # the doubt and the misfit below which any such reading corrects nothing
_WELL_IN_REACH, _SURELY_IN_REACH = 0.9, 0.8  # of a sensor's reach

_SAME_ECHO_MM = 12.0  # by which two readings of one surface may differ, beyond what the robot has moved

_SUSPECT_SECONDS = 0.6  # before a sensor dissents, in which walls may have been misjudged
_DISSENT_SECONDS = 1.5  # before the robot knows that it is lost, in which a dissent is part of that
_TURNED = math.radians(30)  # in a look round, from which the sensors aside see what lay ahead
_MOST_DISSENTS = 20
_MOST_WAITING = 12  # samples for each sensor


class _Waiting(NamedTuple):
    """A sample that cannot be used until the votes on a wall lean one way."""

    wall: Site
    sensor: int
    sample: Sample


class Localiser:
    """Owns the pose filter and the judge of walls, and feeds them. Rangers go by their index."""

    def __init__(self, config: RobotConfig, wall_correction: bool) -> None:
        """Without `wall_correction`, ranges still vote and join scans, but never correct the filter."""
        self.estimate = PoseFilter(config)
        self.judge = WallJudge(config.maze)
        self.posts = Posts(config.maze, self.judge.votes.leanings)
        self.sensors = [
            LearnedSensor(spec, config.maze, self.estimate, states)
            for spec, states in zip(config.sensors.rangers().values(), self.estimate.sensors, strict=True)
        ]
        self.misfits = [0.0] * len(self.sensors)
        """For each sensor, about how many of its latest readings have contradicted the belief."""
        self.dissents: deque[tuple[float, int]] = deque(maxlen=_MOST_DISSENTS)
        """When a sensor has lately become doubtful, and which."""
        self.scan: Scan | None = Scan(self.estimate.dead_reckoning, config.maze.scale)
        """While there is one, the robot is looking for its place, and ranges go there."""
        self._maze, self._wall_correction = config.maze, wall_correction
        self._walls = Walls(config.maze, self.judge.votes.leanings, self.posts, self.judge.shades.odd)
        self._wall_ends = {
            index: WallEnds(config.maze, sensor)
            for index, sensor in enumerate(self.sensors)
            if sensor.is_sonar and sensor.model.spec.looks_aside
        }
        self._scan_began = -math.inf
        self._last_echoes = [math.inf] * len(self.sensors)
        self._agreed: dict[int, float] = {}  # each sensor's last reading, if it agreed with a settled wall
        self._waiting: deque[_Waiting] = deque(maxlen=_MOST_WAITING * len(self.sensors))

    @property
    def foremost(self) -> LearnedSensor:
        """The ranger that looks most nearly ahead."""
        return min(self.sensors, key=lambda sensor: abs(sensor.model.spec.angle))

    @property
    def doubtful(self) -> bool:
        """Whether a few readings in a row have contradicted the belief."""
        return max(self.misfits) > _DOUBTFUL

    @property
    def dissenters(self) -> list[LearnedSensor]:
        """The sensors that make it `doubtful`."""
        return [
            sensor for sensor, misfit in zip(self.sensors, self.misfits, strict=True) if misfit > _DOUBTFUL
        ]

    @property
    def lost(self) -> bool:
        """Whether they have kept doing so, though the pose has been doubted more and more."""
        return max(self.misfits) > _LOST

    @property
    def adrift(self) -> bool:
        """Whether the doubt to either side has grown so far that walls can hardly be judged."""
        return self._wall_correction and self.estimate.sideways_std > _ADRIFT * self._maze.cell

    @property
    def has_lost_count(self) -> bool:
        """Whether the doubt along the way has grown so far that one cell could pass for the next."""
        heading = self.estimate.x[HEADING]
        along = self.estimate.variance({X: math.cos(heading), Y: math.sin(heading)})
        return self._wall_correction and along > (_UNCOUNTED * self._maze.cell) ** 2

    def unlearn(self, now: float) -> None:
        """Drop what may have misled a robot that is lost `now`: its newest walls, and a sensor gone blind."""
        began = min((time for time, _ in self.dissents if now - time < _DISSENT_SECONDS), default=now)
        self.judge.retract(began - _SUSPECT_SECONDS)
        self.judge.shades.forget()
        for sensor in self.dissenters:
            sensor.distrust()

    def has_judged(self, site: Site) -> bool:
        """Tell whether a side's verdict can be an answer. A wall also takes a pose that is not in doubt."""
        votes = self.judge.votes
        return votes.is_settled(site) and not (votes.verdicts[site] and self.doubtful)

    def begin_scan(self) -> Scan:
        """Gather the ranges from here on in a new scan, and correct nothing by them."""
        self.scan = Scan(self.estimate.dead_reckoning, self._maze.scale)
        self._scan_began = self.estimate.history.time
        self._waiting.clear()
        self._agreed.clear()
        return self.scan

    def end_scan(self, shade: float = 1.0, odd_walls: Mapping[Site, float] = {}) -> None:
        """Let ranges correct the pose again, now that it has been found.

        The scan has shown that reflective sensors read too far by the further factor `shade`, and by
        another at each of the `odd_walls`.
        """
        for sensor in self.sensors:
            sensor.shade *= shade
            sensor.update_reach()
        self.judge.knows_brightness = True
        self.judge.shades.presume(odd_walls)
        self.judge.unsettle(self._scan_began)
        self._scan_began = math.inf
        self.scan = None
        self.misfits = [0.0] * len(self.sensors)

    def take(self, index: int, reading: float, now: float, elapsed: float) -> Agreement:
        """Use a range in mm that has become ready within the last `elapsed` seconds."""
        sensor = self.sensors[index]
        sample = sensor.sample(reading, now, elapsed)
        if sensor.is_sonar:
            return self._take_echo(index, sample, now)
        sensor.hear(reading)
        same_view = (
            sample.moved < self._maze.scale * _SAME_VIEW_MM and now - sensor.last_used < _SAME_VIEW_SECONDS
        )
        if same_view and abs(reading - self._agreed.get(index, math.inf)) < _SAME_READING_MM:
            return Agreement.SAYS_NOTHING

        beam = sensor.beam(sample)
        if self.scan is not None:
            # Until the robot can turn, a sensor that may be blind is all that can tell it of the way ahead.
            has_turned = abs(self.scan.origin.offset_of(sample.motion.pose).heading) > _TURNED
            if not (sensor.may_be_blind and has_turned):
                self.judge.take(sensor, reading, beam, now, wary=True)
            self.scan.add(index, reading, sample.motion.pose)
            return Agreement.SAYS_NOTHING

        source = self.judge.take(sensor, reading, beam, now, wary=False)
        self.posts.take(sensor, reading, beam)
        if source is EchoSource.MID_AIR or reading > _SURELY_IN_REACH * sensor.model.farthest:
            sensor.floor.learn(reading, Pose(beam.x, beam.y, beam.angle), beam.std, self._walls)
            sensor.update_reach()
        if source is EchoSource.MID_AIR and self._wall_correction:
            agreement = self._take_unexplained(index, sample, beam)
        elif same_view and beam.place_std < _SURE_MM and self.misfits[index] < _QUIET:
            return Agreement.SAYS_NOTHING
        elif self._wall_correction and self._has_news(sensor, reading, beam):
            agreement = self._correct(index, sample, beam)
        else:
            agreement = Agreement.SAYS_NOTHING
            self._score(index, agreement, sample)

        sensor.last_used = now
        if agreement is Agreement.AGREES and source is EchoSource.KNOWN:
            self._agreed[index] = reading
        else:
            self._agreed.pop(index, None)
        return agreement

    def catch_up(self) -> None:
        """Use one sample whose wall has got a leaning by now, unless it is from a cell ago."""
        for waiting in self._waiting:
            if waiting.wall in self.judge.votes.leanings:
                self._waiting.remove(waiting)
                _, index, sample = waiting
                if math.dist(sample.motion.pose[:2], self.estimate.dead_reckoning[:2]) < self._maze.cell:
                    self._correct(index, sample, self.sensors[index].beam(sample))
                return

    def _take_echo(self, index: int, sample: Sample, now: float) -> Agreement:
        """Use a sonar's range."""
        sensor = self.sensors[index]
        beam = sensor.beam(sample)
        update = SonarUpdate(self._maze, self.judge.votes.leanings, sensor, sample, beam)
        for site, wall in update.votes(wary=self.scan is not None):
            self.judge.vote(site, wall, now)
        if self.scan is not None:
            self.scan.add(index, sample.reading, sample.motion.pose)
            return Agreement.SAYS_NOTHING
        self.posts.take(sensor, sample.reading, beam)
        if not self._wall_correction:
            return Agreement.SAYS_NOTHING
        # A wild reading may fit some wall by chance, the more so as the pose is in doubt.
        confirmed = abs(sample.reading - self._last_echoes[index]) < _SAME_ECHO_MM + sample.moved
        self._last_echoes[index] = sample.reading
        agreement = update.apply(self.estimate, confirmed)
        if index in self._wall_ends:
            self._wall_ends[index].take(sample, self.estimate)
        self._score(index, agreement, sample)
        sensor.last_used = now
        return agreement

    def _has_news(self, sensor: LearnedSensor, reading: float, beam: Beam) -> bool:
        """Tell whether something is in reach, or should be."""
        if reading < sensor.model.farthest:
            return True
        reach = _WELL_IN_REACH * sensor.model.reach
        return self._walls.cast(beam.x, beam.y, beam.angle, reach) is not None

    def _take_unexplained(self, index: int, sample: Sample, beam: Beam) -> Agreement:
        """Use a reading from where no wall can be. If the filter has nothing to say of it, it is a miss."""
        agreement = self._correct(index, sample, beam)
        if agreement is Agreement.SAYS_NOTHING:
            agreement = Agreement.MISSES_A_WALL
            self._score(index, agreement, sample)
        return agreement

    def _correct(self, index: int, sample: Sample, beam: Beam) -> Agreement:
        """Correct the filter by a sample, or have the sample wait for more votes on a wall."""
        update = RangeUpdate(self._walls, self.sensors[index], sample, beam)
        agreement = update.apply(self.estimate)
        if update.awaits:
            self._waiting.append(_Waiting(update.awaits, index, sample))
        else:
            self._score(index, agreement, sample)
        return agreement

    def _score(self, index: int, agreement: Agreement, sample: Sample) -> None:
        """Update the sensor's misfit. While it is high, doubt the pose more, so that readings fit again."""
        if agreement in _KEPT:
            self.misfits[index] *= _KEPT[agreement]
            return
        was_doubtful = self.misfits[index] > _DOUBTFUL
        self.misfits[index] += _ADDED[agreement] * min(sample.moved / _NEW_SPOT_MM, 1)
        if self.misfits[index] <= _DOUBTFUL:
            return
        if not was_doubtful:
            self.dissents.append((sample.time, index))
            self.judge.unsettle(sample.time - _SUSPECT_SECONDS)
        if sample.moved:
            self.estimate.widen(_WIDENING)
            self.estimate.unlearn_wheels(_UNLEARNING)
