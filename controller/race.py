"""A whole contest: explore, then run the fastest route, faster each time, while time and runs remain."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from controller.explore import Explorer
from controller.frontier import FastestFrontier
from controller.mapfile import MapError
from controller.planner import Planner
from controller.wallmap import WallMap
from hal.errors import Crash
from hal.model.grid import Cell, Site, cells_along
from hal.model.route import Agility, Route
from hal.mouse import RacingMouse

_FIRST_PACE = 0.7  # slow enough to come through a stall of the host, so that a race has a time
_RETURN_PACE, _SLOWEST_PACE = 0.8, 0.4
_SLOWING = 0.85  # after a crash
_MOST_CRASHES = 5
_MOST_SURPRISES = 2  # sides that may differ from a saved map, as misreadings would
_SAVE_SECONDS = 30.0  # between stops to save the map
_RUN_SHARE = 0.5  # of the time that exploring takes for a cell, the most that a run does
_SPARE_SECONDS = 1.2  # for coming to rest, turning to face the way, and leaving the cell


class Contest(Protocol):
    def now(self) -> float:
        """Seconds since it began."""

    def start(self, patience: float, pace: float) -> RacingMouse:
        """A mouse in the start cell, facing up. After a crash, this waits for it to be put back."""


@dataclass
class TimedRun:
    began: float
    """By the contest's clock."""
    planned: float
    ended: float | None = None
    seconds: float | None = None
    """By the robot's own estimate; None if it did not arrive."""


@dataclass
class Race:
    """Holds its results as it goes, so that they outlive a fault."""

    walls: WallMap
    time_limit: float = 600.0
    most_runs: int = 5
    save: Callable[[], None] | None = None
    """Called only at rest."""

    found: bool = False
    out_of_time: bool = False
    """Whether the clock cut the exploring short."""
    explore_moves: int = 0
    route: Route | None = None
    runs: list[TimedRun] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)

    def run(self, contest: Contest, agility: Agility) -> None:
        self._contest, self._planner = contest, Planner(agility, self.walls.width)
        self._inherited = dict(self.walls.seen)
        self._trusted, self._ceiling, self._last_pace = not self._inherited, 1.0, 1.0
        self._saved = self._contest.now()
        crashed_runs = 0
        while True:
            self._mouse = self._contest.start(max(self._time_left(), 0), self._ceiling)
            try:
                self._compete()
                return
            except Crash as crash:
                self.crashes.append(str(crash))
                self._save()
                if self.runs and self.runs[-1].ended is None:
                    self.runs[-1].ended, crashed_runs = self._contest.now(), crashed_runs + 1
                    self._trusted &= crashed_runs % 2 == 1  # perhaps the map is wrong, and not the pace
                self._ceiling = max(_SLOWING * min(self._ceiling, self._last_pace), _SLOWEST_PACE)
                if len(self.runs) == self.most_runs or self._time_left() <= 0:
                    return
                if len(self.crashes) == _MOST_CRASHES:
                    raise

    def _compete(self) -> None:
        self._teach()
        if not (self.out_of_time or self._is_proven()):
            self._explore(self._explorer())
        while len(self.runs) < self.most_runs:
            self.route = route = self._planner.plan(self.walls, self.walls.start, self.walls.goals)
            if not route:
                return
            if self._time_left() < self._duration(route):
                self.out_of_time |= not self.runs
                return
            if not (cell := self._run(route) if self._trusted else self._check(route)):
                continue
            if len(self.runs) == self.most_runs or (self.runs and not route.moves):
                return
            if not (back := self._planner.plan(self.walls, cell, [self.walls.start])):
                return
            back = back.paced(_RETURN_PACE * self._ceiling)
            if self._time_left() < back.seconds + _SPARE_SECONDS + self._duration(route):
                return
            if self._mouse.follow(back) is None:
                self._explore(self._explorer(cell))

    # Runs

    def _pace(self, run: int) -> float:
        share = run / (self.most_runs - 1) if self.most_runs > 1 else 1
        return min(_FIRST_PACE + (1 - _FIRST_PACE) * share, self._ceiling)

    def _duration(self, route: Route) -> float:
        """At the least."""
        return route.seconds / self._ceiling + _SPARE_SECONDS

    def _run(self, route: Route) -> Cell | None:
        """Returns where the mouse rests, or None if it is still at the start."""
        hurried = route.seconds / max(self._time_left() - _SPARE_SECONDS, 1e-3)
        self._last_pace = min(max(self._pace(len(self.runs)), hurried), self._ceiling)
        route = route.paced(self._last_pace)
        self.runs.append(run := TimedRun(self._contest.now(), route.seconds))
        run.seconds = self._mouse.follow(route)
        if run.seconds is None:  # the mouse knows of a wall that the map lacks
            self.runs.pop()
            self._trusted = False
            return None
        run.ended, self.found = self._contest.now(), True
        return cells_along(self.walls.start, route.moves)[-1]

    def _check(self, route: Route) -> Cell | None:
        """Drive the route cell by cell, looking. If it is wrong, explore on from there, and come home."""
        explorer = self._explorer()
        for move in route.moves[: len(route.moves) - route.braking_moves]:
            self._look(explorer)
            if self._time_left() <= 0:
                self.out_of_time = True
                return None
            if not explorer.move(move):
                self._explore(explorer)
                return None
            self.explore_moves += 1
        self.found = True
        self._look(explorer)
        self._trust()
        return explorer.cell

    # Exploring

    def _explorer(self, cell: Cell | None = None) -> Explorer:
        return Explorer(
            self._mouse, self.walls, cell or self.walls.start, FastestFrontier(self.walls, self._planner)
        )

    def _is_proven(self) -> bool:
        known = self._planner.plan(self.walls, self.walls.start, self.walls.goals)
        hoped = known and self._planner.plan(self.walls, self.walls.start, self.walls.goals, optimistic=True)
        return bool(known and hoped and known.seconds <= hoped.seconds + 1e-9)

    def _explore(self, explorer: Explorer) -> None:
        began, earlier_moves = self._contest.now(), self.explore_moves - explorer.moves
        self._could_turn_back = False
        if self.found:
            explorer.reached_goal = True
        while explorer.step():
            self.explore_moves = earlier_moves + explorer.moves
            arrived = not self.found and explorer.cell in self.walls.goals
            self.found |= arrived
            self._compare()
            per_move = (self._contest.now() - began) / max(explorer.moves, 1)
            if not explorer.giving_up and self.found and self._must_turn_back(explorer.cell, per_move):
                self.out_of_time = True
                explorer.give_up()
            if explorer.rushing:
                continue
            if self._time_left() <= 0:
                self.out_of_time = True
                break
            if self.save and (arrived or self._contest.now() - self._saved > _SAVE_SECONDS):
                self._mouse.settle()
                self._save()
        self.found |= explorer.reached_goal
        self._trust()

    def _must_turn_back(self, cell: Cell, per_move: float) -> bool:
        """Whether there is just time to go home and run once. With less, only a better route can help."""
        walls = self.walls
        if self._time_left() > 2 * walls.width * walls.height * per_move:
            self._could_turn_back = True
            return False
        from_home = walls.bits([walls.start])
        home = len(walls.flood(from_home, walls.bits([cell]), optimistic=False))
        run = len(walls.flood(from_home, walls.bits(walls.goals), optimistic=False))
        spare = self._time_left() - (home + _RUN_SHARE * run) * per_move - _SPARE_SECONDS
        self._could_turn_back |= spare > 0
        return self._could_turn_back and spare < 6 * per_move + _SPARE_SECONDS

    # The map

    def _look(self, explorer: Explorer) -> None:
        explorer.look()
        self._compare()

    def _surprises(self) -> list[Site]:
        return [site for site, wall in self._inherited.items() if self.walls.seen.get(site, wall) != wall]

    def _compare(self) -> None:
        if len(self._surprises()) > _MOST_SURPRISES:
            self._mouse.settle()
            raise MapError("it is of another maze: several of its walls are not as the robot sees them")

    def _trust(self) -> None:
        self._mouse.settle()
        if self.found or not self._surprises():
            self._inherited = {}
        self._trusted = True
        self._save()
        self._teach()

    def _teach(self) -> None:
        """Walls help the mouse to keep its place, but only a map that has been checked is passed on."""
        walls = self.walls
        corners = (((x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)) for x, y in walls.goals)
        sites = {
            (2 * four[0][0] + 1, 2 * four[0][1] + 1): False
            for four in corners
            if walls.goals.issuperset(four)
        }
        if self._trusted:
            sites |= walls.seen
        x, y = walls.start
        self._mouse.expect({(i - 2 * x, j - 2 * y): solid for (i, j), solid in sites.items()})

    def _save(self) -> None:
        """Never over a map that may yet prove to be another maze's."""
        self._saved = self._contest.now()
        if self.save and not self._surprises():
            self.save()

    def _time_left(self) -> float:
        return self.time_limit - self._contest.now()
