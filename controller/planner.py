"""The fastest route: A* over straights, each followed by a turn at that turn's own speed.

A state is the middle of a wall, a heading and the turn just made. `lattice` has the geometry of the
straights and turns, and `route_costs` their times.
"""

import math
from collections.abc import Collection, Generator
from heapq import heappop, heappush
from itertools import pairwise, product
from typing import NamedTuple

from controller.arguments import AN_AGILITY, require
from controller.lattice import GOAL, Lattice, Primitive, PrimitivesByGate, moves_along
from controller.route_costs import RouteCosts
from controller.wallmap import WallMap
from hal.model.grid import Cell, Direction
from hal.model.route import Agility, Route, RoutePiece

_SLICE = 150  # places looked at between two pauses: about a millisecond
_ROUNDING = 1e-6  # mm; a piece no longer than this is left out of a route

Search = Generator[None, None, Route | None]
"""A search that does a slice of its work at each `next`, and returns its route, or None if there is none."""

# These are plain tuples because the search makes thousands of them.
_State = tuple[int, int, int]  # place, heading, gear
_Link = tuple[_State, int, Primitive]  # the state before, the straight's hops, and the turn
_Passage = tuple[float, int, int]  # when a straight began, in which gear, and its hops so far


class _Finish(NamedTuple):
    """The last straight of a route: from `state`, so many hops to the goal's edge."""

    state: _State
    hops: int
    braking_moves: int


def plan(walls: WallMap, agility: Agility) -> Route | None:
    """Find the fastest route from the start to the goal through sides seen to be open, or None."""
    require(walls, ("seen",), "a WallMap, such as `WallMap.of(maze)`")
    return Planner(agility, walls.width).plan(walls, walls.start, walls.goals)


def plan_shortest(walls: WallMap, agility: Agility) -> Route | None:
    """Find the fastest way to drive a route with the fewest cells."""
    cells = walls.shortest_route() or []
    steps = set(pairwise(cells))
    lane = WallMap(walls.width, walls.height, walls.goals, walls.start)  # only that route, and the goal
    for cell, side in product({*cells, *walls.goals}, Direction):
        neighbour = side.beyond(cell)
        if (cell, neighbour) in steps or {cell, neighbour} <= walls.goals:
            lane.record(cell, side, walls.wall(cell, side))
    return plan(lane, agility)


class Planner:
    """A route planner for one robot in mazes of one width. It keeps its tables from search to search."""

    def __init__(self, agility: Agility, width: int) -> None:
        require(agility, ("shapes",), AN_AGILITY)
        self._costs = RouteCosts(agility)
        self._lattice = Lattice(self._costs.shapes, width)

    def plan(
        self, walls: WallMap, start: Cell, goals: Collection[Cell], optimistic: bool = False
    ) -> Route | None:
        """Find the fastest route from `start` to a goal, or None. If `optimistic`, unseen sides are open."""
        search = self.search(walls, start, goals, optimistic)
        while True:
            try:
                next(search)
            except StopIteration as end:
                route: Route | None = end.value
                return route

    def search(
        self, walls: WallMap, start: Cell, goals: Collection[Cell], optimistic: bool, haste: float = 1
    ) -> Search:
        """Do as `plan` does, but pause often, so that an explorer can think as it goes.

        Changes to `walls` after the first slice are not seen. With `haste` above 1 this is weighted A*: it
        ends sooner, but perhaps not with the best route.
        """
        if start in goals:
            return Route((), braking_moves=0, pieces=(), acceleration=self._costs.acceleration, seconds=0.0)
        gates = self._lattice.gates(walls, goals, optimistic)
        # The heuristic: for each cell, a time that no way from its edge to the goal can beat, times `haste`.
        to_go = [math.inf] * len(gates)
        for moves, layer in enumerate(walls.flood(walls.bits(goals), optimistic=optimistic)):
            for cell in walls.cells(layer):
                to_go[self._lattice.place(cell)] = haste * moves * self._costs.least_hop
        yield
        return (yield from _AStar(self._lattice, self._costs, gates, to_go).run(start))


class _AStar:
    """One search. `gates` is as `Lattice.gates`, and `to_go` is the heuristic in seconds, by place."""

    def __init__(self, lattice: Lattice, costs: RouteCosts, gates: bytearray, to_go: list[float]) -> None:
        self._lattice, self._costs = lattice, costs
        self._gates, self._to_go = gates, to_go
        self._queue: list[tuple[float, float, _State]] = []  # estimated total time, time so far, state
        self._best: dict[_State, float] = {}  # the earliest time at each state
        self._links: dict[_State, _Link] = {}  # how it was reached then
        self._passed: dict[tuple[int, int], _Passage] = {}  # the first straight at each place and heading
        self._finish: _Finish | None = None  # of the fastest route so far
        self._record = math.inf  # that route's time
        self._work = 0  # places looked at since the last pause

    def run(self, start: Cell) -> Search:
        """Expand the most promising state, until none can beat the fastest route found."""
        self._leave(start)
        while self._queue and self._queue[0][0] < self._record:
            _, time, state = heappop(self._queue)
            self._work += 1
            if self._work > _SLICE:
                self._work = 0
                yield
            if time <= self._best[state] and not self._is_outrun(state, time):
                self._expand(state, time)
        return self._route(self._finish) if self._finish else None

    def _leave(self, start: Cell) -> None:
        """Queue a standing start through each open side of the first cell."""
        for heading in (0, 2, 4, 6):
            place = self._lattice.place(start) + self._lattice.steps[heading] // 2
            if self._gates[place]:
                state = place, heading, self._costs.standing
                self._best[state] = 0.0
                heappush(self._queue, (0.0, 0.0, state))

    def _is_outrun(self, state: _State, time: float) -> bool:
        """Tell whether a straight that passes here could be where this turn ends, at its speed, no later."""
        place, heading, gear = state
        rival = self._passed.get((place, heading))
        if rival is None:
            return False
        rival_time, rival_gear, rival_hops = rival
        costs = self._costs
        if rival_gear == costs.standing:
            return False
        length = costs.length(rival_gear, rival_hops) - costs.gears[gear].after
        return rival_time + costs.seconds(rival_gear, length, costs.gears[gear].speed) <= time

    def _expand(self, state: _State, time: float) -> None:
        """Drive straight on from a state as far as a wall or the goal, and try each turn on the way."""
        place, heading, gear = state
        gates = self._gates
        step = self._lattice.steps[heading]
        from_rest = gear == self._costs.standing
        hops = 0
        while gates[place]:
            self._work += 1
            self._passed.setdefault((place, heading), (time, gear, hops))
            crossing = self._lattice.crossing(place, heading)
            if gates[place + crossing.cell_ahead] == GOAL:
                if heading % 2:
                    self._try_turns(crossing.goal_turns, state, time, place, hops)
                else:
                    self._try_finish(state, time, place, hops)
                return
            self._try_turns(crossing.first_turns if from_rest else crossing.turns, state, time, place, hops)
            place += step
            hops += 1

    def _try_turns(self, groups: PrimitivesByGate, state: _State, time: float, place: int, hops: int) -> None:
        """Queue the end of each open turn at `place`, `hops` on from `state`, if it is the best way there."""
        gates, best = self._gates, self._best
        _, _, gear = state
        costs = self._costs.turn_costs(gear, hops)
        for first_gate, turns in groups:
            if not gates[place + first_gate]:
                continue
            for turn in turns:
                if turn.second_gate and (
                    not gates[place + turn.second_gate] or gates[place + turn.middle_cell] == GOAL
                ):
                    continue  # it meets a wall, or would pass through the goal
                cost = costs[turn.shape_index]
                following = place + turn.end, turn.heading, cost.gear
                arrival = time + cost.seconds
                if arrival < best.get(following, math.inf):
                    best[following] = arrival
                    self._links[following] = state, hops, turn
                    estimate = arrival - cost.overrun + self._to_go[place + turn.cell_ahead]
                    heappush(self._queue, (estimate, arrival, following))

    def _try_finish(self, state: _State, time: float, place: int, hops: int) -> None:
        """Keep the route that enters the goal at `place`, if it is the fastest so far."""
        _, heading, gear = state
        braking_moves = self._braking_moves(place, heading)
        total = time + self._costs.finish_seconds(gear, hops, braking_moves)
        if total < self._record:
            self._record = total
            self._finish = _Finish(state, hops, braking_moves)

    def _braking_moves(self, place: int, heading: int) -> int:
        """Count the moves that can be made straight on within the goal, after entering it at `place`."""
        step = self._lattice.steps[heading]
        wall = place + step
        moves = 0
        while self._gates[wall] and self._gates[wall + step // 2] == GOAL:
            wall += step
            moves += 1
        return moves

    def _route(self, finish: _Finish) -> Route:
        """Build the route by following the links from its end back to the start."""
        costs = self._costs
        state, hops, braking_moves = finish
        _, heading, gear = state
        pieces = [RoutePiece(costs.stopping_length(gear, hops, braking_moves), costs.top)]
        headings = [heading] * (hops + braking_moves)  # of each hop
        while state in self._links:
            turn_speed = costs.gears[gear].speed
            state, hops, turn = self._links[state]
            _, heading, gear = state
            shape = costs.shapes[turn.shape_index]
            pieces.append(RoutePiece(shape.turn.length, turn_speed, shape.turn, turn.side))
            pieces.append(RoutePiece(costs.length(gear, hops) + shape.before, costs.gears[gear].top))
            headings += reversed(turn.hops)
            headings += [heading] * hops
        return Route(
            moves=tuple(moves_along(heading, headings[::-1])),
            braking_moves=braking_moves,
            pieces=tuple(piece for piece in reversed(pieces) if piece.length > _ROUNDING),
            acceleration=costs.acceleration,
            seconds=self._record,
        )
