"""Which posts stand. None is taken for granted: a goal, a maze of card and the floor outside have none."""

import math
from collections.abc import Mapping
from typing import Any

from hal.estimation.beam import Beam, LearnedSensor
from hal.model.body import MazeSection, distance_to
from hal.model.grid import Site, sites_around

# Set by judgement, and tried in simulation.
_NEAREST, _FARTHEST = 0.7, 2.2  # times a post's distance. It fills only part of a beam, so it can read far.
_SONAR_FARTHEST, _SONAR_HALF_CONE = 1.25, math.radians(22)
_SIGMAS = 2.0  # of the pose's doubt, that are allowed for
_LIKELY, _SURE = 2, 3  # readings in a row, since a wild one may fit by chance


class Posts:
    """Notes the posts that readings come from. As a container it holds those that may be absent."""

    def __init__(self, maze: MazeSection, walls: Mapping[Site, bool]) -> None:
        self.hollow: set[Site] = set()
        """Those that a map says may be absent, as they are inside a goal."""
        self.seen: set[Site] = set()
        """Those that have been seen beyond doubt, or that a map has."""
        self._likely: set[Site] = set()
        self._in_sight: dict[LearnedSensor, Site | None] = {}  # from which each one's last reading may be
        self._streaks: dict[LearnedSensor, int] = {}  # and how many in a row
        self._maze, self._walls = maze, walls

    def __contains__(self, post: Any) -> bool:
        """Tell whether a post may be absent: no reading bears it out, and no known wall ends at it."""
        borne_out = post in self._likely or post in self._in_sight.values()
        return not (borne_out or any(map(self._walls.get, sites_around(post))))

    def presume(self, post: Site, stands: bool) -> None:
        """Take a map's word that a post stands, or else that it may be absent."""
        if stands:
            self.seen.add(post)
            self._likely.add(post)
        else:
            self.hollow.add(post)

    def take(self, sensor: LearnedSensor, reading: float, beam: Beam) -> None:
        """Note the post that a reading may have come from, if there is one."""
        post = self._source(sensor, reading, beam) if reading < sensor.model.farthest else None
        streak = self._streaks[sensor] + 1 if post and post == self._in_sight.get(sensor) else 1
        self._in_sight[sensor], self._streaks[sensor] = post, streak
        if post and streak >= _LIKELY:
            self._likely.add(post)
        if post and streak >= _SURE:
            self.seen.add(post)

    def _source(self, sensor: LearnedSensor, reading: float, beam: Beam) -> Site | None:
        """Find the post that is in the beam, about as far away as the reading says."""
        pitch = self._maze.cell
        x, y = beam.x + reading * math.cos(beam.angle), beam.y + reading * math.sin(beam.angle)
        post = 2 * math.floor(x / pitch) + 1, 2 * math.floor(y / pitch) + 1
        box = self._maze.box(post)
        distance = distance_to(box, beam.x, beam.y)
        half_cone, farthest = sensor.model.width / 2, _FARTHEST
        if sensor.is_sonar:
            half_cone, farthest = _SONAR_HALF_CONE, _SONAR_FARTHEST
        if not _NEAREST * distance < reading < farthest * distance:
            return None
        dx, dy = box[0] - beam.x, box[1] - beam.y
        off_axis = abs(math.remainder(math.atan2(dy, dx) - beam.angle, math.tau))
        half_post = math.atan2(self._maze.wall / math.sqrt(2), math.hypot(dx, dy))
        return post if off_axis < half_cone + half_post + _SIGMAS * beam.bearing_std(distance) else None
