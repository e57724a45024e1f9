"""A whole contest: explore, then run the fastest route, faster each time, while time and runs remain."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from controller.dash import Dasher
from controller.explorer import Explorer
from controller.frontier import FastestFrontier
from controller.map_trust import MapTrust
from controller.planner import Planner
from controller.time_budget import SPARE_SECONDS, TimeBudget, TurningPoint
from controller.wallmap import WallMap
from hal.errors import Crash
from hal.model.grid import Cell, cells_along
from hal.model.map_text import MapError
from hal.model.route import Agility, Route
from hal.mouse import RacingMouse

# A pace is a share of the planned speeds.
_FIRST_PACE = 0.7  # found in simulation to come through a stall of the host, so that a race has a time

# Set by judgement.
_RETURN_PACE, _SLOWEST_PACE = 0.8, 0.4
_SLOWING = 0.85  # after a crash
_MOST_CRASHES = 5
_SAVE_SECONDS = 30.0  # between stops to save the map


class Contest(Protocol):
    """Where a race is held: on the grid, in a simulation or on the floor."""

    @property
    def agility(self) -> Agility:
        """What a planner must know of the robot."""

    def now(self) -> float:
        """Get the seconds since it began."""

    def start(self, patience: float, pace: float) -> RacingMouse:
        """Get a mouse in the start cell, facing up, that searches at this pace.

        After a crash, this waits up to `patience` seconds for it to be put back.
        """

    def strays(self) -> Mapping[Cell, float]:
        """Get the mm by which the mouse may have left its last route, by cell, counted from its start."""


@dataclass
class TimedRun:
    """One speed run, as the robot saw it. `began` and `ended` are by the contest's clock."""

    began: float
    planned: float
    """The seconds that it should take."""
    ended: float | None = None
    seconds: float | None = None
    """None if it did not arrive."""


@dataclass
class Scorecard:
    """What a race has achieved so far. It is filled in on the way, so that it outlives a fault."""

    found: bool = False
    """Whether the goal has been reached."""
    out_of_time: bool = False
    """Whether the clock cut the exploring short."""
    explore_moves: int = 0
    route: Route | None = None
    runs: list[TimedRun] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)


class Race:
    """The strategy of one race. It fills in the map and the scorecard that it is given."""

    def __init__(
        self,
        contest: Contest,
        walls: WallMap,
        card: Scorecard,
        *,
        time_limit: float,
        most_runs: int,
        save: Callable[[], None] | None = None,
    ) -> None:
        """`save` stores the map, and is called only while the robot is at rest."""
        self._contest, self._map, self._card = contest, walls, card
        self._most_runs = most_runs
        self._budget = TimeBudget(contest.now, time_limit)
        self._trust = MapTrust(walls)
        self._planner = Planner(contest.agility)
        self._save, self._last_saved = save, contest.now()
        self._highest_pace = self._last_pace = 1.0
        self._crashed_runs = 0

    def run(self) -> None:
        """Race until the runs or the time are used up. Raises the last of too many crashes."""
        while True:
            self._mouse = self._contest.start(max(self._budget.left, 0), self._highest_pace)
            self._dasher = Dasher(self._planner, self._follow, self._highest_pace)
            try:
                self._compete()
                return
            except Crash as crash:
                self._learn_from(crash)
                if self._has_no_run_left or self._budget.is_spent:
                    return
                if len(self._card.crashes) == _MOST_CRASHES:
                    raise

    def _compete(self) -> None:
        """Explore if need be. Then drive to the goal and back, again and again."""
        card = self._card
        self._mouse.expect(self._trust.sites_to_expect())
        if not card.out_of_time and not self._planner.is_proven(self._map):
            self._explore(self._explorer(self._map.start))
        while not self._has_no_run_left:
            card.route = route = self._planner.plan(self._map, self._map.start, self._map.goals)
            if not route:
                return
            if self._budget.left < self._least_seconds(route):
                if not card.runs:
                    card.out_of_time = True
                return
            arrival = self._speed_run(route) if self._trust.trusted else self._check_run(route)
            if arrival is None:
                continue  # the map or the clock has changed the outlook, so plan again
            if not self._come_home(arrival, route):
                return

    def _learn_from(self, crash: Crash) -> None:
        """Note a crash, slow down, and keep more room."""
        card = self._card
        card.crashes.append(str(crash))
        self._save_map()
        if card.runs and card.runs[-1].ended is None:
            card.runs[-1].ended = self._contest.now()
            self._crashed_runs += 1
            if self._crashed_runs % 2 == 0:  # perhaps the map is wrong, and not the pace
                self._trust.trusted = False
        self._planner.margins.widen()
        self._highest_pace = max(_SLOWING * min(self._highest_pace, self._last_pace), _SLOWEST_PACE)

    # Runs

    @property
    def _has_no_run_left(self) -> bool:
        return len(self._card.runs) >= self._most_runs

    def _follow(self, route: Route, start: Cell) -> float | None:
        """Have the mouse drive a route, and learn how well it keeps to the line, even if it crashes."""
        try:
            return self._mouse.follow(route)
        finally:
            home_x, home_y = self._map.start
            strays = {(home_x + x, home_y + y): mm for (x, y), mm in self._contest.strays().items()}
            self._planner.margins.learn(route, start, strays)

    def _least_seconds(self, route: Route) -> float:
        """Find the time that a run needs at the highest pace that is still allowed."""
        return route.seconds / self._highest_pace + SPARE_SECONDS

    def _next_pace(self, route: Route) -> float:
        """Choose a pace that rises from run to run, to be full in the last that there is room for."""
        made = len(self._card.runs)
        there_and_back = route.seconds * (1 / _FIRST_PACE + 1 / _RETURN_PACE) / self._highest_pace
        fitting = max(self._budget.left - self._least_seconds(route), 0) // (
            there_and_back + 2 * SPARE_SECONDS
        )
        to_follow = min(self._most_runs - made - 1, fitting)
        progress = made / (made + to_follow) if to_follow else 1
        return min(_FIRST_PACE + (1 - _FIRST_PACE) * progress, self._highest_pace)

    def _speed_run(self, route: Route) -> Cell | None:
        """Drive the route against the clock. Returns where the mouse rests; None if it has not set off."""
        self._last_pace = self._next_pace(route)
        route = route.paced(self._last_pace)
        run = TimedRun(began=self._contest.now(), planned=route.seconds)
        self._card.runs.append(run)
        run.seconds = self._follow(route, self._map.start)
        if run.seconds is None:  # the mouse knows of a wall that the map lacks
            self._card.runs.pop()
            self._trust.trusted = False
            return None
        run.ended = self._contest.now()
        self._card.found = True
        return cells_along(self._map.start, route.moves)[-1]

    def _check_run(self, route: Route) -> Cell | None:
        """Drive the route cell by cell, looking. Returns where the mouse rests; None if that is no goal.

        If the route is wrong, the mouse explores on from there, and comes home.
        """
        explorer = self._explorer(self._map.start)
        for move in route.moves[: len(route.moves) - route.braking_moves]:
            explorer.look()
            self._check_map()
            if self._budget.is_spent:
                self._card.out_of_time = True
                return None
            if not explorer.move(move):
                self._explore(explorer)
                return None
            self._card.explore_moves += 1
        self._card.found = True
        explorer.look()
        self._check_map()
        self._confirm_map()
        return explorer.cell

    def _come_home(self, cell: Cell, route: Route) -> bool:
        """Drive back to the start, if another run of this route can follow. Returns whether it can."""
        if self._has_no_run_left or (self._card.runs and not route.moves):
            return False
        back = self._planner.plan(self._map, cell, [self._map.start])
        if not back:
            return False
        back = back.paced(_RETURN_PACE * self._highest_pace)
        if self._budget.left < back.seconds + SPARE_SECONDS + self._least_seconds(route):
            return False
        if self._follow(back, cell) is None:
            self._explore(self._explorer(cell))
        return True

    # Exploring

    def _explorer(self, cell: Cell) -> Explorer:
        frontier = FastestFrontier(self._map, self._planner.costs)
        return Explorer(self._mouse, self._map, cell, frontier, self._dasher)

    def _explore(self, explorer: Explorer) -> None:
        """Explore until the mouse is home, or the time is up. It turns back in time for one run."""
        card, began = self._card, self._contest.now()
        earlier_moves = card.explore_moves - explorer.moves
        turning_point = TurningPoint(self._budget, self._map)
        if card.found:
            explorer.reached_goal = True
        self._dasher.most_moves = 0  # until it is known how long a move takes
        while explorer.step():
            card.explore_moves = earlier_moves + explorer.moves
            first_arrival = not card.found and explorer.cell in self._map.goals
            if first_arrival:
                card.found = True
            self._check_map()
            seconds_a_move = (self._contest.now() - began) / max(explorer.moves, 1)
            if (
                card.found
                and not explorer.giving_up
                and turning_point.is_reached(explorer.cell, seconds_a_move)
            ):
                explorer.give_up()
            self._dasher.most_moves = turning_point.free_moves(seconds_a_move, explorer.giving_up)
            if explorer.rushing:
                continue  # it cannot stop now
            if self._budget.is_spent:
                card.out_of_time = True
                break
            if self._save and (first_arrival or self._contest.now() - self._last_saved > _SAVE_SECONDS):
                self._mouse.settle()
                self._save_map()
        if explorer.reached_goal:
            card.found = True
        self._confirm_map()
        if card.found and explorer.giving_up and not self._planner.is_proven(self._map):
            card.out_of_time = True

    # The map

    def _check_map(self) -> None:
        """End the race with a MapError, if the saved map has proved to be another maze's."""
        if self._trust.is_of_another_maze:
            self._mouse.settle()
            raise MapError("it is of another maze: several of its walls are not as the robot sees them")

    def _confirm_map(self) -> None:
        """Stop, trust the map from now on, save it, and pass its walls on to the mouse."""
        self._mouse.settle()
        self._trust.confirm(self._card.found)
        self._save_map()
        self._mouse.expect(self._trust.sites_to_expect())

    def _save_map(self) -> None:
        self._last_saved = self._contest.now()
        if self._save and self._trust.may_be_saved:
            self._save()
