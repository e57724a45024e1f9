"""How far a map can be relied on. One that was saved earlier may be of another maze."""

from controller.wallmap import WallMap
from hal.model.grid import Site

_MOST_SURPRISES = 2  # sides that may differ from a saved map, as misreadings would; a judgement


class MapTrust:
    """Holds the map as it is now against the map as it came."""

    def __init__(self, walls: WallMap) -> None:
        self.trusted = not walls.seen
        """Whether routes on it may be driven at speed. If not, they are first checked cell by cell."""
        self._map = walls
        self._inherited = dict(walls.seen)

    @property
    def may_be_saved(self) -> bool:
        """Whether it may replace the saved one: never while that may yet prove to be another maze's."""
        return self._surprises() == 0

    @property
    def is_of_another_maze(self) -> bool:
        """Whether more of the saved walls have proved wrong than misreadings explain."""
        return self._surprises() > _MOST_SURPRISES

    def confirm(self, reached_goal: bool) -> None:
        """Trust the map, now that it has been driven. Its surprises are forgiven if it led to the goal."""
        self.trusted = True
        if reached_goal or self._surprises() == 0:
            self._inherited = {}

    def sites_to_expect(self) -> dict[Site, bool]:
        """List what helps a mouse to keep its place, counted from its start.

        Posts inside the goal may be absent. Walls are passed on only from a map that is trusted.
        """
        walls = self._map
        sites = {}
        for x, y in walls.goals:
            if walls.goals >= {(x + 1, y), (x, y + 1), (x + 1, y + 1)}:
                sites[2 * x + 1, 2 * y + 1] = False
        if self.trusted:
            sites |= walls.seen
        start_x, start_y = walls.start
        return {(i - 2 * start_x, j - 2 * start_y): solid for (i, j), solid in sites.items()}

    def _surprises(self) -> int:
        """Count the sides that have been seen to differ from the saved map."""
        seen = self._map.seen
        return len([site for site, wall in self._inherited.items() if seen.get(site, wall) != wall])
