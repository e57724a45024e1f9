"""Judging walls: each range votes on the walls that its beam crosses squarely, well clear of their posts.

A wall and no wall read very differently, so this needs only a rough pose and a rough sensor model.
"""

import math
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from hal.estimation.beam import Beam, LearnedSensor
from hal.estimation.rays import Hit, Walls
from hal.estimation.shades import Shades
from hal.estimation.votes import Votes
from hal.model.body import MazeSection
from hal.model.grid import Site

# All were tuned in simulation.
_SQUARE_ENOUGH = 0.5  # a ray whose incidence has a smaller cosine says nothing
_SLACK_MM, _SLACK = 8.0, 0.16  # by which a wall's reading may miss: mm, and a share of it
_CLEARLY = 1.4  # times that slack, by which a reading must pass a wall to speak against it
_WIDEST_BEAM, _POST_MARGIN = 1.3, 4.0  # times the file's, and mm: a wall that is not there is the worst error
_SURELY_IN_REACH = 0.8  # of the reach: a longer reading need not be explained
_SIGMAS = 2.0  # of the pose's doubt, that are allowed for
_MOST_RETRACTABLE = 30  # verdicts
# Beyond the slack, a reflective sensor may read a wall so many times as far:
_ANY_WALL = 0.93, 1.3
_ANY_MAZE = 0.7, 1.9  # and before the maze's own brightness is known
_BEHIND_A_DARK_WALL = 0.75


class EchoSource(Enum):
    """Where a reading has come from, as far as the judge can tell."""

    KNOWN = auto()
    """From a post, from a wall whose verdict is settled, or from out of reach."""
    UNSETTLED = auto()
    """From a wall that needs more votes."""
    MID_AIR = auto()
    """From where no wall or post can be. It casts no vote."""


class _BeamCrossing(NamedTuple):
    """Where a beam's axis crosses a post or the place of a wall."""

    hit: Hit
    expected: float
    """The mm that the sensor would read of it, give or take the `slack`."""
    slack: float
    std: float
    """The standard deviation of that reading which comes of the pose."""
    passable: bool
    """Whether enough of the beam meets it that a wall there would surely answer."""
    in_the_clear: bool
    """Whether the whole beam has kept clear of posts so far, so that none can be taken for a wall."""


class WallJudge:
    """Turns ranges into votes on walls."""

    def __init__(self, maze: MazeSection) -> None:
        self.votes: Votes[Site] = Votes()
        self.shades = Shades()
        self.knows_brightness = False
        """Whether the sensors have been told the maze's."""
        self._scale = maze.scale
        self._every_wall = Walls(maze, {})
        self._reached: deque[tuple[float, Site]] = deque(maxlen=_MOST_RETRACTABLE)  # each verdict, and when

    def take(self, sensor: LearnedSensor, reading: float, beam: Beam, now: float, wary: bool) -> EchoSource:
        """Vote for a wall that alone explains the reading, and against those that the beam has passed.

        While `wary`, because the pose is yet to be found, only the first wall in the way is judged.
        """
        farthest = sensor.model.farthest
        in_reach = reading < farthest
        reading = min(reading, sensor.longest_reading)
        passed: list[Site] = []
        fitting: list[_BeamCrossing | None] = []  # None for what fits, but cannot be judged
        source, in_the_clear = EchoSource.KNOWN, True
        brightest = darkest = 1.0
        if sensor.model.goes_by_brightness:
            brightest, darkest = _ANY_WALL if self.knows_brightness else _ANY_MAZE
        farthest_source = sensor.unshaded(reading, brightest)
        for count, crossing in enumerate(self._crossings(sensor, farthest_source, in_reach, beam)):
            hit, expected, slack, _, passable, in_the_clear = crossing
            judged, on_a_post = count == 0 or not wary, hit.inset <= 0
            if_dark = sensor.shaded(expected, darkest)
            if reading < sensor.shaded(expected, brightest) - slack:
                break
            if in_reach and reading < if_dark + slack:
                if darkest > 1 and reading > expected + slack / 2:  # or is it a bright one behind this?
                    brightest = min(brightest, _BEHIND_A_DARK_WALL)
                fitting.append(crossing if in_the_clear and judged else None)
                if not on_a_post and not self._is_known(hit.site, sensor):
                    source = EchoSource.UNSETTLED
            elif on_a_post:
                break
            elif judged and passable and reading > if_dark + (_CLEARLY if in_reach else 1) * slack:
                passed.append(hit.site)

        if reading < _SURELY_IN_REACH * farthest and not fitting:
            for site in passed:
                self.votes.dispute(site, False)
            return EchoSource.MID_AIR if in_the_clear else source  # near a post, the beam may have met that
        for site in passed:
            self.vote(site, False, now)
        if len(fitting) == 1 and fitting[0]:
            if sensor.model.goes_by_brightness and not wary:
                self._measure_shade(sensor, reading, beam, fitting[0])
            self.vote(fitting[0].hit.site, True, now)
        return source

    def _is_known(self, site: Site, sensor: LearnedSensor) -> bool:
        """Tell whether more of this sensor's readings could add nothing to what is known of a wall."""
        measured = not sensor.model.goes_by_brightness or self.shades.is_settled(site)
        return measured and self.votes.is_settled(site)

    def _measure_shade(self, sensor: LearnedSensor, reading: float, beam: Beam, wall: _BeamCrossing) -> None:
        model, hit = sensor.model, wall.hit
        variance = wall.std**2 + sensor.std(wall.expected, hit.cos_incidence) ** 2
        span = wall.expected - model.spec.offset
        std = math.hypot(math.sqrt(variance) / span, model.surface_error)
        towards = hit.distance * (math.sin(beam.angle) if hit.normal else math.cos(beam.angle))
        self.shades.take(hit, (reading - model.spec.offset) / span, std, towards)

    def vote(self, site: Site, wall: bool, now: float) -> None:
        """Cast one vote, in such a way that its verdict can be retracted."""
        before = self.votes.verdicts.get(site)
        self.votes.cast(site, wall)
        if self.votes.verdicts.get(site) != before:
            self._reached.append((now, site))

    def retract(self, since: float) -> None:
        """Forget the verdicts that were reached since then, from a pose that may have been wrong."""
        while self._reached and self._reached[-1][0] >= since:
            _, site = self._reached.pop()
            self.votes.forget(site)

    def unsettle(self, since: float) -> None:
        """Ask for fresh votes on the walls that were found since then, from a pose that was in doubt."""
        for time, site in self._reached:
            if time >= since and self.votes.verdicts.get(site):
                self.votes.unsettle(site)

    def _crossings(
        self, sensor: LearnedSensor, reading: float, in_reach: bool, beam: Beam
    ) -> Iterator[_BeamCrossing]:
        """List what the beam crosses, nearest first, to well beyond where the reading could be from."""
        model = sensor.model
        reach = min(model.spec.reach, sensor.longest_reading)
        if in_reach:
            reach = min(1.5 * reading + 3 * beam.place_std, model.horizon)
        in_the_clear = True
        hit = self._every_wall.cast(beam.x, beam.y, beam.angle, reach)
        while hit:
            expected = sensor.expected(model.reading([hit]), hit.cos_incidence)
            range_std, spot_std = _stds(beam, hit)
            std = range_std * model.stretch(hit.cos_incidence)
            slack = math.hypot(self._scale * _SLACK_MM + _SLACK * expected, _SIGMAS * std)
            to_post = hit.inset - _SIGMAS * spot_std if hit.cos_incidence > _SQUARE_ENOUGH else -math.inf
            half_width = hit.distance / hit.cos_incidence * model.width / 2  # of the beam's spot
            passable = to_post > half_width / 2 and hit.distance > model.nearest
            in_the_clear = in_the_clear and to_post > _WIDEST_BEAM * half_width + self._scale * _POST_MARGIN
            yield _BeamCrossing(hit, expected, slack, std, passable, in_the_clear)
            hit = self._every_wall.cast(beam.x, beam.y, beam.angle, reach, beyond=hit.distance)


def _stds(beam: Beam, hit: Hit) -> tuple[float, float]:
    """Find the standard deviations, in mm, of the distance to this wall and of the beam's spot along it."""
    off_the_wall, along_the_wall = beam.std[hit.normal], beam.std[1 - hit.normal]
    sine = math.sqrt(1 - hit.cos_incidence**2)
    swing = beam.std.heading * hit.distance
    range_std = math.hypot(off_the_wall, swing * sine) / hit.cos_incidence
    spot_std = math.hypot(along_the_wall, math.hypot(off_the_wall * sine, swing) / hit.cos_incidence)
    return range_std, spot_std
