"""What becomes of each wall range: it votes on walls, and corrects the pose or joins a scan."""

import math
from collections import deque

from hal.config.sections import RobotConfig
from hal.estimation.beam import Beam, LearnedSensor, Sample
from hal.estimation.pose_filter import HEADING, WHEELS, PoseFilter, X, Y
from hal.estimation.range_update import Agreement, correct
from hal.estimation.rays import Walls
from hal.estimation.scan_match import Scan
from hal.estimation.wall_judge import EchoSource, WallJudge
from hal.model.grid import Site

# Each miss adds to its sensor's misfit, and each agreement takes a share off.
_MISSES = {Agreement.MISSES_AN_EDGE: 0.5, Agreement.MISSES_A_WALL: 1.0, Agreement.TOO_NEAR: 1.0}
_KEPT = {
    Agreement.AGREES: 0.7,
    Agreement.AGREES_AT_AN_EDGE: 0.8,
    Agreement.MOVES_AN_EDGE: 1.0,
    Agreement.SAYS_NOTHING: 0.93,
}
_DOUBTFUL, _LOST = 2.2, 9.0  # more than a wild reading or two; and more than wider doubt has mended
_WIDENING = {X: 4.0**2, Y: 4.0**2, HEADING: math.radians(2.5) ** 2}  # at each miss of a doubtful sensor
_MOST_DISSENTS = 20
_ADRIFT = 0.11  # of a cell; a standard deviation
_MOST_WAITING = 12  # samples for each sensor
_SAME_VIEW_MM, _SAME_VIEW_SECONDS, _SAME_READING_MM = 36.0, 0.15, 9.0
_SURE_MM, _QUIET = 5.0, 0.4  # the doubt and the misfit below which any such reading is passed over
_NEW_SPOT_MM = 3.0  # a miss counts in full only if the beam's spot has moved this far


class Localiser:
    def __init__(self, config: RobotConfig, wall_correction: bool) -> None:
        self.estimate = estimate = PoseFilter(config)
        self.judge = WallJudge(config.maze)
        self.hollow: set[Site] = set()
        """Posts that may be absent, as they are inside a goal."""
        self.sensors = [
            LearnedSensor(spec, estimate, states)
            for spec, states in zip(config.sensors.named().values(), estimate.sensors, strict=True)
        ]
        self.misfits = [0.0] * len(self.sensors)
        """For each sensor, about how many of its latest readings have contradicted the belief."""
        self.dissents: deque[tuple[float, int]] = deque(maxlen=_MOST_DISSENTS)
        """When a sensor has lately become doubtful, and which."""
        self.scan: Scan | None = Scan(estimate.dead_reckoning)
        """While there is one, the robot is looking for its place, and ranges go there."""
        self._maze, self._wall_correction = config.maze, wall_correction
        self._walls = Walls(config.maze, self.judge.votes.leanings, self.hollow)
        self._agreed = [math.nan] * len(self.sensors)  # the last reading, if it agreed with a settled wall
        self._waiting: deque[tuple[Site, int, Sample]] = deque(maxlen=_MOST_WAITING * len(self.sensors))

    @property
    def doubtful(self) -> bool:
        return max(self.misfits) > _DOUBTFUL

    @property
    def lost(self) -> bool:
        return max(self.misfits) > _LOST

    @property
    def adrift(self) -> bool:
        """Whether the doubt to either side has grown so far that walls can hardly be judged."""
        heading = self.estimate.x[HEADING]
        sideways = self.estimate.variance({X: -math.sin(heading), Y: math.cos(heading)})
        return self._wall_correction and sideways > (_ADRIFT * self._maze.cell) ** 2

    def begin_scan(self) -> Scan:
        """From here on, ranges are gathered and correct nothing. Their poses count from here."""
        self.scan = Scan(self.estimate.dead_reckoning)
        self._waiting.clear()
        self._agreed = [math.nan] * len(self.sensors)
        return self.scan

    def end_scan(self) -> None:
        """The pose has been found, and ranges correct it again."""
        self.scan, self.misfits = None, [0.0] * len(self.sensors)

    def take(self, index: int, reading: float, now: float, elapsed: float) -> Agreement:
        """Use a range in mm that has become ready within the last `elapsed` seconds."""
        sensor, fit = self.sensors[index], Agreement.SAYS_NOTHING
        sample = sensor.sample(reading, now, elapsed)
        # From nearly the same place a reading has nearly the same errors, so it adds little but work.
        same_view = sample.moved < _SAME_VIEW_MM and now - sensor.used < _SAME_VIEW_SECONDS
        if same_view and abs(reading - self._agreed[index]) < _SAME_READING_MM:
            return fit
        beam = sensor.beam(sample)
        echo = self.judge.take(sensor, reading, beam, now, wary=self.scan is not None)
        if self.scan is not None:
            self.scan.add(index, reading, sample.motion.pose)
            return fit
        if echo is EchoSource.MID_AIR and self._wall_correction:
            sensor.used, self._agreed[index] = now, math.nan
            fit = self._correct(index, sample, beam)
            return (
                self._score(index, Agreement.MISSES_A_WALL, sample) if fit is Agreement.SAYS_NOTHING else fit
            )
        if same_view and max(beam.doubt[:2]) < _SURE_MM and self.misfits[index] < _QUIET:
            return fit

        if self._wall_correction and self._has_news(sensor, reading, beam):
            fit = self._correct(index, sample, beam)
        else:
            self.misfits[index] *= _KEPT[fit]
        spare = fit is Agreement.AGREES and echo is EchoSource.KNOWN
        sensor.used, self._agreed[index] = now, reading if spare else math.nan
        return fit

    def catch_up(self) -> None:
        """Use one sample that has waited for a wall's verdict. Call this in each step."""
        for waiting in self._waiting:
            site, index, sample = waiting
            if site in self.judge.votes.leanings:
                self._waiting.remove(waiting)
                travelled = math.dist(sample.motion.pose[:2], self.estimate.dead_reckoning[:2])
                if travelled < self._maze.cell:
                    self._correct(index, sample, self.sensors[index].beam(sample))
                return

    def _has_news(self, sensor: LearnedSensor, reading: float, beam: Beam) -> bool:
        """Whether something is in reach, or should be."""
        model = sensor.model
        return reading < model.farthest or bool(
            self._walls.cast(beam.x, beam.y, beam.angle, 0.9 * model.spec.reach)
        )

    def _correct(self, index: int, sample: Sample, beam: Beam) -> Agreement:
        fit = correct(self.estimate, self._walls, self.sensors[index], sample, beam)
        if isinstance(fit, Agreement):
            return self._score(index, fit, sample)
        self._waiting.append((fit, index, sample))
        return Agreement.SAYS_NOTHING

    def _score(self, index: int, fit: Agreement, sample: Sample) -> Agreement:
        """Keep the sensor's misfit. While it is high, doubt the pose more, so that readings fit again."""
        if fit in _KEPT:
            self.misfits[index] *= _KEPT[fit]
            return fit
        before = self.misfits[index]
        self.misfits[index] += _MISSES[fit] * min(sample.moved / _NEW_SPOT_MM, 1)
        if before <= _DOUBTFUL < self.misfits[index]:
            self.dissents.append((sample.time, index))
        if self.misfits[index] > _DOUBTFUL and sample.moved:
            self.estimate.widen(_WIDENING)
            self.estimate.unlearn(WHEELS, 0.5)
        return fit
