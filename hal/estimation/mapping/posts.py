"""Which posts stand. None is taken for granted: a goal, a maze of card and the floor outside have none."""

from collections.abc import Mapping
from typing import Any

from hal.estimation.noise import LIKELY_IN_A_ROW, SURE_IN_A_ROW
from hal.model.grid import Site, sites_around


class Posts:
    """Notes the posts that readings come from. As a container it holds those that may be absent."""

    def __init__(self, walls: Mapping[Site, bool]) -> None:
        self.optional: set[Site] = set()
        """Those that a map says may be absent, as they are inside a goal."""
        self.seen: set[Site] = set()
        """Those that have been seen for sure, or that a map has."""
        self._likely: set[Site] = set()
        self._in_sight: dict[str, Site | None] = {}  # from which each sensor's last reading may be
        self._streaks: dict[str, int] = {}  # and how many in a row
        self._walls = walls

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
            self.optional.add(post)

    def take(self, sensor: str, post: Site | None, ambiguous: bool) -> None:
        """Note the post that a reading of the sensor of this name may have come from, if there is one.

        An `ambiguous` reading may as well be from the next post, so it never makes sure of this one.
        """
        streak = self._streaks[sensor] + 1 if post and post == self._in_sight.get(sensor) else 1
        self._in_sight[sensor], self._streaks[sensor] = post, streak
        if post and streak >= LIKELY_IN_A_ROW:
            self._likely.add(post)
        if post and streak >= SURE_IN_A_ROW and not ambiguous:
            self.seen.add(post)
