"""Playing for mms's score: the best run's turns and effective distance, plus a tenth of all driving."""

import math
from collections.abc import Collection
from heapq import heappop, heappush
from typing import NamedTuple

from controller.explore import Explorer
from controller.frontier import ShortestFrontier
from controller.wallmap import Cells, WallMap
from hal.mms import HEADINGS, MmsMouse, ResetPressed, cell_of, effective_distance
from hal.model.grid import Direction, Site, middle

_WORTH = 1.0  # points that a hoped-for route must promise, for each cell of detour to look at it
_TURNS = (0, 1, 1, 2, 2, 2, 1, 1)  # commands, by eighths


class _Itinerary(NamedTuple):
    cost: float
    legs: list[tuple[int, int]]
    """Each a heading, and its half steps."""
    places: list[Site]


def _cheapest(
    walls: WallMap, origin: Site, heading: int | None, ends: Collection[Site], optimistic: bool, stride: int
) -> _Itinerary | None:
    """With `stride` 2, by whole cells and quarter turns. Without a `heading`, the first turn is free."""
    seen, right, top = walls.seen, 2 * walls.width - 2, 2 * walls.height - 2
    first = origin, -1 if heading is None else heading
    best: dict[tuple[Site, int], float] = {first: 0}
    links: dict[tuple[Site, int], tuple[tuple[Site, int], int]] = {}
    queue: list[tuple[float, tuple[Site, int]]] = [(0, first)]
    while queue:
        cost, state = heappop(queue)
        place, facing = state
        if cost > best[state]:
            continue
        if place in ends and (place[0] % 2 == place[1] % 2 == 0 or heading is None):
            legs, places = [], [place]
            while state in links:
                (_, way), (state, steps) = state, links[state]
                legs.append((way, steps))
                places += [
                    (state[0][0] + n * HEADINGS[way][0], state[0][1] + n * HEADINGS[way][1])
                    for n in reversed(range(steps))
                ]
            return _Itinerary(cost, legs[::-1], places[::-1])
        for way in range(0, 8, stride):
            (i, j), (di, dj), steps = place, HEADINGS[way], 0
            turned = cost + (_TURNS[way - facing] if facing >= 0 else 0)
            while True:
                i, j, steps = i + di, j + dj, steps + 1
                if (
                    i & j & 1
                    or not (0 <= i <= right and 0 <= j <= top)
                    or ((i + j) & 1 and seen.get((i, j), not optimistic))
                ):
                    break
                total, following = turned + effective_distance(steps), ((i, j), way)
                if steps % stride == 0 and total < best.get(following, math.inf):
                    best[following], links[following] = total, (state, steps)
                    heappush(queue, (total, following))
    return None


class _Player(ShortestFrontier):
    """To the explorer it is both mouse and prospects. It moves mms's mouse only when there is something to
    look at, and then by the cheapest way, since long moves and diagonals cost less."""

    def __init__(self, mouse: MmsMouse, whole_cells: bool) -> None:
        super().__init__(walls := WallMap(mouse.width, mouse.height, middle(mouse.width, mouse.height)))
        self._mouse, self._stride, self._cell = mouse, 1 + whole_cells, walls.start
        near_goals = ((2 * x + i, 2 * y + j) for x, y in walls.goals for i in (-1, 0) for j in (-1, 0))
        self._finish = set(near_goals)
        self._hope: _Itinerary | None = None

    def play(self) -> bool:
        walls, mouse = self._map, self._mouse
        self._cell = walls.start
        explorer = Explorer(self, walls, walls.start, self)
        explorer.reached_goal = bool(walls.shortest_route())
        while explorer.step():
            pass
        if not (run := self._best_run(optimistic=False)):
            return False
        self._catch_up()
        mouse.show_route(list(dict.fromkeys(map(cell_of, run.places))))
        for leg in run.legs:
            mouse.advance(*leg)
        mouse.check_reset()
        return True

    def move(self, direction: Direction) -> bool:
        if self._map.wall(self._cell, direction):
            return False
        self._cell = direction.beyond(self._cell)
        return True

    def walls(self) -> set[Direction]:
        known = {side: self._map.wall(self._cell, side) for side in Direction}
        if None in known.values():
            self._catch_up()
            return self._mouse.walls()
        return {side for side in known if known[side]}

    def forget(self) -> None:
        self._hope = None

    def targets(self, here: Cells) -> Cells | None:
        walls = self._map
        if not self._hope or any(map(walls.seen.get, self._hope.places)):
            self._hope = self._best_run(optimistic=True)
        if not (hope := self._hope):
            return 0
        unseen = [(i, j) for i, j in hope.places if (i + j) % 2 and (i, j) not in walls.seen]
        cells = walls.bits(cell for i, j in unseen for cell in (cell_of((i, j)), (i // 2, j // 2)))
        if not cells:
            return None
        there = walls.flood(here, cells)
        detour = (
            len(there) + len(walls.flood(there[-1] & cells, self._home)) - len(walls.flood(here, self._home))
        )
        if (
            detour > 2
            and (known := self._best_run(optimistic=False))
            and known.cost - hope.cost < _WORTH * detour
        ):
            return None
        return cells

    def _best_run(self, optimistic: bool) -> _Itinerary | None:
        return _cheapest(self._map, (0, 0), None, self._finish, optimistic, self._stride)

    def _catch_up(self) -> None:
        mouse, centre = self._mouse, (2 * self._cell[0], 2 * self._cell[1])
        drive = _cheapest(self._map, mouse.place, mouse.heading, {centre}, False, self._stride)
        assert drive  # the explorer has come this way
        for leg in drive.legs:
            mouse.advance(*leg)


def play_mms(mouse: MmsMouse, whole_cells: bool = False) -> bool:
    """Explore, then make one speed run. After a Reset it goes on from the start, with what it knows."""
    player = _Player(mouse, whole_cells)
    while True:
        try:
            return player.play()
        except ResetPressed:
            continue
