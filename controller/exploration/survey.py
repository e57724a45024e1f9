"""Keeping apart what a mouse has seen of a maze, and what it has only from a saved map."""

from collections.abc import Iterator
from contextlib import contextmanager

from controller.wallmap import WallMap
from hal.model.grid import Site, cells_along, wall_site
from hal.model.route import Route
from hal.mouse import Sighting, WatchfulMouse

# All are judgements. Two mazes that have nothing to do with each other differ in about half of their sides.
_CHANGED_SHARE = 0.25  # of the sides compared, that may differ from a saved map of the same maze
_FEW_CHANGES = 2  # that may differ, however few have been compared
_ENOUGH_SIDES = 40  # compared, to tell a changed maze from another one before exploring has ended


def sites_to_expect(walls: WallMap) -> dict[Site, bool]:
    """List what helps a mouse to keep its place, counted from its start.

    Those are the map's inner sides, and the posts. Those inside the goal may be absent. The border is left
    out, since it may have gaps.
    """
    sites = dict(walls.seen)
    sites |= {(2 * x - 1, 2 * y - 1): True for x in range(walls.width + 1) for y in range(walls.height + 1)}
    for x, y in walls.goals:
        if walls.goals >= {(x + 1, y), (x, y + 1), (x + 1, y + 1)}:
            sites[2 * x + 1, 2 * y + 1] = False
    start_x, start_y = walls.start
    return {(i - 2 * start_x, j - 2 * start_y): solid for (i, j), solid in sites.items()}


class MazeSurvey:
    """Two maps of one maze: all that is believed of it, and the part of that which has been seen."""

    def __init__(self, walls: WallMap) -> None:
        """Whatever `walls` holds already is taken to be from a saved map."""
        self.map = walls
        """The saved map, overruled by all that the mouse has seen."""
        self.seen = WallMap(walls.width, walls.height, walls.goals, walls.start)
        """Only what the mouse has seen. A proof rests on this alone."""
        self.has_reached_goal = False
        """Whether the mouse has been in the goal since this survey began."""
        self._saved = dict(walls.seen)
        self._read_once: set[Site] = set()  # walls for which there is one reading, and that not firm
        self._taken_in: dict[Site, Sighting] = {}  # the latest sighting of each side

    # What the mouse sees

    def record(self, site: Site, wall: bool) -> None:
        """Note that a side has been seen to be a wall, or open."""
        self.seen.record_at(site, wall)
        if self.map.record_at(site, wall) and wall:
            self._read_once.add(site)
        elif not wall:
            self._read_once.discard(site)

    def take_in(self, mouse: object) -> None:
        """Note what the mouse has seen in passing.

        A verdict that is not firm overrules the map too, but then wants a closer look to count as seen.
        """
        for site, (wall, firm) in self._news(mouse).items():
            contradicts = self.map.seen.get(site, wall) != wall
            self.record(site, wall)
            if firm:
                self._read_once.discard(site)
            elif contradicts:
                self._unsee(site)

    def take_in_after_a_crash(self, mouse: object) -> None:
        """Have each side looked at again that the mouse last saw otherwise.

        It may have been lost by then, so its word overrules only the saved map.
        """
        for site, (wall, firm) in self._news(mouse).items():
            if site not in self.seen.seen:
                if site in self._saved:
                    self.map.record_at(site, wall)
            elif self.seen.seen[site] != wall:
                self._unsee(site)
            elif firm:
                self._read_once.discard(site)
        self._taken_in = {}

    @contextmanager
    def only_firm_walls(self) -> Iterator[None]:
        """Count the walls that were read just once as unseen, until they are read again or the block ends."""
        unsure = set(self._read_once)
        for site in unsure:
            self._unsee(site)
        try:
            yield
        finally:
            for site in unsure - self.seen.seen.keys():
                if self.map.seen.get(site):
                    self.seen.record_at(site, True)
                    self._read_once.add(site)

    def has_seen(self, route: Route) -> bool:
        """Tell whether every side that a route from the start passes has been seen to be open."""
        sites = map(wall_site, cells_along(self.map.start, route.moves), route.moves)
        return all(self.seen.seen.get(site) is False for site in sites)

    def _news(self, mouse: object) -> dict[Site, Sighting]:
        """Get the mouse's sightings that have changed since it was last asked, by the maze's own sites."""
        if not isinstance(mouse, WatchfulMouse):
            return {}
        x, y = self.map.start
        sightings = {(i + 2 * x, j + 2 * y): sighting for (i, j), sighting in mouse.sightings.items()}
        news = {
            site: sighting for site, sighting in sightings.items() if self._taken_in.get(site) != sighting
        }
        self._taken_in |= news
        return news

    def _unsee(self, site: Site) -> None:
        self.seen.record_at(site, None)
        self._read_once.discard(site)

    # The saved map

    @property
    def corrected(self) -> int:
        """The number of sides that have proved other than the saved map has them."""
        return sum(self.map.seen.get(site, wall) != wall for site, wall in self._saved.items())

    @property
    def has_unchecked_sides(self) -> bool:
        """Whether any side of the saved map has yet to be seen."""
        return self._compared < len(self._saved)

    def is_another_maze(self, trip_is_over: bool) -> bool:
        """Tell whether the saved map has proved another maze's. During a trip, that takes more sides."""
        return self._differs_too_much and (trip_is_over or self._compared >= _ENOUGH_SIDES)

    def may_replace_saved_map(self, is_final: bool) -> bool:
        """Tell whether the map may be saved. It may not while the saved one could prove another maze's."""
        if not self.corrected:
            return True
        can_tell = is_final or self._compared >= _ENOUGH_SIDES or not self.has_unchecked_sides
        return can_tell and not self._differs_too_much

    @property
    def _differs_too_much(self) -> bool:
        """Whether too much differs from the saved map for this to be its maze with some walls moved."""
        return self.corrected > max(_FEW_CHANGES, _CHANGED_SHARE * self._compared)

    @property
    def _compared(self) -> int:
        return len(self._saved.keys() & self.seen.seen.keys())
