"""The fastest route: A* over straights, each followed by a turn at that turn's own speed.

A state is the middle of a wall, a heading and the turn just made. Places index a grid of half cells.
"""

import math
from collections.abc import Collection, Generator, Iterator
from heapq import heappop, heappush
from itertools import accumulate, pairwise, product
from typing import NamedTuple

from controller.profile import straight_seconds
from controller.wallmap import WallMap
from hal.model.grid import TOWARDS, Cell, Direction
from hal.model.race_turns import HOPS, Shape
from hal.model.route import Agility, Route, RoutePiece

_SLICE = 150  # places looked at between two pauses: about a millisecond
_OPEN, _GOAL = 1, 2

Search = Generator[None, None, Route | None]


class _Gear(NamedTuple):
    """A turn at a speed or, without a shape, the standing start."""

    shape: Shape | None
    speed: float
    after: float
    hop: float
    top: float
    """Of the straight that follows: the length of a hop, and the highest speed."""


class _Option(NamedTuple):
    """A turn that can begin at a place with a heading."""

    gear: int
    side: int
    heading: int
    hops: tuple[int, ...]
    end: int
    second_gate: int
    middle_cell: int
    """Offsets from that place: the end; and with two hops, the second wall and the cell before it."""


_State = tuple[int, int, int]  # place, heading, gear
_Link = tuple[_State, int, _Option] | None  # the state before, the straight's hops, and the turn


def plan(walls: WallMap, agility: Agility) -> Route | None:
    """The fastest route from the start to the goal through sides seen to be open; None if there is none."""
    return Planner(agility, walls.width).plan(walls, walls.start, walls.goals)


def plan_shortest(walls: WallMap, agility: Agility) -> Route | None:
    """The fastest way to drive a route with the fewest cells."""
    lane, cells = WallMap(walls.width, walls.height, walls.goals, walls.start), walls.shortest_route() or []
    steps = {*pairwise(cells)}
    for cell, side in product({*cells, *walls.goals}, Direction):
        if (cell, side.beyond(cell)) in steps or {cell, side.beyond(cell)} <= walls.goals:
            lane.record(cell, side, walls.wall(cell, side))
    return plan(lane, agility)


class Planner:
    def __init__(self, agility: Agility, width: int) -> None:
        limits, self._cell, self._stride = agility.limits, agility.cell, 2 * width + 1
        self._top, self._acceleration = limits.top_speed, min(limits.acceleration, limits.fast_acceleration)
        self._diagonal_top = min(limits.diagonal_speed, limits.top_speed)
        self._shapes = [shape for shape in agility.shapes if self._diagonal_top or not shape.needs_diagonals]
        self._gears: list[_Gear] = []
        for shape in self._shapes:
            speed = min(shape.turn.speed(limits, agility.track, side) for side in (1, -1))
            if shape.needs_diagonals:
                speed = min(speed, self._diagonal_top)
            if not self._gears:  # the tight turn must do everywhere, even just before a goal of one cell
                speed = min(speed, math.sqrt(self._acceleration * self._cell))
            self._gears.append(self._gear(shape, speed))
        self._least_hop = self._least_hop_seconds()
        self._standing = len(self._gears)
        self._gears.append(_Gear(None, 0.0, self._cell / 2, self._cell, self._top))
        self._steps = [dx + dy * self._stride for dx, dy in HOPS]
        # By heading, and by whether the wall runs along y:
        self._entered = [[self._across(h, along_y) for along_y in (0, 1)] for h in range(8)]
        self._options, self._end_options = (
            [[self._turns_from(h, along_y, at_end) for along_y in (0, 1)] for h in range(8)]
            for at_end in (False, True)
        )
        self._costs: dict[tuple[int, int], list[tuple[float, int, float]]] = {}

    def plan(
        self, walls: WallMap, start: Cell, goals: Collection[Cell], optimistic: bool = False
    ) -> Route | None:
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
        """Pauses often, so that an explorer can think as it goes. Later changes to `walls` are not seen.

        With `haste` above 1 it ends sooner, but perhaps not with the best route.
        """
        if start in goals:
            return Route((), 0, (), self._acceleration, 0.0)
        gates, to_go = self._survey(walls, goals, optimistic, haste)
        yield
        stride, steps, inf = self._stride, self._steps, math.inf
        best: dict[_State, float] = {}
        links: dict[_State, _Link] = {}
        queue: list[tuple[float, float, _State]] = []
        for heading in (0, 2, 4, 6):
            if gates[place := self._place(start) + steps[heading] // 2]:
                state = place, heading, self._standing
                best[state], links[state] = 0.0, None
                heappush(queue, (0.0, 0.0, state))
        passed: dict[tuple[int, int], tuple[float, int, int]] = {}  # by the first straight: time, gear, hops
        record, winner, work = inf, None, 0

        while queue and queue[0][0] < record:
            _, time, state = heappop(queue)
            place, heading, gear = state
            if (work := work + 1) > _SLICE:
                work = 0
                yield
            if time > best[state] or self._is_outrun(passed.get((place, heading)), gear, time):
                continue
            entered, step, hops = self._entered[heading], steps[heading], 0
            while gates[place]:
                work += 1
                passed.setdefault((place, heading), (time, gear, hops))
                along_y = place // stride & 1
                at_goal = gates[place + entered[along_y]] == _GOAL
                if at_goal and not heading & 1:
                    room = self._braking_moves(gates, place, heading)
                    if (total := time + self._finish(gear, hops, room)) < record:
                        record, winner = total, (state, hops, room)
                    break
                costs = self._costs.get((gear, hops)) or self._price(gear, hops)
                options = self._end_options if at_goal or gear == self._standing else self._options
                for gate, turns in options[heading][along_y]:
                    if not gates[place + gate] and not at_goal:
                        continue
                    for option in turns:
                        kind, _, new_heading, turn_hops, end, second_gate, middle_cell = option
                        if at_goal and (turn_hops or new_heading & 1):
                            continue
                        if second_gate and (
                            not gates[place + second_gate] or gates[place + middle_cell] == _GOAL
                        ):
                            continue
                        cost, new_gear, overrun = costs[kind]
                        following, arrival = (place + end, new_heading, new_gear), time + cost
                        if arrival < best.get(following, inf):
                            best[following], links[following] = arrival, (state, hops, option)
                            ahead = place + end + self._entered[new_heading][(place + end) // stride & 1]
                            heappush(queue, (arrival - overrun + to_go[ahead], arrival, following))
                if at_goal:
                    break
                place, hops = place + step, hops + 1
        return winner and self._route(links, *winner, record)

    # Time

    def _gear(self, shape: Shape, speed: float) -> _Gear:
        if (shape.from_diagonal + shape.eighths) % 2:
            return _Gear(shape, speed, shape.after, self._cell * math.sqrt(0.5), self._diagonal_top)
        return _Gear(shape, speed, shape.after, self._cell, self._top)

    def _least_hop_seconds(self) -> float:
        """A straight's time for a hop, unless this robot turns so fast that it gains by cutting corners."""
        hop = min(gear.hop / gear.top for gear in self._gears)
        for shape, speed, after, _, top in self._gears:
            assert shape
            before = shape.before / (self._diagonal_top if shape.from_diagonal else self._top)
            if before + shape.turn.length / speed + after / top < len(shape.hops) * hop:
                return self._cell / 2 / self._top
        return hop

    def _length(self, gear: int, hops: int) -> float:
        """Of the straight from the end of a turn to the middle that lies so many hops on."""
        return self._gears[gear].after + hops * self._gears[gear].hop

    def _seconds(self, gear: int, length: float, last: float, until: float = math.inf) -> float:
        """On the clock, which starts as the robot leaves its cell."""
        course = length, self._gears[gear].speed, last, self._gears[gear].top, self._acceleration
        seconds = straight_seconds(*course, until)
        if gear == self._standing and seconds < math.inf:
            seconds -= straight_seconds(*course, self._cell / 2)
        return seconds

    def _price(self, gear: int, hops: int) -> list[tuple[float, int, float]]:
        """For each shape: the time for this straight and that turn, its gear, and its time past its end."""
        costs = self._costs[gear, hops] = []
        for kind, shape in enumerate(self._shapes):
            length, speed, timed = (
                self._length(gear, hops) + shape.before,
                self._gears[kind].speed,
                shape.turn.length,
            )
            if gear == self._standing and length > 0:
                timed -= max(self._cell / 2 - length, 0)
                if (reached := math.sqrt(2 * self._acceleration * length)) < speed:
                    speed, kind = reached, len(self._gears)
                    self._gears.append(self._gear(shape, speed))
            costs.append(
                (self._seconds(gear, length, speed) + timed / speed, kind, max(-shape.after, 0) / speed)
            )
        return costs

    def _finish(self, gear: int, hops: int, braking_moves: int) -> float:
        """Until the goal's edge, at a speed that the room beyond it allows."""
        length = self._length(gear, hops)
        seconds = self._seconds(gear, length + self._cell * (braking_moves + 0.5), 0, until=length)
        return seconds + length / self._gears[gear].speed if length < 0 else seconds

    def _is_outrun(self, rival: tuple[float, int, int] | None, gear: int, time: float) -> bool:
        """Whether a straight that passes here could be where this turn ends, at its speed, no later."""
        if not rival or rival[1] == self._standing:
            return False
        length = self._length(rival[1], rival[2]) - self._gears[gear].after
        return rival[0] + self._seconds(rival[1], length, self._gears[gear].speed) <= time

    # Geometry

    def _place(self, cell: Cell) -> int:
        return (2 * cell[1] + 1) * self._stride + 2 * cell[0] + 1

    def _across(self, heading: int, along_y: int) -> int:
        """From a wall's middle to the cell that this heading enters; 0 if it runs along the wall."""
        part = HOPS[heading][1 - along_y]
        return ((part > 0) - (part < 0)) * (1 if along_y else self._stride)

    def _turns_from(self, heading: int, along_y: int, at_end: bool) -> list[tuple[int, list[_Option]]]:
        """Grouped by the first wall that they need to be open."""
        groups: dict[int, list[_Option]] = {}
        for kind, shape in enumerate(self._shapes):
            if shape.from_diagonal != heading % 2 or (shape.only_at_ends and not at_end):
                continue
            for side in (1, -1):
                hops = tuple((heading + side * hop) % 8 for hop in shape.hops)
                new_heading = (heading + side * shape.eighths) % 8
                # Each wall on the way must be left on the side opposite to that on which it was reached.
                courses = (heading, *hops, new_heading)
                sides = [(courses[i], courses[i + 1], (along_y + i) % 2) for i in range(len(hops) + 1)]
                if all(self._across(a, wall) == self._across(b, wall) for a, b, wall in sides):
                    offsets = list(accumulate(self._steps[hop] for hop in hops))
                    two = len(hops) == 2
                    middle = offsets[0] + self._across(hops[0], 1 - along_y) if two else 0
                    option = _Option(
                        kind,
                        side,
                        new_heading,
                        hops,
                        offsets[-1] if hops else 0,
                        offsets[1] if two else 0,
                        middle,
                    )
                    first = offsets[0] if hops else self._steps[new_heading]
                    groups.setdefault(first, []).append(option)
        return list(groups.items())

    def _survey(
        self, walls: WallMap, goals: Collection[Cell], optimistic: bool, haste: float
    ) -> tuple[bytearray, list[float]]:
        """What each place is; and for each cell, a time that no way from its edge to the goal can beat."""
        stride = self._stride
        gates = bytearray(stride * (2 * walls.height + 1))
        for row in range(1, 2 * walls.height) if optimistic else ():
            gates[row * stride + 1 : (row + 1) * stride - 1] = bytes([_OPEN]) * (stride - 2)
        for (i, j), wall in walls.seen.items():
            gates[(j + 1) * stride + i + 1] = not wall
        to_go, hop = [math.inf] * len(gates), self._least_hop
        for moves, layer in enumerate(walls.flood(walls.bits(goals), optimistic=optimistic)):
            for cell in walls.cells(layer):
                to_go[self._place(cell)] = haste * moves * hop
        for goal in goals:
            gates[self._place(goal)] = _GOAL
        return gates, to_go

    def _braking_moves(self, gates: bytearray, place: int, heading: int) -> int:
        step, moves = self._steps[heading], 0
        while gates[place := place + step] and gates[place + step // 2] == _GOAL:
            moves += 1
        return moves

    def _route(
        self, links: dict[_State, _Link], state: _State, hops: int, braking_moves: int, seconds: float
    ) -> Route:
        """Built from the end backwards."""
        sections = [RoutePiece(self._length(state[2], hops) + self._cell * (braking_moves + 0.5), self._top)]
        courses = [state[1]] * (hops + braking_moves)
        while link := links[state]:
            (shape, speed, *_), (state, hops, option) = self._gears[state[2]], link
            assert shape
            sections.append(RoutePiece(shape.turn.length, speed, shape.turn, option.side))
            sections.append(
                RoutePiece(self._length(state[2], hops) + shape.before, self._gears[state[2]].top)
            )
            courses += [*reversed(option.hops), *[state[1]] * hops]
        moves = tuple(_moves(state[1], reversed(courses)))
        kept = tuple(section for section in reversed(sections) if section.length > 1e-6)
        return Route(moves, braking_moves, kept, self._acceleration, seconds)


def _moves(first: int, courses: Iterator[int]) -> Iterator[Direction]:
    """A hop is half of the move before it, and half of the next."""
    dx, dy = HOPS[first][0] // 2, HOPS[first][1] // 2
    yield TOWARDS[dx, dy]
    for course in courses:
        dx, dy = HOPS[course][0] - dx, HOPS[course][1] - dy
        yield TOWARDS[dx, dy]
