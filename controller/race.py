"""A whole contest: explore, then run the fastest route, while time and runs remain and the score can gain.

A route is driven at speed only if the mouse has seen all of its sides in this race. Any other route, such as
one from a saved map, is first checked cell by cell. `schedule` decides what there is time for, `scoring`
what pays, and `scouting` does the exploring.
"""

import math
from collections.abc import Callable
from statistics import fmean

from controller.contest import Contest, Scorecard
from controller.exploration.survey import MazeSurvey
from controller.map_keeper import MapKeeper
from controller.planning.planner import Planner
from controller.rules import Rules
from controller.schedule import Schedule
from controller.scoring import Scorer
from controller.scouting import Scouting
from controller.trips import Trips
from controller.wallmap import WallMap
from hal.errors import ButtonStop, Crash, RobotFault
from hal.model.grid import Cell, cells_along
from hal.model.route import Route

_MOST_CRASHES = 5  # a judgement
_WALLED_IN = "The goal, which the robot had reached, now seems walled off. Put it back, facing the way out."


class Race:
    """The strategy of one race. It fills in the map and the scorecard that it is given."""

    def __init__(
        self,
        contest: Contest,
        walls: WallMap,
        card: Scorecard,
        *,
        rules: Rules,
        most_runs: int,
        save: Callable[[], None] | None = None,
        set_aside: Callable[[], None] | None = None,
    ) -> None:
        """`most_runs` counts only speed runs.

        `save` stores the map, and is called only while the robot is at rest. `set_aside` is called before
        the map is forgotten, if the operator orders that.
        """
        self._contest, self._map, self._card = contest, walls, card
        self._rules, self._most_runs = rules, most_runs
        self._schedule = Schedule(contest.now, rules, contest.agility)
        self._keeper, self._planner = MapKeeper(walls, contest.now, save, set_aside), Planner(contest.agility)
        self._scorer = Scorer(rules, fmean(self._planner.costs.values()))
        self._crashed_runs = 0
        self._route_is_suspect = False  # though its sides have all been seen
        self._route_cost = math.inf  # of the best corridor that was known when the route was planned

    def run(self) -> None:
        """Race until the runs or the time are used up. Raises the last of too many crashes."""
        card = self._card
        stopped_by: RobotFault | None = None
        while True:
            if not self._take_the_mouse(stopped_by):
                break
            try:
                self._compete()
                break
            except (Crash, ButtonStop) as fault:
                stopped_by = fault
                self._note_a_stop(fault)
                if not self._can_go_on and isinstance(fault, Crash):
                    break
                if not self._can_go_on or len(card.crashes) == _MOST_CRASHES:
                    raise
        if card.check and not card.runs:  # there was no room for a faster one
            card.runs.append(card.check)
            card.search = None if card.search is card.check else card.search
            card.out_of_time |= self._departures_left > 0
        if self._survey.corrected:
            self._keeper.save(is_final=card.found)

    @property
    def _can_go_on(self) -> bool:
        return self._runs_left > 0 and self._schedule.left > 0

    @property
    def _departures_left(self) -> float:
        return self._rules.runs - self._card.departures

    @property
    def _runs_left(self) -> int:
        return int(min(self._most_runs - len(self._card.runs), self._departures_left))

    @property
    def _runs_first(self) -> bool:
        """Whether to make a run before looking any further: it gives a time, and another run can follow."""
        return not self._card.runs and self._runs_left > 1

    @property
    def _survey(self) -> MazeSurvey:
        return self._keeper.survey

    def _take_the_mouse(self, stopped_by: RobotFault | None) -> bool:
        """Wait until the mouse stands in the start cell. Returns False if the time runs out first."""
        try:
            orders = self._contest.get_ready(max(self._schedule.left, 0), stopped_by)
        except RobotFault:
            if not stopped_by or self._schedule.left > 0:
                raise
            self._card.out_of_time = True
            return False
        self._schedule.obey(orders.pace)
        if orders.forget_map:
            self._keeper.forget()
            self._planner, self._route_is_suspect = Planner(self._contest.agility), False
        self._trips = Trips(self._contest, self._card, self._keeper, self._planner, self._schedule)
        self._scouting = Scouting(self._trips, self._scorer)
        return True

    def _compete(self) -> None:
        """Explore if need be. Then drive to the goal and back, again and again."""
        self._trips.tell_mouse_the_walls()
        if self._map.shortest_route():
            self._scouting.look_at_the_start()  # localisation takes time that no plan has
        while self._runs_left > 0:
            route = self._find_a_route()
            if not route and self._survey.has_reached_goal and self._can_go_on:
                raise Crash(_WALLED_IN)
            if not route or self._runs_left <= 0:
                return
            if not self._schedule.has_time_to_run(route, after=self._trips.stop_to_go):
                if not self._card.runs:
                    self._card.out_of_time = True
                return
            if self._survey.has_seen(route) and not self._route_is_suspect:
                arrival = self._speed_run(route)
            else:
                self._route_is_suspect = False
                arrival = self._scouting.check(route)
            if arrival is None:
                continue  # the map or the clock has changed the outlook, so plan again
            self._judge_route()
            if not self._come_home(arrival, route):
                return

    def _note_a_stop(self, fault: Crash | ButtonStop) -> None:
        """Note a crash, or a stop by the operator. Only crashes that recur slow the mouse everywhere."""
        card = self._card
        self._trips.count_bumps()
        self._survey.take_in_after_a_crash(self._trips.mouse)
        card.corrected = self._survey.corrected
        self._judge_route()
        self._keeper.save()
        in_a_run = bool(card.runs) and card.runs[-1].ended is None
        if in_a_run:
            card.runs[-1] = card.runs[-1]._replace(ended=self._contest.now())
        if isinstance(fault, ButtonStop):
            card.aborts += 1
            return
        card.crashes.append(str(fault))
        self._crashed_runs += in_a_run
        if in_a_run and self._crashed_runs % 2 == 0:  # perhaps the map is wrong, and not the pace
            self._route_is_suspect = True
        self._schedule.hold_pace()
        if len(card.crashes) > 1:
            self._schedule.slow_down()

    # Choosing the route

    def _find_a_route(self) -> Route | None:
        """Explore as far as is worthwhile, and plan the fastest route on the map.

        If that route has unseen sides and cannot be checked now, plan the fastest that has been seen.
        """
        survey, start = self._survey, self._map.start
        if not self._map.shortest_route() and self._schedule.left > 0:
            self._scouting.explore(start)
        if survey.seen.shortest_route():
            self._look_further(start)
        route = self._plan_on(self._map)
        if not route or survey.has_seen(route) or not survey.seen.shortest_route():
            return route
        may_check = self._departures_left > 1 and self._schedule.has_time_to_check(route)
        if self._runs_first or not may_check:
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
        self._trips.tell_mouse_the_walls()
        self._trips.wait_to_leave()
        route = self._planner.at_pace(
            route, self._map.start, self._schedule.take_pace(self._wanted_pace(route))
        )
        card.runs.append(run := self._trips.new_run(route.seconds))
        card.departures += 1
        bumps = self._contest.bumps
        seconds = self._trips.follow(route, self._map.start)
        if seconds is None:  # the mouse knows of a wall that the map lacks
            card.runs.pop()
            card.departures -= 1
            self._route_is_suspect = True
            self._trips.end(self._map.start)
            return None
        started = run.began + self._contest.lap.lead_seconds
        felt = self._contest.bumps - bumps or None
        card.runs[-1] = run._replace(
            seconds=seconds, contacts=felt, started=started, ended=self._contest.now()
        )
        self._trips.note_the_goal()
        arrival = cells_along(self._map.start, route.moves)[-1]
        self._trips.end(arrival)
        return arrival

    def _wanted_pace(self, route: Route) -> float:
        """Choose a run's pace: one that rises from run to run, unless the rules charge for that time."""
        schedule = self._schedule
        if not self._rules.charges_for_time:
            return schedule.rising_pace(route, len(self._card.runs), self._runs_left)
        may_retry = self._runs_left > 1 and schedule.has_time_to_run(
            route, after=schedule.round_trip_seconds(route)
        )
        now = self._contest.now()
        return self._scorer.best_pace(
            route.seconds, now, self._card.is_touched, self._card.best_score(self._rules), may_retry
        )

    def _come_home(self, cell: Cell, route: Route) -> bool:
        """Drive back to the start, if another run of this route can follow and may pay. Tells if so."""
        if self._runs_left <= 0 or (self._card.runs and not route.moves):
            return False
        back = self._planner.plan(self._survey.seen, cell, [self._map.start])
        after = self._schedule.until_next_run(back or route)
        if back and not self._may_score_better(route, cell, after):
            return False
        if self._look_further(cell):
            return True
        if back and not self._schedule.has_time_to_run(route, after):
            return False
        if back and self._trips.follow(back.paced(self._schedule.return_pace), cell) is not None:
            self._trips.end(self._map.start)
        else:
            self._scouting.explore(cell)
        return True

    def _may_score_better(self, route: Route, cell: Cell, after: float) -> bool:
        """Tell whether a run `after` so many seconds may beat the best, by exploring on the way too."""
        schedule = self._schedule
        score = self._rules.score(
            route.seconds / schedule.highest_pace, self._contest.now() + after, self._card.is_touched
        )
        gain = self._scorer.gain_from_exploring(self._map, cell, schedule.seconds_a_move)
        return score - max(gain, 0) < self._card.best_score(self._rules) or not self._card.runs

    # Looking for a better one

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
        """Explore to prove a route on this map, unless that takes the last run. Returns whether it has."""
        takes_the_last_run = cell == self._map.start and self._departures_left < 2
        return not takes_the_last_run and self._scouting.prove(walls, cell, reserve)
