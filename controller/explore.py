"""Exploring a maze of known size: reach the goal, look only where a better route could lie, come home."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple, Protocol

from controller.frontier import FastestFrontier, ShortestFrontier
from controller.planner import Planner
from controller.wallmap import Cells, WallMap
from hal.errors import RobotFault
from hal.model.grid import Cell, Direction, Site, cells_along, wall_site
from hal.model.route import Agility
from hal.mouse import RacingMouse

_SIDES = tuple(Direction)
_MOST_CORRECTIONS = 12  # of one side; after that the readings are not to be trusted at all


class Scout(Protocol):
    def move(self, direction: Direction, /) -> bool: ...

    def walls(self) -> set[Direction]: ...


class Exploration(NamedTuple):
    map: WallMap
    route: list[Cell] | None
    """From the start to the first cell of the goal. None if the goal cannot be reached."""


def explore(
    mouse: Scout,
    width: int,
    height: int,
    goals: Iterable[Cell],
    start: Cell = (0, 0),
    *,
    agility: Agility | None = None,
) -> Exploration:
    """Ends at `start`, having proven the route with the fewest cells or, given `agility`, the fastest."""
    walls = WallMap(width, height, goals, start)
    planner = Planner(agility, width) if agility else None
    explorer = Explorer(
        mouse, walls, walls.start, FastestFrontier(walls, planner) if planner else ShortestFrontier(walls)
    )
    while explorer.step():
        pass
    if planner:
        route = planner.plan(walls, walls.start, walls.goals)
        return Exploration(walls, route.cells(walls.start) if route else None)
    return Exploration(walls, walls.shortest_route())


class Explorer:
    def __init__(self, mouse: Scout, walls: WallMap, cell: Cell, frontier: ShortestFrontier) -> None:
        self.cell, self.heading, self.moves = cell, Direction.UP, 0
        self.reached_goal = self.giving_up = False
        self.corrections: Counter[Site] = Counter()
        """How often each side has turned out other than the map had it."""
        self._mouse, self._map, self._frontier = mouse, walls, frontier
        self._racer = mouse if isinstance(mouse, RacingMouse) else None
        self._home, self._goals = walls.bits([walls.start]), walls.bits(walls.goals)
        self._visited: set[Cell] = set()
        self._driven: set[Site] = set()  # no reading outweighs that; only a refused move does
        self._doubted: set[Site] = set()
        self._untried: set[Site] = set()  # doubted, and yet to be put to the test of a move
        self._ahead: list[Direction] = []  # moves that still stand, the next one last
        self._promised = 0
        self._rethink = False

    def step(self) -> bool:
        """Look, decide and make one move. False once the mouse is home with nothing left to do."""
        if not self._promised:
            self.look()
        if self.reached_goal and not self.giving_up:
            self._rethink |= self._frontier.think()
        if not self._promised:
            if (self._rethink or not self._ahead) and not self._decide():
                return False
            self._promise()
        self._promised = max(self._promised - 1, 0)
        self.move(self._ahead.pop())
        return True

    @property
    def rushing(self) -> bool:
        """Whether the mouse has been promised further moves."""
        return bool(self._promised)

    def look(self) -> None:
        blocked = self._mouse.walls()
        for side in _SIDES:
            if wall_site(self.cell, side) not in self._driven:
                self._record(side, side in blocked)
        self._visited.add(self.cell)
        if self.cell in self._map.goals and not self.reached_goal:
            self.reached_goal = self._rethink = True

    def move(self, side: Direction) -> bool:
        moved = self._mouse.move(side)
        self._record(side, not moved)
        if moved:
            self._driven.add(wall_site(self.cell, side))
            self.cell, self.heading, self.moves = side.beyond(self.cell), side, self.moves + 1
        return moved

    def give_up(self) -> None:
        """Head for home."""
        self._rethink |= not self.giving_up
        self.giving_up = True

    def _record(self, side: Direction, wall: bool) -> None:
        site = wall_site(self.cell, side)
        correction = site in self._map.seen
        if not self._map.record(self.cell, side, wall):
            return
        self._rethink, self._promised = True, 0
        if correction:
            self.corrections[site] += 1
            if self.corrections[site] > _MOST_CORRECTIONS:
                raise RobotFault(f"The {side} side of {self.cell} keeps changing. Check the wall sensors.")
            if not wall:
                self._frontier.forget()

    def _decide(self) -> bool:
        walls, here = self._map, self._map.bits([self.cell])
        while True:
            for side in _SIDES if self._untried else ():
                if (site := wall_site(self.cell, side)) in self._untried:
                    self._untried.remove(site)
                    self._ahead, self._rethink = [side], True
                    return True
            targets = (
                None if self.giving_up else self._frontier.targets(here) if self.reached_goal else self._goals
            )
            ends = self._home if targets is None else targets
            sure = walls.shortest_ways(here, ends, optimistic=False) if self.giving_up else None
            ways = sure or walls.shortest_ways(here, ends)
            if ways and len(ways) > 1:
                first = self.heading if self.reached_goal or sure else self._roomiest(ways)
                self._ahead, self._rethink = walls.walk(ways, first, optimistic=not sure)[::-1], False
                return True
            if not ways:
                if not self._doubt(here):
                    if targets is None:
                        raise RobotFault(
                            "Walls now shut the mouse off from its start. Check that none was moved."
                        )
                    self.giving_up = True
            elif targets is not None:
                self.look()  # a side of this very cell is in doubt
                self._frontier.think()
            elif self._frontier.thinking and not self.giving_up:
                self._frontier.think()  # at home, the mouse may as well finish its thought
            else:
                return False

    def _roomiest(self, ways: list[Cells]) -> Direction:
        """The first move that leaves the most shortest ways open, since any one of them may prove blocked."""
        walls, counts = self._map, dict.fromkeys(self._map.cells(ways[-1]), 1)
        if ways[1].bit_count() > 1:
            for layer, following in zip(ways[-2:0:-1], ways[:1:-1], strict=True):
                for cell in walls.cells(layer):
                    counts[cell] = sum(
                        counts[s.beyond(cell)] for s in _SIDES if walls.leads(cell, s, following)
                    )
        sides = [side for side in (self.heading, *_SIDES) if walls.leads(self.cell, side, ways[1])]
        return max(sides, key=lambda side: counts.get(side.beyond(self.cell), 0))

    def _doubt(self, here: Cells) -> bool:
        """Forget the walls that shut the mouse in, each once, so that they are looked at again."""
        walls = self._map
        inside = set(walls.cells(sum(walls.flood(here))))
        border = [
            (c, s) for c in inside for s in _SIDES if s.beyond(c) in walls and s.beyond(c) not in inside
        ]
        doubts = [side for side in border if wall_site(*side) not in self._doubted]
        for cell, side in doubts:
            self._doubted.add(wall_site(cell, side))
            self._untried.add(wall_site(cell, side))
            self._visited.discard(cell)
            walls.record(cell, side, None)
        self._frontier.forget()
        self.look()
        return bool(doubts)

    def _promise(self) -> None:
        """A straight through cells that were visited before teaches nothing, so it can be fast."""
        if self._racer:
            side = self._ahead[-1]
            straight = cells_along(self.cell, takewhile(side.__eq__, reversed(self._ahead)))[1:]
            if (cells := len(list(takewhile(self._visited.__contains__, straight)))) > 1:
                self._promised = cells
                self._racer.rush(side, cells)
