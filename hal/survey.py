"""Making sense of each wall range: which walls it speaks for or against, and what it says of the pose."""

import math
from collections import Counter
from enum import Enum, auto

from hal.beam import Echo, Site, echoes, is_post
from hal.config import RobotConfig
from hal.pose import HEADING, SENSOR_GAINS, PoseFilter, X, Y
from hal.votes import Votes

_NOISE = 2.5  # mm, and
_NOISE_PER_MM = 0.012  # standard deviations of a range
_POST_NOISE = 1.5  # a post is small, and which of its faces answers is not sure
_GATE = 3.5  # standard deviations within which a range fits a surface
_WIDEST_GATE = 70.0
_GRAZING = 0.35  # a ray whose incidence has a smaller cosine says little
_POST_MISSES = 3  # after which a post is taken to be absent, as it is inside a goal


class Fit(Enum):
    AGREES = auto()
    NOTHING_IN_SIGHT = auto()
    DISAGREES = auto()
    MISSES_A_WALL = auto()


class Survey:
    def __init__(self, config: RobotConfig, pose: PoseFilter, correct: bool) -> None:
        self.walls: Votes[Site] = Votes()
        self._maze, self._pose, self._correct = config.maze, pose, correct
        self._sensors = list(config.sensors.named().values())
        self._post_misses: Counter[Site] = Counter()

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

        passed: set[Site] = set()  # walls that the beam went through
        fits: list[tuple[Echo, bool]] = []  # what could have sent this echo, and whether squarely
        landmark = None
        fit = Fit.DISAGREES if in_reach else Fit.NOTHING_IN_SIGHT
        angle, spread = heading + math.radians(sensor.angle), math.radians(sensor.cone / 2)
        for echo in echoes(self._maze, x, y, angle, spread, reading + _WIDEST_GATE):
            distance, site, by_x, by_y, by_angle, incidence, inset = echo
            stretch = gain * sensor.apparent(incidence)
            expected = distance * stretch
            by_heading = by_angle - by_x * lever_y + by_y * lever_x
            blur = ((by_x * cos + by_y * sin) * speed + by_heading * turn_rate) * jitter * stretch
            noise = _NOISE**2 + (_NOISE_PER_MM * expected) ** 2 + blur * blur
            doubt = stretch**2 * estimate.variance(by_x, by_y, by_heading)
            doubt += expected**2 * cov[SENSOR_GAINS + index][SENSOR_GAINS + index]
            gate, error = _GATE * math.sqrt(noise + doubt), reading - expected
            if error < -gate:
                continue
            # A ray that may have slipped past the end of a wall says nothing of the wall.
            along = Y if by_x else X
            stray = math.sqrt(cov[along][along] + (distance * swing / incidence) ** 2)
            square = incidence > _GRAZING and inset > min(2 + 2.5 * stray, self._maze.cell / 4)
            solid = True if is_post(site) else verdicts.get(site)
            if error > gate:
                if square:
                    passed.add(site)
                    fit = Fit.MISSES_A_WALL if solid else fit
                elif is_post(site) and fit is Fit.NOTHING_IN_SIGHT:
                    self._post_misses[site] += 1
                    fit = Fit.DISAGREES if self._post_misses[site] <= _POST_MISSES else fit
            elif in_reach and site not in passed:
                if solid and not landmark and all(verdicts.get(other.site) is False for other, _ in fits):
                    slopes = by_x * stretch, by_y * stretch, by_heading * stretch
                    landmark = slopes, expected, error, noise + (0 if inset else _POST_NOISE**2)
                fits.append((echo, square))
                self._post_misses.pop(site, None)

        for site in passed:
            self.walls.cast(site, False)
        suspects = {echo.site for echo, _ in fits}
        likely = {site for site in suspects if verdicts.get(site) is not False}
        if len(likely or suspects) == 1 and all(square for _, square in fits):
            self.walls.cast(min(likely or suspects), True)
        if landmark and self._correct:
            estimate.correct(index, *landmark)
        return Fit.AGREES if likely and fit is not Fit.MISSES_A_WALL else fit
