"""Making sense of each wall range: which walls it speaks for or against, and what it says of the pose."""

import math
from enum import Enum, auto

from hal.config.sections import RobotConfig
from hal.estimation.pose_filter import HEADING, SENSOR_GAINS, PoseFilter, X, Y
from hal.estimation.sensor_models import echoes
from hal.estimation.votes import Votes
from hal.model.grid import Site

_NOISE = 2.5  # mm, and
_NOISE_PER_MM = 0.012  # standard deviations of a range
_POST_NOISE = 1.5  # a post is small, and which of its faces answers is not sure
_GATE = 3.5  # standard deviations within which a range fits a surface
_WIDEST_GATE = 50.0
_GRAZING = 0.35  # a ray whose incidence has a smaller cosine says little


class Fit(Enum):
    AGREES = auto()
    NOTHING_IN_SIGHT = auto()
    DISAGREES = auto()
    MISSES_A_POST = auto()
    MISSES_A_WALL = auto()


class Survey:
    def __init__(self, config: RobotConfig, pose: PoseFilter, correct: bool) -> None:
        self.walls: Votes[Site] = Votes()
        self.hollow: set[Site] = set()
        """Posts that may be absent, as they are inside a goal."""
        self._maze, self._pose, self._correct = config.maze, pose, correct
        self._sensors = list(config.sensors.named().values())

    def take(self, index: int, reading: float, time: float, jitter: float) -> Fit:
        """Use a range in mm, taken at `time` give or take `jitter`.

        Returns how it sits with what is known.
        """
        sensor, estimate, verdicts = self._sensors[index], self._pose, self.walls.verdicts
        (x, y, heading), speed, turn_rate = estimate.recall(time)
        cos, sin = math.cos(heading), math.sin(heading)
        x, y = x + cos * sensor.x - sin * sensor.y, y + sin * sensor.x + cos * sensor.y
        lever_x, lever_y = x - estimate.state[X], y - estimate.state[Y]
        gain = 1 + estimate.state[SENSOR_GAINS + index]
        in_reach = reading < sensor.reach
        reading = min(reading, sensor.reach)
        cov = estimate.covariance
        swing = math.sqrt(cov[HEADING][HEADING]) + abs(turn_rate) * jitter
        gain_doubt, reflective = (
            cov[SENSOR_GAINS + index][SENSOR_GAINS + index],
            sensor.response == "reflective",
        )

        passed: set[Site] = set()  # walls that the beam went through
        suspects: set[Site] = set()  # what could have sent this echo,
        likely: set[Site] = set()  # and those of them that were not judged open
        all_square = True
        landmark = None
        misses_a_wall = misses_a_post = False
        angle, spread = heading + math.radians(sensor.angle), math.radians(sensor.cone / 2)
        for echo in echoes(self._maze, x, y, angle, spread, reading + _WIDEST_GATE):
            distance, site, by_x, by_y, by_angle, incidence, inset = echo
            stretch = gain * sensor.apparent(incidence) if reflective else gain
            expected = distance * stretch
            error = reading - expected
            if error < -_WIDEST_GATE:
                continue
            by_heading = by_angle - by_x * lever_y + by_y * lever_x
            blur = ((by_x * cos + by_y * sin) * speed + by_heading * turn_rate) * jitter * stretch
            noise = _NOISE * _NOISE + _NOISE_PER_MM * _NOISE_PER_MM * expected * expected + blur * blur
            doubt = (
                stretch * stretch * estimate.variance(by_x, by_y, by_heading)
                + expected * expected * gain_doubt
            )
            gate = _GATE * math.sqrt(noise + doubt)
            if error < -gate:
                continue
            # A ray that may have slipped past the end of a wall says nothing of the wall.
            along, smear = Y if by_x else X, distance * swing / incidence
            square = incidence > _GRAZING and (
                inset > self._maze.cell / 4 or inset > 2 + 2.5 * math.sqrt(cov[along][along] + smear * smear)
            )
            solid = verdicts.get(site) if inset else True
            if error > gate:
                if square:
                    passed.add(site)
                    misses_a_wall = misses_a_wall or bool(solid)
                elif not inset and site not in self.hollow:
                    misses_a_post = True
            elif in_reach and site not in passed:
                if solid and not likely:
                    slopes = by_x * stretch, by_y * stretch, by_heading * stretch
                    landmark = slopes, expected, error, noise + (0 if inset else _POST_NOISE**2)
                if solid is not False:
                    likely.add(site)
                suspects.add(site)
                all_square = all_square and square

        for site in passed:
            self.walls.cast(site, False)
        if all_square and len(likely or suspects) == 1:
            self.walls.cast(min(likely or suspects), True)
        if landmark and self._correct:
            estimate.correct(index, *landmark)
        if misses_a_wall:
            return Fit.MISSES_A_WALL
        if in_reach:
            return Fit.AGREES if likely else Fit.DISAGREES
        return Fit.MISSES_A_POST if misses_a_post else Fit.NOTHING_IN_SIGHT
