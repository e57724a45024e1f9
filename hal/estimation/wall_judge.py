"""Judging walls: each range votes on the walls that its beam crosses squarely, well clear of their posts.

A wall and no wall read very differently, so this needs only a rough pose and a rough sensor model.
"""

import math
from collections import deque
from enum import Enum, auto

from hal.estimation.beam import Beam, LearnedSensor
from hal.estimation.rays import Hit, Walls
from hal.estimation.votes import Votes
from hal.model.body import MazeSection
from hal.model.grid import Site

_GRAZING = 0.5  # a ray whose incidence has a smaller cosine says nothing
_SLACK_MM, _SLACK = 8.0, 0.16  # by which a wall's reading may miss: mm, and a share of it
_CLEARLY = 1.4  # times that slack, by which a reading must pass a wall to speak against it
_WIDEST_BEAM, _POST_MARGIN = 1.3, 4.0  # times the file's, and mm: a wall that is not there is the worst error
_SURELY_IN_REACH = 0.8  # of the reach: a longer reading need not be explained
_SIGMAS = 2.0


class EchoSource(Enum):
    """Where a reading has come from, as far as the judge can tell."""

    KNOWN = auto()
    """From a post, from a wall whose verdict is settled, or from out of reach."""
    UNSETTLED = auto()
    """From a wall that needs more votes."""
    MID_AIR = auto()
    """From where no wall or post can be. It casts no vote."""


class WallJudge:
    def __init__(self, maze: MazeSection) -> None:
        self.votes: Votes[Site] = Votes()
        self._every_wall = Walls(maze, {})
        self._recent: deque[tuple[float, Site]] = deque(maxlen=30)  # when each verdict was reached

    def take(self, sensor: LearnedSensor, reading: float, beam: Beam, now: float, wary: bool) -> EchoSource:
        """Vote for a wall that alone explains the reading, and against those that the beam has passed.

        While `wary`, because the pose is yet to be found, only the first wall in the way is judged.
        """
        model = sensor.model
        reading, in_reach = min(reading, model.farthest), reading < model.farthest
        reach = min(1.5 * reading + 3 * max(beam.doubt[:2]), model.horizon) if in_reach else model.spec.reach
        passed: list[Site] = []
        fitting: list[Site | None] = []  # None for what fits, but cannot be judged
        echo, in_the_clear, so_far = EchoSource.KNOWN, True, -1.0
        while hit := self._every_wall.cast(beam.x, beam.y, beam.angle, reach, so_far):
            first, so_far = so_far < 0, hit.distance
            expected = sensor.expected(model.reading([hit]), hit.incidence)
            range_doubt, spot_doubt = _doubts(beam, hit)
            slack = math.hypot(
                _SLACK_MM + _SLACK * expected, _SIGMAS * range_doubt * model.stretch(hit.incidence)
            )
            # A wall sends light back even if half the beam misses it; but a post could be taken for one.
            room = hit.inset - _SIGMAS * spot_doubt if hit.incidence > _GRAZING else -math.inf
            half_width = hit.distance / hit.incidence * model.width / 2
            in_the_clear = in_the_clear and room > _WIDEST_BEAM * half_width + _POST_MARGIN
            judged, clearly_past = first or not wary, expected + (_CLEARLY if in_reach else 1) * slack
            if reading < expected - slack:
                break
            if in_reach and reading < expected + slack:
                fitting.append(hit.site if in_the_clear and judged else None)
                if hit.inset > 0 and not self.votes.is_settled(hit.site):
                    echo = EchoSource.UNSETTLED
            elif hit.inset <= 0:
                break
            elif judged and room > half_width / 2 and hit.distance > model.nearest and reading > clearly_past:
                passed.append(hit.site)

        if reading < _SURELY_IN_REACH * model.farthest and not fitting:
            for site in passed:
                self.votes.dispute(site, False)
            return EchoSource.MID_AIR if in_the_clear else echo  # near a post, the beam may have met that
        for site in passed:
            self._cast(site, False, now)
        if len(fitting) == 1 and fitting[0]:
            self._cast(fitting[0], True, now)
        return echo

    def retract(self, since: float) -> None:
        """Forget the verdicts that were reached since then, from a pose that may have been wrong."""
        while self._recent and self._recent[-1][0] >= since:
            self.votes.forget(self._recent.pop()[1])

    def _cast(self, site: Site, wall: bool, now: float) -> None:
        before = self.votes.verdicts.get(site)
        self.votes.cast(site, wall)
        if self.votes.verdicts.get(site) != before:
            self._recent.append((now, site))


def _doubts(beam: Beam, hit: Hit) -> tuple[float, float]:
    """Standard deviations, in mm, of the distance to this wall and of where along it the beam falls."""
    axis = hit.face[0]
    off_the_wall, along_the_wall = beam.doubt[axis], beam.doubt[1 - axis]
    sine = math.sqrt(1 - hit.incidence**2)
    swing = beam.doubt.heading * hit.distance
    range_doubt = math.hypot(off_the_wall, swing * sine) / hit.incidence
    spot_doubt = math.hypot(along_the_wall, math.hypot(off_the_wall * sine, swing) / hit.incidence)
    return range_doubt, spot_doubt
