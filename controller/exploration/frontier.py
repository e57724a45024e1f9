"""The frontier of an exploration: the cells from which to look for a better route.

An optimistic route takes unseen sides to be open. A route is proven when the best optimistic one has no
unseen side.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

from controller.planning.corridor import Corridor, CostTable
from controller.planning.corridor_search import CorridorSearch
from controller.wallmap import Cells, WallMap
from hal.model.grid import Cell, Direction, cells_along

# Both are judgements. They sway how long a proof takes, and not what it proves.
_NARROWNESS = 0.5  # moves that it is worth to look where the optimistic routes are e times fewer abreast
_HASTE = 1.15  # by which a hasty search overrates what is left, and so ends far sooner

_DONE = object()


class ShortestFrontier:
    """The frontier for proving the route with the fewest cells."""

    def __init__(self, walls: WallMap) -> None:
        self._map = walls
        self._home = walls.bits([walls.start])
        self._goals = walls.bits(walls.goals)

    @property
    def thinking(self) -> bool:
        """Whether a long search is under way."""
        return False

    def think(self) -> bool:
        """Do a small part of any long search. True if the targets may have changed."""
        return False

    def forget(self) -> None:
        """Drop what was worked out from the map, because a wall has gone from it."""

    def targets(self, here: Cells) -> Cells | None:
        """Choose the cells to look from next, with the mouse at `here`.

        Return no cells (0) if there is not even an optimistic route, and None if nothing needs looking at.
        """
        walls = self._map
        ways = walls.shortest_ways(self._home, self._goals)
        if not ways:
            return 0
        known_layers = walls.flood(self._home, self._goals, optimistic=False)
        if len(known_layers) <= len(ways) and known_layers[-1] & self._goals:
            return None  # a known route is as short as any optimistic one
        return self._best_lookouts(here, self._lookouts_by_width(ways))

    def _lookouts_by_width(self, ways: list[Cells]) -> dict[int, Cells]:
        """Group the cells beside an unseen side of these ways by how many cells are abreast there."""
        by_width: dict[int, Cells] = {}
        for pair in pairwise(ways):
            for layer, cells in zip(pair, self._map.unseen_between(*pair), strict=True):
                width = layer.bit_count()
                by_width[width] = by_width.get(width, 0) | cells
        return by_width

    def _best_lookouts(self, here: Cells, by_width: dict[int, Cells]) -> Cells:
        """Choose cells that are near, and where few routes are abreast: a wall there refutes many at once."""
        best_cost, best_cells = math.inf, 0
        for distance, layer in enumerate(self._map.flood(here)):
            if distance >= best_cost:
                break
            for width, cells in by_width.items():
                if layer & cells:
                    cost = distance + _NARROWNESS * math.log(width)
                    best_cost, best_cells = min((best_cost, best_cells), (cost, layer & cells))
        return best_cells


class FastestFrontier(ShortestFrontier):
    """The frontier for proving the corridor that is fastest by a table of costs.

    A search for it may take longer than a move may wait, so it is spread over several. The mouse looks
    along the last corridor found and along the shortest ones, whichever is nearer: the next is likely there.
    Searches are hasty until one finds nothing unseen; only an exact one proves.
    """

    def __init__(self, walls: WallMap, costs: CostTable) -> None:
        super().__init__(walls)
        self._costs = costs
        self._sides: list[tuple[Cell, Direction]] = []  # those that the last corridor found passes
        self._slices: Iterator[None] | None = None
        self.forget()

    @property
    def thinking(self) -> bool:
        return self._slices is not None

    def forget(self) -> None:
        self._begin(exact=False)

    def think(self) -> bool:
        if not self.thinking:
            self._review()
        if self._slices is None or next(self._slices, _DONE) is not _DONE:
            return False
        self._slices = None
        self._review()
        return True

    def targets(self, here: Cells) -> Cells | None:
        walls = self._map
        unseen = [(cell, side.beyond(cell)) for cell, side in self._sides if walls.wall(cell, side) is None]
        along_last = walls.bits(cell for pair in unseen for cell in pair)
        if not along_last:
            proven = self._sides and not self.thinking
            return None if proven else super().targets(here)
        along_shortest = super().targets(here)
        return 0 if along_shortest == 0 else along_last | (along_shortest or 0)

    def _review(self) -> None:
        """Begin another search, if the last one's corridor is blocked, or open but not proven the best."""
        seen = {self._map.wall(cell, side) for cell, side in self._sides}
        if True in seen:
            self._begin(exact=False)
        elif None not in seen and not self._exact:
            self._begin(exact=True)

    def _begin(self, exact: bool) -> None:
        self._exact = exact
        self._slices = self._search(1 if exact else _HASTE)

    def _search(self, haste: float) -> Iterator[None]:
        """Search for the fastest optimistic corridor, slice by slice, and then keep its sides."""
        walls = self._map
        search = CorridorSearch(walls, walls.start, walls.goals, self._costs, optimistic=True, haste=haste)
        yield from search.slices()
        moves = next(search.corridors(), Corridor(())).moves
        self._sides = list(zip(cells_along(walls.start, moves), moves, strict=False))
