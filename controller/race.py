"""A whole contest: explore, then run the fastest route, faster each time, while time and runs remain."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from controller.exploration.dash import Dasher
from controller.exploration.explorer import Explorer
from controller.exploration.frontier import FastestFrontier
from controller.exploration.survey import MazeSurvey, sites_to_expect
from controller.planning.planner import Planner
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
_TURNING = 1.2  # times as long as the search speed alone would make it, that a move takes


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
    proven: bool = False
    """Whether the route's sides, and the walls that rule out a faster one, were all seen in this race."""
    from_file: bool = False
    """Whether the route is not proven, and was chosen by a saved map."""
    corrected: int = 0
    """The number of sides that have proved other than the saved map had them."""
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
        self._survey = MazeSurvey(walls)
        self._planner = Planner(contest.agility)
        self._save, self._last_saved = save, contest.now()
        self._highest_pace = self._last_pace = 1.0
        self._crashed_runs = 0
        self._doubts_the_route = False  # though its sides have all been seen
        self._checked_run: TimedRun | None = None  # the last trip to the goal that was made cell by cell
        self._route_cost = math.inf  # of the best corridor that was known when the route was planned

    def run(self) -> None:
        """Race until the runs or the time are used up. Raises the last of too many crashes."""
        while True:
            self._mouse = self._contest.start(max(self._budget.left, 0), self._highest_pace)
            self._dasher = Dasher(self._planner, self._follow, self._highest_pace)
            try:
                self._compete()
                break
            except Crash as crash:
                self._learn_from(crash)
                if self._has_no_run_left or self._budget.is_spent:
                    break
                if len(self._card.crashes) == _MOST_CRASHES:
                    raise
        if self._checked_run and not self._card.runs:  # there was no time for a faster one
            self._card.runs.append(self._checked_run)
            self._card.out_of_time = True
        if self._survey.corrected:
            self._save_map(race_is_over=True)

    def _compete(self) -> None:
        """Explore if need be. Then drive to the goal and back, again and again."""
        card, start = self._card, self._map.start
        self._pass_on_walls()
        if self._map.shortest_route():
            self._explorer(self._map, start).look()  # finding its place takes time that no plan allows for
        while not self._has_no_run_left:
            if not self._map.shortest_route() and not self._budget.is_spent:
                self._explore(self._explorer(self._map, start))
            if self._survey.seen.shortest_route():
                self._look_further(start)
            route = self._plan()
            if not route:
                return
            if self._budget.left < self._least_seconds(route):
                if not card.runs:
                    card.out_of_time = True
                return
            is_safe = self._survey.has_seen(route) and not self._doubts_the_route
            arrival = self._speed_run(route) if is_safe else self._check_run(route)
            if arrival is None:
                continue  # the map or the clock has changed the outlook, so plan again
            self._judge_route()
            if not self._come_home(arrival, route):
                return

    def _plan(self) -> Route | None:
        """Plan the fastest route on the map; or the fastest that has been seen, if a check must wait."""
        survey = self._survey
        route = self._plan_on(self._map)
        if not route or survey.has_seen(route) or not survey.seen.shortest_route():
            return route
        if self._runs_before_it_checks or not self._has_time_to_check(route):
            return self._plan_on(survey.seen)
        return route

    def _plan_on(self, walls: WallMap) -> Route | None:
        self._card.route = self._planner.plan(walls, walls.start, walls.goals)
        self._route_cost = self._planner.least_cost(walls)
        self._judge_route()
        return self._card.route

    def _judge_route(self) -> None:
        """Note on the scorecard what its route rests on, by all that has been seen since it was planned."""
        card, survey = self._card, self._survey
        card.proven = card.from_file = False
        if card.route:
            card.proven = survey.has_seen(card.route) and self._planner.is_unbeatable(
                self._route_cost, survey.seen
            )
            card.from_file = not card.proven and survey.has_hearsay

    def _learn_from(self, crash: Crash) -> None:
        """Note a crash, slow down, and keep more room."""
        card = self._card
        card.crashes.append(str(crash))
        self._survey.take_in_after_a_crash(self._mouse)
        self._card.corrected = self._survey.corrected
        self._judge_route()
        self._save_map()
        if card.runs and card.runs[-1].ended is None:
            card.runs[-1].ended = self._contest.now()
            self._crashed_runs += 1
            if self._crashed_runs % 2 == 0:  # perhaps the map is wrong, and not the pace
                self._doubts_the_route = True
        self._planner.margins.widen()
        self._highest_pace = max(_SLOWING * min(self._highest_pace, self._last_pace), _SLOWEST_PACE)

    # Runs

    @property
    def _has_no_run_left(self) -> bool:
        return len(self._card.runs) >= self._most_runs

    @property
    def _runs_before_it_checks(self) -> bool:
        """Whether to make a run before looking any further: it gives a time, and another run can follow."""
        return not self._card.runs and self._most_runs > 1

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

    def _round_trip_seconds(self, route: Route) -> float:
        """Find the time that a slow run and the way home take together."""
        return route.seconds * (1 / _FIRST_PACE + 1 / _RETURN_PACE) / self._highest_pace + 2 * SPARE_SECONDS

    @property
    def _seconds_a_move(self) -> float:
        """About how long a move takes in exploring."""
        agility = self._contest.agility
        return _TURNING * agility.cell / (agility.limits.search_speed * self._highest_pace)

    def _has_time_to_check(self, route: Route) -> bool:
        """Tell whether a run can still follow, if the route is first driven cell by cell."""
        there = len(route.moves) * self._seconds_a_move
        back = route.seconds / (_RETURN_PACE * self._highest_pace) + SPARE_SECONDS
        return self._budget.left > there + back + self._least_seconds(route)

    def _next_pace(self, route: Route) -> float:
        """Choose a pace that rises from run to run, to be full in the last that there is room for."""
        made = len(self._card.runs)
        fitting = max(self._budget.left - self._least_seconds(route), 0) // self._round_trip_seconds(route)
        to_follow = min(self._most_runs - made - 1, fitting)
        progress = made / (made + to_follow) if to_follow else 1
        return min(_FIRST_PACE + (1 - _FIRST_PACE) * progress, self._highest_pace)

    def _speed_run(self, route: Route) -> Cell | None:
        """Drive the route against the clock. Returns where the mouse rests; None if it has not set off."""
        self._last_pace = self._next_pace(route)
        route = route.paced(self._last_pace)
        self._pass_on_walls()
        run = TimedRun(began=self._contest.now(), planned=route.seconds)
        self._card.runs.append(run)
        run.seconds = self._follow(route, self._map.start)
        if run.seconds is None:  # the mouse knows of a wall that the map lacks
            self._card.runs.pop()
            self._doubts_the_route = True
            self._take_stock()
            return None
        run.ended = self._contest.now()
        self._card.found = True
        self._take_stock()
        return cells_along(self._map.start, route.moves)[-1]

    def _check_run(self, route: Route) -> Cell | None:
        """Drive the route cell by cell, looking. Returns where the mouse rests; None if that is no goal.

        If the route is wrong, the mouse explores on from there, and comes home.
        """
        self._doubts_the_route = False
        explorer = self._explorer(self._map, self._map.start)
        moves = route.moves[: len(route.moves) - route.braking_moves]
        began, entered = self._contest.now(), []
        for move in moves:
            explorer.look()
            self._check_map()
            if self._budget.is_spent:
                self._card.out_of_time = True
                return None
            if not explorer.move(move):
                self._explore(explorer)
                return None
            entered.append(self._contest.now())
            self._card.explore_moves += 1
        self._card.found = True
        if moves:
            planned = (len(moves) - 1) * self._seconds_a_move
            self._checked_run = TimedRun(began, planned, entered[-1], entered[-1] - entered[0])
        explorer.look()
        for move in route.moves[len(moves) :]:  # the room to brake in must be seen too
            if self._survey.has_seen(route) or not explorer.move(move):
                break
            self._card.explore_moves += 1
            explorer.look()
        self._take_stock()
        return explorer.cell

    def _come_home(self, cell: Cell, route: Route) -> bool:
        """Drive back to the start, if another run of this route can follow. Returns whether it can."""
        if self._has_no_run_left or (self._card.runs and not route.moves):
            return False
        if self._look_further(cell):
            return True
        back = self._planner.plan(self._survey.seen, cell, [self._map.start])
        if back:
            back = back.paced(_RETURN_PACE * self._highest_pace)
            if self._budget.left < back.seconds + SPARE_SECONDS + self._least_seconds(route):
                return False
        if not back or self._follow(back, cell) is None:
            self._explore(self._explorer(self._map, cell))
        else:
            self._take_stock()
        return True

    # Exploring

    def _explorer(self, walls: WallMap, cell: Cell) -> Explorer:
        """Make an explorer in this cell, that goes by one of the survey's two maps."""
        frontier = FastestFrontier(walls, self._planner.costs)
        return Explorer(self._mouse, walls, cell, frontier, self._dasher, self._survey)

    def _look_further(self, cell: Cell) -> bool:
        """Spend spare time on what could hide a faster route. Returns whether that has taken the mouse home.

        Sides of which nothing is known come first, then those that are only from the saved map or were read
        just once.
        """
        card, survey, budget = self._card, self._survey, self._budget
        if self._runs_before_it_checks:
            return not survey.has_hearsay and self._prove(self._map, cell, budget)
        if card.route and self._most_runs - len(card.runs) > 1:
            budget = budget.less(self._round_trip_seconds(card.route))  # so that two runs can follow
        went = self._prove(self._map, cell, budget)
        with survey.doubting():
            return self._prove(survey.seen, self._map.start if went else cell, budget) or went

    def _prove(self, walls: WallMap, cell: Cell, budget: TimeBudget) -> bool:
        """Explore, if this map proves no route and the budget has room. Returns whether it has explored."""
        if self._card.out_of_time or self._planner.is_proven(walls):
            return False
        turning_point = TurningPoint(budget, walls, optional=True)
        if turning_point.is_reached(cell, self._seconds_a_move):
            return False
        self._explore(self._explorer(walls, cell), turning_point)
        return True

    def _explore(self, explorer: Explorer, turning_point: TurningPoint | None = None) -> None:
        """Explore until the mouse is home, or the time is up. It turns back in time for one run."""
        card, began = self._card, self._contest.now()
        earlier_moves = card.explore_moves - explorer.moves
        turning_point = turning_point or TurningPoint(self._budget, explorer.map)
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
                explorer.take_in()
                self._save_map()
        if explorer.reached_goal:
            card.found = True
        self._take_stock()
        if card.found and explorer.giving_up and not self._planner.is_proven(explorer.map):
            card.out_of_time = True

    # The map

    def _pass_on_walls(self) -> None:
        """Tell the mouse of the sides that are beyond doubt. It would hand any other back as if seen."""
        with self._survey.doubting():
            self._mouse.expect(sites_to_expect(self._survey.seen))

    def _take_stock(self) -> None:
        """Stop at the end of a trip, put all that the mouse has seen on the map, and save it."""
        self._mouse.settle()
        self._survey.take_in(self._mouse)
        self._check_map(trip_is_over=True)
        self._save_map()

    def _check_map(self, trip_is_over: bool = False) -> None:
        """End the race with a MapError, if the saved map has proved to be another maze's."""
        survey = self._survey
        self._card.corrected = survey.corrected
        if survey.seems_another_maze and (trip_is_over or survey.has_compared_enough):
            self._mouse.settle()
            raise MapError("it is of another maze: several of its walls are not as the robot sees them")

    def _save_map(self, race_is_over: bool = False) -> None:
        """Save the map, but never while the saved one may prove to be another maze's."""
        survey = self._survey
        self._last_saved = self._contest.now()
        can_tell = survey.has_compared_enough or not survey.has_hearsay or (race_is_over and self._card.found)
        is_same_maze = not survey.corrected or (can_tell and not survey.seems_another_maze)
        if self._save and is_same_maze:
            self._save()
