"""Where a better route could still lie. Unseen sides are hoped to be open.

A route is proven when the best hoped-for one has no unseen side.
"""

import math
from functools import reduce
from itertools import pairwise
from operator import or_

from controller.planner import Planner, Search
from controller.wallmap import Cells, WallMap
from hal.model.grid import Cell, Direction, cells_along

_NARROWNESS = 0.5  # moves that it is worth to look where the hoped-for routes are e times fewer abreast
_HASTE = 1.42  # by which a hasty search overrates what is left, and so ends far sooner


class ShortestFrontier:
    """For the route with the fewest cells."""

    def __init__(self, walls: WallMap) -> None:
        self._map = walls
        self._home, self._goals = walls.bits([walls.start]), walls.bits(walls.goals)

    @property
    def thinking(self) -> bool:
        return False

    def think(self) -> bool:
        """Do a small part of any long search. True if the targets may have changed."""
        return False

    def forget(self) -> None:
        """A wall has gone from the map."""

    def targets(self, here: Cells) -> Cells | None:
        """Cells to look from next: none if no route can be hoped for, and None if none needs looking at."""
        walls = self._map
        ways = walls.shortest_ways(self._home, self._goals)
        if not ways:
            return 0
        if walls.flood(self._home, self._goals, optimistic=False)[: len(ways)][-1] & self._goals:
            return None
        by_width: dict[int, Cells] = {}
        for pair in pairwise(ways):
            for layer, cells in zip(pair, walls.unseen_between(*pair), strict=True):
                by_width[layer.bit_count()] = by_width.get(layer.bit_count(), 0) | cells
        # A wall where the routes are few abreast refutes many at once.
        best, anywhere = (math.inf, 0), reduce(or_, by_width.values())
        for distance, layer in enumerate(walls.flood(here)):
            if layer & anywhere and distance < best[0]:
                costs = (
                    (distance + _NARROWNESS * math.log(w), layer & c)
                    for w, c in by_width.items()
                    if layer & c
                )
                best = min(best, *costs)
        return best[1]


class FastestFrontier(ShortestFrontier):
    """A search for the fastest route takes longer than a move may wait, so it is spread over many.

    Meanwhile the mouse looks along the last route and the shortest ones, where the next is likely to lie.
    Searches are hasty until one finds nothing unseen; only an exact one proves.
    """

    def __init__(self, walls: WallMap, planner: Planner) -> None:
        super().__init__(walls)
        self._planner = planner
        self._search: Search | None = None
        self._sides: list[tuple[Cell, Direction]] = []
        self.forget()

    @property
    def thinking(self) -> bool:
        return self._search is not None

    def forget(self) -> None:
        self._begin(exact=False)

    def think(self) -> bool:
        ended = False
        if self._search:
            try:
                next(self._search)
            except StopIteration as end:
                moves = end.value.moves if end.value else ()
                self._sides = list(zip(cells_along(self._map.start, moves), moves, strict=False))
                self._search, ended = None, True
        if not self._search:
            seen = {self._map.wall(*side) for side in self._sides}
            if True in seen:
                self._begin(exact=False)
            elif None not in seen and not self._exact:
                self._begin(exact=True)
        return ended

    def _begin(self, exact: bool) -> None:
        walls, self._exact = self._map, exact
        haste = 1 if exact else _HASTE
        self._search = self._planner.search(walls, walls.start, walls.goals, True, haste)

    def targets(self, here: Cells) -> Cells | None:
        walls = self._map
        unseen = [(cell, side.beyond(cell)) for cell, side in self._sides if walls.wall(cell, side) is None]
        along = walls.bits(cell for pair in unseen for cell in pair)
        if not self.thinking and self._sides:
            return along or None
        shortest = super().targets(here)
        return shortest if not along or shortest == 0 else along | (shortest or 0)
