"""The fastest corridors by a table of costs: A* over cells, headings and run-ups."""

import math
from collections.abc import Collection, Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from controller.planning.corridor import (
    RUN_UPS,
    STANDING,
    Corridor,
    CostTable,
    RunUp,
    run_up_after,
    turns_after,
)
from controller.wallmap import WallMap
from hal.model.grid import Cell, Direction

_SLICE = 500  # states between two pauses: about a millisecond
_HEADINGS = Direction.RIGHT, Direction.UP, Direction.LEFT, Direction.DOWN  # by quarter turns to the left
_ENTRIES = len(_HEADINGS) * len(RUN_UPS)

_State = int
"""cell · _ENTRIES + entry. An *entry* numbers a heading and a run-up, with which the cell is entered."""


class _Way(NamedTuple):
    """A way on from an entry."""

    side: int
    """The bit of `WallMap.exits` that must be open."""
    step: int
    """From the cell's number to the next one's."""
    entry: int
    seconds: float


class CorridorSearch:
    """One search, in the map as it is now. Call `run`, or step through `slices`; then ask for `corridors`."""

    def __init__(
        self,
        walls: WallMap,
        start: Cell,
        goals: Collection[Cell],
        costs: CostTable,
        optimistic: bool = False,
        haste: float = 1,
    ) -> None:
        """If `optimistic`, unseen sides are open. From a start that is a goal there is no corridor.

        With `haste` above 1 this is weighted A*: it ends sooner, but perhaps not with the best corridor.
        """
        width = walls.width
        self._steps = 1, width, -1, -width  # by heading
        self._exits = walls.exits(optimistic)
        self._goals = {y * width + x for x, y in goals}
        self._ways = [self._ways_on(heading, run_up, costs) for heading in range(4) for run_up in RUN_UPS]

        self._to_go = [math.inf] * len(self._exits)  # the heuristic: seconds that no way from a cell can beat
        least = min(costs.values()) * haste
        for moves, layer in enumerate(walls.flood(walls.bits(goals), optimistic=optimistic)):
            for x, y in walls.cells(layer):
                self._to_go[y * width + x] = moves * least

        self._queue: list[tuple[float, float, _State]] = []  # estimated total, time so far, state
        self._times: dict[_State, float] = {}  # the earliest at each state
        self._parents: dict[_State, _State] = {}  # from where it was reached then
        self._finishes: list[tuple[float, _State]] = []
        if start not in goals:
            self._leave(start[1] * width + start[0])

    @property
    def seconds(self) -> float:
        """The cost of the best corridor found; infinite if there is none."""
        return min(self._finishes)[0] if self._finishes else math.inf

    def run(self, slack: float = 0.0) -> None:
        """Search until no corridor is left that could be within this share of the best one's time."""
        for _ in self.slices(slack):
            pass

    def slices(self, slack: float = 0.0) -> Iterator[None]:
        """Do as `run` does, but pause often, so that an explorer can think as it goes."""
        queue, bound, work = self._queue, math.inf, 0
        while queue and queue[0][0] < bound:
            _, time, state = heappop(queue)
            if time > self._times[state]:
                continue
            cell, entry = divmod(state, _ENTRIES)
            if cell in self._goals:
                total = time + self._ways[entry][0].seconds  # straight on, into the goal
                self._finishes.append((total, state))
                bound = min(bound, total * (1 + slack))
            else:
                self._expand(state, cell, entry, time)
            work += 1
            if work % _SLICE == 0:
                yield

    def corridors(self, slack: float = 0.0) -> Iterator[Corridor]:
        """Yield the best corridor, if there is any, and then those within `slack` that take one detour."""
        if not self._finishes:
            return
        best, last = min(self._finishes)
        states = self._states_to(last)
        yield self._corridor(states)
        detours = [(total - best, state, len(states)) for total, state in self._finishes if state != last]
        for index, state in enumerate(states):
            detours += [(delay, before, index) for delay, before in self._other_ways_to(state)]
        for delay, before, index in sorted(detours):
            if delay > slack * best:
                return
            corridor = self._corridor(self._states_to(before) + states[index:])
            if len(set(corridor.cells)) == len(corridor.cells):
                yield corridor

    def _ways_on(self, heading: int, run_up: RunUp, costs: CostTable) -> list[_Way]:
        """List the ways out of a cell that is entered so. The first is straight on."""
        ways = []
        for turn in turns_after(run_up):
            out = (heading + turn) % 4
            entry = _entry(out, run_up_after(run_up, turn))
            ways.append(_Way(1 << out, self._steps[out], entry, costs[run_up, turn]))
        return ways

    def _leave(self, start: int) -> None:
        """Queue a standing start through each open side of the first cell."""
        for heading, step in enumerate(self._steps):
            if self._exits[start] >> heading & 1:
                state = (start + step) * _ENTRIES + _entry(heading, STANDING)
                self._times[state] = 0.0
                heappush(self._queue, (self._to_go[start + step], 0.0, state))

    def _expand(self, state: _State, cell: int, entry: int, time: float) -> None:
        """Queue each next state that has not been reached as early."""
        exits, times = self._exits[cell], self._times
        for side, step, next_entry, seconds in self._ways[entry]:
            if exits & side:
                following, arrival = (cell + step) * _ENTRIES + next_entry, time + seconds
                if arrival < times.get(following, math.inf):
                    times[following], self._parents[following] = arrival, state
                    heappush(self._queue, (arrival + self._to_go[cell + step], arrival, following))

    def _other_ways_to(self, state: _State) -> Iterator[tuple[float, _State]]:
        """Yield the states other than its parent from which this one can be reached, and how much later."""
        cell, entry = divmod(state, _ENTRIES)
        cell_before = cell - self._steps[entry // len(RUN_UPS)]
        for entry_before, ways in enumerate(self._ways):
            before = cell_before * _ENTRIES + entry_before
            if before in self._times and before != self._parents.get(state):
                for way in ways:
                    if way.entry == entry:
                        yield self._times[before] + way.seconds - self._times[state], before

    def _states_to(self, state: _State) -> list[_State]:
        """List the states on the fastest way to this one."""
        states = [state]
        while states[-1] in self._parents:
            states.append(self._parents[states[-1]])
        return states[::-1]

    def _corridor(self, states: list[_State]) -> Corridor:
        """Make the corridor through these states, and on as far straight as the goal goes."""
        headings = [state % _ENTRIES // len(RUN_UPS) for state in states]
        cell, heading, braking_moves = states[-1] // _ENTRIES, headings[-1], 0
        while self._exits[cell] >> heading & 1 and cell + self._steps[heading] in self._goals:
            cell += self._steps[heading]
            braking_moves += 1
        headings += [heading] * braking_moves
        return Corridor(tuple(_HEADINGS[each] for each in headings), braking_moves)


def _entry(heading: int, run_up: RunUp) -> int:
    return heading * len(RUN_UPS) + RUN_UPS.index(run_up)
