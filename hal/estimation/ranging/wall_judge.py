"""Judging walls: each range votes on the walls that its beam crosses squarely, well clear of their posts.

A wall and no wall read very differently, so this needs only a rough pose and a rough sensor model.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from hal.estimation.mapping.rays import Hit, RayCaster
from hal.estimation.noise import SIGMAS, SURE_SIGMAS
from hal.estimation.ranging.beam_model import SURELY_IN_REACH, WIDEST_BEAM, BeamModel
from hal.estimation.ranging.ranger import Beam
from hal.model.grid import Site

# All were tuned in simulation.
_SQUARE_ENOUGH = 0.5  # a ray whose incidence has a smaller cosine says nothing
_SLACK_MM, _SLACK = 8.0, 0.16  # by which a wall's reading may miss: mm, and a share of it
_CLEARLY = 1.4  # times that slack, by which a reading must pass a wall to speak against it
_POST_MARGIN = 4.0  # mm that a beam must keep from a post: a wall that is not there is the worst error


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
    """Turns one optical sensor's readings into votes on walls."""

    def __init__(self, sensor: BeamModel) -> None:
        self._sensor, self._votes = sensor, sensor.belief.walls
        self._scale = sensor.belief.maze.scale
        self._every_wall = RayCaster(sensor.belief.maze, {})

    def take(self, reading: float, beam: Beam, now: float, localised: bool) -> bool:
        """Vote for a wall that alone explains the reading, and against those that the beam has passed.

        Until the robot is `localised`, only the first wall in the way is judged. Returns whether the reading
        has come from mid-air, where no wall or post can be. Such a reading casts no vote.
        """
        sensor, votes = self._sensor, self._votes
        in_reach = reading < sensor.farthest
        reading = min(reading, sensor.longest_reading)
        passed: list[Site] = []
        fitting: list[_BeamCrossing | None] = []  # None for what fits, but cannot be judged
        in_the_clear = True
        brightest, darkest = sensor.darkness_range()
        farthest_source = sensor.darkened(reading, 1 / brightest)
        for count, crossing in enumerate(self._crossings(farthest_source, in_reach, beam)):
            hit, expected, slack, _, passable, in_the_clear = crossing
            judged, on_a_post = count == 0 or localised, hit.inset <= 0
            if_dark = sensor.darkened(expected, darkest)
            if reading < sensor.darkened(expected, brightest) - slack:
                break
            if in_reach and reading < if_dark + slack:
                fitting.append(crossing if in_the_clear and judged else None)
            elif on_a_post:
                break
            elif judged and passable and reading > if_dark + (_CLEARLY if in_reach else 1) * slack:
                passed.append(hit.site)

        if reading < SURELY_IN_REACH * sensor.farthest and not fitting:
            return in_the_clear  # near a post, the beam may have met that
        for site in passed:
            votes.cast(site, False, now)
        if len(fitting) == 1 and (wall := fitting[0]):
            if localised:
                sensor.measure_darkness(reading, wall.expected, wall.std, wall.hit, beam)
            votes.cast(wall.hit.site, True, now)
        return False

    def _crossings(self, reading: float, in_reach: bool, beam: Beam) -> Iterator[_BeamCrossing]:
        """List what the beam crosses, nearest first, to well beyond where the reading could be from."""
        sensor = self._sensor
        reach = min(sensor.spec.reach, sensor.longest_reading)
        if in_reach:
            reach = min(1.5 * reading + SURE_SIGMAS * beam.place_std, sensor.horizon)
        in_the_clear = True
        hit = self._every_wall.cast(beam.x, beam.y, beam.angle, reach)
        while hit:
            expected = sensor.expected(sensor.reading([hit]), hit.cos_incidence)
            range_std, spot_std = _stds(beam, hit)
            std = range_std * sensor.stretch(hit.cos_incidence)
            slack = math.hypot(self._scale * _SLACK_MM + _SLACK * expected, SIGMAS * std)
            to_post = hit.inset - SIGMAS * spot_std if hit.cos_incidence > _SQUARE_ENOUGH else -math.inf
            half_width = hit.distance / hit.cos_incidence * sensor.width / 2  # of the beam's spot
            passable = to_post > half_width / 2 and hit.distance > sensor.nearest
            in_the_clear = in_the_clear and to_post > WIDEST_BEAM * half_width + self._scale * _POST_MARGIN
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
