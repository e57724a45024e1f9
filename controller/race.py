"""A whole contest: explore, then run the fastest route, faster each time, while time and runs remain.

A route is driven at speed only if the mouse has seen all of its sides in this race. Any other route, such as
one from a saved map, is first checked cell by cell. `schedule` decides what there is time for.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from controller.exploration.dash import Dasher
from controller.exploration.explorer import Explorer
from controller.exploration.frontier import FastestFrontier
from controller.exploration.survey import MazeSurvey, sites_to_expect
from controller.planning.planner import Planner
from controller.schedule import Schedule, TurningPoint
from controller.wallmap import WallMap
from hal.errors import Crash
from hal.model.grid import Cell, cells_along
from hal.model.map_text import MapError
from hal.model.route import Agility, Route, SpeedRun
from hal.mouse import RacingMouse

# Both are judgements.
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

    def deviations(self) -> Mapping[Cell, float]:
        """Get the mm by which the mouse may have deviated from its last route, by cell from its start."""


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
    runs: list[SpeedRun] = field(default_factory=list)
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
        self._schedule = Schedule(contest.now, time_limit, contest.agility)
        self._survey = MazeSurvey(walls)
        self._planner = Planner(contest.agility)
        self._save, self._last_saved = save, contest.now()
        self._crashed_runs = 0
        self._route_is_suspect = False  # though its sides have all been seen
        self._checked_run: SpeedRun | None = None  # the last trip to the goal that was made cell by cell
        self._route_cost = math.inf  # of the best corridor that was known when the route was planned

    def run(self) -> None:
        """Race until the runs or the time are used up. Raises the last of too many crashes."""
        card = self._card
        while True:
            self._take_the_mouse()
            try:
                self._compete()
                break
            except Crash as crash:
                self._learn_from(crash)
                if self._runs_left <= 0 or self._schedule.left <= 0:
                    break
                if len(card.crashes) == _MOST_CRASHES:
                    raise
        if self._checked_run and not card.runs:  # there was no time for a faster one
            card.runs.append(self._checked_run)
            card.out_of_time = True
        if self._survey.corrected:
            self._save_map(is_final=card.found)

    @property
    def _runs_left(self) -> int:
        return self._most_runs - len(self._card.runs)

    @property
    def _runs_first(self) -> bool:
        """Whether to make a run before looking any further: it gives a time, and another run can follow."""
        return not self._card.runs and self._most_runs > 1

    def _take_the_mouse(self) -> None:
        """Wait until the mouse stands in the start cell, at the beginning or after a crash."""
        pace = self._schedule.highest_pace
        self._mouse = self._contest.start(max(self._schedule.left, 0), pace)
        self._dasher = Dasher(self._planner, self._follow, pace)

    def _compete(self) -> None:
        """Explore if need be. Then drive to the goal and back, again and again."""
        self._tell_mouse_the_walls()
        if self._map.shortest_route():
            self._explorer(self._map, self._map.start).look()  # localisation takes time that no plan has
        while self._runs_left > 0:
            route = self._find_a_route()
            if not route:
                return
            if not self._schedule.has_time_to_run(route):
                if not self._card.runs:
                    self._card.out_of_time = True
                return
            is_safe = self._survey.has_seen(route) and not self._route_is_suspect
            arrival = self._speed_run(route) if is_safe else self._check_run(route)
            if arrival is None:
                continue  # the map or the clock has changed the outlook, so plan again
            self._judge_route()
            if not self._come_home(arrival, route):
                return

    def _learn_from(self, crash: Crash) -> None:
        """Note a crash, slow down, and keep more room."""
        card = self._card
        card.crashes.append(str(crash))
        self._survey.take_in_after_a_crash(self._mouse)
        card.corrected = self._survey.corrected
        self._judge_route()
        self._save_map()
        if card.runs and card.runs[-1].ended is None:
            card.runs[-1] = card.runs[-1]._replace(ended=self._contest.now())
            self._crashed_runs += 1
            if self._crashed_runs % 2 == 0:  # perhaps the map is wrong, and not the pace
                self._route_is_suspect = True
        self._planner.margins.widen()
        self._schedule.slow_down()

    # Choosing the route

    def _find_a_route(self) -> Route | None:
        """Explore as far as is worthwhile, and plan the fastest route on the map.

        If that route has unseen sides and cannot be checked now, plan the fastest that has been seen.
        """
        survey, start = self._survey, self._map.start
        if not self._map.shortest_route() and self._schedule.left > 0:
            self._explore(self._explorer(self._map, start))
        if survey.seen.shortest_route():
            self._look_further(start)
        route = self._plan_on(self._map)
        if not route or survey.has_seen(route) or not survey.seen.shortest_route():
            return route
        if self._runs_first or not self._schedule.has_time_to_check(route):
            return self._plan_on(survey.seen)
        return route

    def _plan_on(self, walls: WallMap) -> Route | None:
        """Plan the fastest route on one of the survey's two maps, and put it on the scorecard."""
        self._card.route = self._planner.plan(walls, walls.start, walls.goals)
        self._route_cost = self._planner.least_cost(walls)
        self._judge_route()
        return self._card.route

    def _judge_route(self) -> None:
        """Note on the scorecard what its route rests on, by all that has been seen since it was planned."""
        card, survey = self._card, self._survey
        is_seen = card.route is not None and survey.has_seen(card.route)
        card.proven = is_seen and self._planner.is_unbeatable(self._route_cost, survey.seen)
        card.from_file = card.route is not None and not card.proven and survey.has_unchecked_sides

    # Driving it

    def _speed_run(self, route: Route) -> Cell | None:
        """Drive the route against the clock. Returns where the mouse rests; None if it has not set off."""
        card = self._card
        route = route.paced(self._schedule.next_pace(route, len(card.runs), self._most_runs))
        self._tell_mouse_the_walls()
        card.runs.append(SpeedRun(None, None, route.seconds, began=self._contest.now()))
        seconds = self._follow(route, self._map.start)
        if seconds is None:  # the mouse knows of a wall that the map lacks
            card.runs.pop()
            self._route_is_suspect = True
            self._end_trip()
            return None
        card.runs[-1] = card.runs[-1]._replace(seconds=seconds, ended=self._contest.now())
        card.found = True
        self._end_trip()
        return cells_along(self._map.start, route.moves)[-1]

    def _check_run(self, route: Route) -> Cell | None:
        """Drive the route cell by cell, looking. Returns where the mouse rests; None if that is no goal.

        If the route is wrong, the mouse explores on from there, and comes home.
        """
        self._route_is_suspect = False
        explorer = self._explorer(self._map, self._map.start)
        moves = route.moves[: len(route.moves) - route.braking_moves]
        began, entered = self._contest.now(), []
        for move in moves:
            explorer.look()
            self._check_map()
            if self._schedule.left <= 0:
                self._card.out_of_time = True
                return None
            if not explorer.move(move):
                self._explore(explorer)
                return None
            entered.append(self._contest.now())
            self._card.explore_moves += 1
        self._card.found = True
        if moves:
            planned = (len(moves) - 1) * self._schedule.seconds_a_move
            self._checked_run = SpeedRun(entered[-1] - entered[0], None, planned, began, entered[-1])
        self._check_room_to_brake(explorer, route)
        self._end_trip()
        return explorer.cell

    def _check_room_to_brake(self, explorer: Explorer, route: Route) -> None:
        """Drive on into the goal, until the sides that the route passes as it brakes have been seen."""
        explorer.look()
        for move in route.moves[len(route.moves) - route.braking_moves :]:
            if self._survey.has_seen(route) or not explorer.move(move):
                return
            self._card.explore_moves += 1
            explorer.look()

    def _come_home(self, cell: Cell, route: Route) -> bool:
        """Drive back to the start, if another run of this route can follow. Returns whether it can."""
        if self._runs_left <= 0 or (self._card.runs and not route.moves):
            return False
        if self._look_further(cell):
            return True
        back = self._planner.plan(self._survey.seen, cell, [self._map.start])
        if back and not self._schedule.has_time_to_return(back, route):
            return False
        if back and self._follow(back.paced(self._schedule.return_pace), cell) is not None:
            self._end_trip()
        else:
            self._explore(self._explorer(self._map, cell))
        return True

    def _follow(self, route: Route, start: Cell) -> float | None:
        """Have the mouse drive a route, and learn how well it keeps to the line, even if it crashes."""
        try:
            return self._mouse.follow(route)
        finally:
            home_x, home_y = self._map.start
            by_cell = {(home_x + x, home_y + y): mm for (x, y), mm in self._contest.deviations().items()}
            self._planner.margins.learn(route, start, by_cell)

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
        route, survey = self._card.route, self._survey
        if self._runs_first:
            return not survey.has_unchecked_sides and self._prove(self._map, cell, reserve=0)
        reserve = 0.0
        if route and self._runs_left > 1:
            reserve = self._schedule.round_trip_seconds(route)  # so that two runs can follow
        went = self._prove(self._map, cell, reserve)
        with survey.only_firm_walls():
            return self._prove(survey.seen, self._map.start if went else cell, reserve) or went

    def _prove(self, walls: WallMap, cell: Cell, reserve: float) -> bool:
        """Explore, if this map proves no route and `reserve` seconds will be left. Returns whether it has."""
        if self._card.out_of_time or self._planner.is_proven(walls):
            return False
        turning_point = TurningPoint(self._schedule, walls, optional=True, reserve=reserve)
        if turning_point.is_reached(cell, self._schedule.seconds_a_move):
            return False
        self._explore(self._explorer(walls, cell), turning_point)
        return True

    def _explore(self, explorer: Explorer, turning_point: TurningPoint | None = None) -> None:
        """Explore until the mouse is home, or the time is up. It turns back in time for one run."""
        card, began = self._card, self._contest.now()
        earlier_moves = card.explore_moves - explorer.moves
        turning_point = turning_point or TurningPoint(self._schedule, explorer.map)
        explorer.reached_goal |= card.found
        self._dasher.most_moves = 0  # until it is known how long a move takes
        while explorer.step():
            card.explore_moves = earlier_moves + explorer.moves
            first_arrival = not card.found and explorer.cell in self._map.goals
            card.found |= first_arrival
            self._check_map()
            self._watch_the_clock(explorer, turning_point, began)
            if explorer.rushing:
                continue  # it cannot stop now
            if self._schedule.left <= 0:
                card.out_of_time = True
                break
            if self._save and (first_arrival or self._contest.now() - self._last_saved > _SAVE_SECONDS):
                self._mouse.settle()
                explorer.take_in()
                self._save_map()
        card.found |= explorer.reached_goal
        self._end_trip()
        if card.found and explorer.giving_up and not self._planner.is_proven(explorer.map):
            card.out_of_time = True

    def _watch_the_clock(self, explorer: Explorer, turning_point: TurningPoint, began: float) -> None:
        """Send the explorer home at its turning point, and allow no dash that would carry it beyond."""
        seconds_a_move = (self._contest.now() - began) / max(explorer.moves, 1)
        may_turn_back = self._card.found and not explorer.giving_up
        if may_turn_back and turning_point.is_reached(explorer.cell, seconds_a_move):
            explorer.give_up()
        self._dasher.most_moves = turning_point.free_moves(seconds_a_move, explorer.giving_up)

    # Keeping the map

    def _tell_mouse_the_walls(self) -> None:
        """Tell the mouse of the sides that are certain. It would hand any other back as if it had seen it."""
        with self._survey.only_firm_walls():
            self._mouse.expect(sites_to_expect(self._survey.seen))

    def _end_trip(self) -> None:
        """Stop, put all that the mouse has seen on the map, and save it."""
        self._mouse.settle()
        self._survey.take_in(self._mouse)
        self._check_map(trip_is_over=True)
        self._save_map()

    def _check_map(self, trip_is_over: bool = False) -> None:
        """End the race with a MapError, if the saved map has proved to be another maze's."""
        self._card.corrected = self._survey.corrected
        if self._survey.is_another_maze(trip_is_over):
            self._mouse.settle()
            raise MapError("it is of another maze: several of its walls are not as the robot sees them")

    def _save_map(self, is_final: bool = False) -> None:
        """Save the map if that is safe. It `is_final` at the end of a race that has reached the goal."""
        self._last_saved = self._contest.now()
        if self._save and self._survey.may_replace_saved_map(is_final):
            self._save()
