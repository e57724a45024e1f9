"""Playing for mms's score: the best run's turns and effective distance, plus a tenth of all driving."""

import math
from collections.abc import Collection
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from controller.exploration.explorer import Explorer
from controller.exploration.frontier import ShortestFrontier
from controller.wallmap import Cells, WallMap
from hal.model.grid import Direction, Site, is_post
from micromouse.mms.mouse import MmsMouse, despite_resets
from micromouse.mms.protocol import HEADINGS, ahead, cell_crossed, cell_of, centre_of, effective_distance

_WORTH = 1.0  # points that an optimistic route must promise, for each cell of detour to look at it
_FREE_DETOUR = 2  # cells of detour that are taken whatever the route promises

_TURNS = (0, 1, 1, 2, 2, 2, 1, 1)  # the turn commands that a change of heading takes, by eighths
_ANY_HEADING = -1  # that of a mouse whose first turn is free

_State = tuple[Site, int]  # a place and a heading


class _Leg(NamedTuple):
    """One forward command to mms."""

    heading: int
    half_steps: int


class _Route(NamedTuple):
    """A way through the maze: its cost in mms's points, its legs, and every half step's place."""

    cost: float
    legs: list[_Leg]
    places: list[Site]


def _cheapest(
    walls: WallMap, origin: Site, heading: int | None, ends: Collection[Site], optimistic: bool, stride: int
) -> _Route | None:
    """Find the cheapest way to one of `ends`, by Dijkstra's algorithm. Return None if there is no way.

    With `stride` 2 it goes by whole cells and quarter turns. Without a `heading`, the first turn is free.
    """
    first = origin, _ANY_HEADING if heading is None else heading
    best: dict[_State, float] = {first: 0}
    links: dict[_State, tuple[_State, int]] = {}  # the state before, and the half steps from there
    sight: dict[Site, dict[int, list[Site]]] = {}  # the places ahead each way; kept for other arrivals
    queue: list[tuple[float, _State]] = [(0, first)]
    while queue:
        cost, state = heappop(queue)
        place, facing = state
        if cost > best[state]:
            continue
        if place in ends:
            return _trace_back(state, cost, links)
        if place not in sight:
            sight[place] = {way: _places_ahead(walls, place, way, optimistic) for way in range(0, 8, stride)}
        for way, stops in sight[place].items():
            turned = cost if facing == _ANY_HEADING else cost + _TURNS[(way - facing) % 8]
            for half_steps, stop in enumerate(stops, start=1):
                total = turned + effective_distance(half_steps)
                following = stop, way
                if half_steps % stride == 0 and total < best.get(following, math.inf):
                    best[following] = total
                    links[following] = state, half_steps
                    heappush(queue, (total, following))
    return None


def _places_ahead(walls: WallMap, place: Site, heading: int, optimistic: bool) -> list[Site]:
    """List the place after each half step straight on, until a post, a wall or the maze's edge."""
    right, top = 2 * walls.width - 2, 2 * walls.height - 2
    i, j = place
    di, dj = HEADINGS[heading]
    places: list[Site] = []
    while True:
        i, j = i + di, j + dj
        if is_post((i, j)) or not (0 <= i <= right and 0 <= j <= top):
            return places
        if (i + j) % 2 and walls.seen.get((i, j), not optimistic):
            return places
        places.append((i, j))


def _trace_back(state: _State, cost: float, links: dict[_State, tuple[_State, int]]) -> _Route:
    """Make the route that ends in this state, by following the links back to the origin."""
    legs, places = [], [state[0]]
    while state in links:
        stop, heading = state
        state, half_steps = links[state]
        legs.append(_Leg(heading, half_steps))
        places += [ahead(stop, heading, -back) for back in range(1, half_steps + 1)]
    return _Route(cost, legs[::-1], places[::-1])


class _Player(ShortestFrontier):
    """Both the explorer's mouse and its frontier.

    It moves mms's mouse only when there is something to look at, and then by the cheapest way, since long
    moves and diagonals cost less.
    """

    def __init__(self, mouse: MmsMouse, whole_cells: bool) -> None:
        walls = WallMap(mouse.width, mouse.height, mouse.goals, mouse.start)
        super().__init__(walls)
        self._mouse = mouse
        self._stride = 2 if whole_cells else 1
        self._cell = walls.start  # where the explorer takes the mouse to be
        # Every place that `cell_of` gives to a goal cell:
        self._finish = {(2 * x + i, 2 * y + j) for x, y in walls.goals for i in (-1, 0) for j in (-1, 0)}
        self._optimistic_run: _Route | None = None

    def play(self) -> bool:
        """Explore from the start, then make the speed run. Return False if the goal cannot be reached."""
        walls, mouse = self._map, self._mouse
        self._cell = walls.start
        explorer = Explorer(self, walls, walls.start, self)
        explorer.reached_goal = bool(walls.shortest_route())
        while explorer.step():
            pass
        run = self._best_run(optimistic=False)
        if not run:
            return False
        self._catch_up()
        crossed = [cell_crossed(*half_step) for half_step in pairwise(run.places)]
        mouse.show_route(list(dict.fromkeys([*crossed, cell_of(run.places[-1])])))
        self._drive(run)
        mouse.check_reset()
        return True

    def move(self, direction: Direction) -> bool:
        """Move on the map alone, unless it has a wall there. mms's mouse catches up later."""
        if self._map.wall(self._cell, direction):
            return False
        self._cell = direction.beyond(self._cell)
        return True

    def walls(self) -> set[Direction]:
        """Return this cell's walls: from the map if it has all four sides, or else by going to look."""
        known = {side: self._map.wall(self._cell, side) for side in Direction}
        if None in known.values():
            self._catch_up()
            return self._mouse.walls()
        return {side for side in known if known[side]}

    def forget(self) -> None:
        self._optimistic_run = None

    def targets(self, here: Cells) -> Cells | None:
        if not self._optimistic_run or self._is_blocked(self._optimistic_run):
            self._optimistic_run = self._best_run(optimistic=True)
        run = self._optimistic_run
        if not run:
            return 0
        cells = self._beside_unseen(run)
        if cells and self._is_worth_a_look(run, self._detour(here, cells)):
            return cells
        return None

    def _is_blocked(self, run: _Route) -> bool:
        return any(self._map.seen.get(place) for place in run.places)

    def _beside_unseen(self, run: _Route) -> Cells:
        """Find the cells on both sides of each unseen side that a run passes."""
        cells = []
        for i, j in run.places:
            if (i + j) % 2 and (i, j) not in self._map.seen:
                cells += [cell_of((i, j)), (i // 2, j // 2)]
        return self._map.bits(cells)

    def _detour(self, here: Cells, cells: Cells) -> int:
        """Count the cells by which the way home grows if it passes the nearest of `cells`."""
        there = self._map.flood(here, cells)
        back = self._map.flood(there[-1] & cells, self._home)
        direct = self._map.flood(here, self._home)
        return len(there) + len(back) - len(direct)

    def _is_worth_a_look(self, run: _Route, detour: int) -> bool:
        """Tell whether an optimistic run promises enough over the best known one to pay for a detour."""
        if detour <= _FREE_DETOUR:
            return True
        known = self._best_run(optimistic=False)
        return known is None or known.cost - run.cost >= _WORTH * detour

    def _best_run(self, optimistic: bool) -> _Route | None:
        """Find the cheapest speed run from the start to the goal."""
        return _cheapest(
            self._map,
            self._mouse.home,
            heading=None,
            ends=self._finish,
            optimistic=optimistic,
            stride=self._stride,
        )

    def _catch_up(self) -> None:
        """Bring mms's mouse to the centre of the explorer's cell."""
        mouse = self._mouse
        centre = centre_of(self._cell)
        way = _cheapest(
            self._map, mouse.place, mouse.heading, ends={centre}, optimistic=False, stride=self._stride
        )
        assert way  # the explorer has come this way
        self._drive(way)

    def _drive(self, route: _Route) -> None:
        for leg in route.legs:
            self._mouse.advance(leg.heading, leg.half_steps)


def play_mms(mouse: MmsMouse, whole_cells: bool = False) -> bool:
    """Explore, then make one speed run. Return False if the goal cannot be reached.

    After a Reset it goes on from the start, with what it knows.
    """
    return despite_resets(_Player(mouse, whole_cells).play)
