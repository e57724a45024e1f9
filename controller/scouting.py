"""The trips of a race that are made cell by cell: exploring against the clock, and checking a route."""

from controller.exploration.dash import Dasher
from controller.exploration.explorer import Explorer
from controller.exploration.frontier import FastestFrontier
from controller.schedule import TurningPoint
from controller.scoring import Scorer
from controller.trips import Trips
from controller.wallmap import WallMap
from hal.model.grid import Cell
from hal.model.route import Route


class Scouting:
    """Sends explorers out for a race, and calls them home when there is no more time or no more to gain."""

    def __init__(self, trips: Trips, scorer: Scorer) -> None:
        self._trips, self._scorer = trips, scorer
        self._card, self._planner, self._schedule = trips.card, trips.planner, trips.schedule
        self._survey = trips.keeper.survey
        self._map = self._survey.map
        self._dasher = Dasher(trips.planner, trips.follow, trips.schedule.search_pace)

    def look_at_the_start(self) -> None:
        """Put the start cell's walls on the map. For that the mouse must find its place."""
        self._explorer(self._map, self._map.start).look()

    def explore(self, cell: Cell) -> None:
        """Explore from this cell, until the mouse is home or the time is up."""
        self._explore(self._explorer(self._map, cell))

    def prove(self, walls: WallMap, cell: Cell, reserve: float) -> bool:
        """Explore, if this map proves no route and `reserve` seconds will be left. Returns whether it has.

        `walls` is either of the survey's two maps.
        """
        if self._card.out_of_time or self._planner.is_proven(walls) or not self._exploring_pays(walls, cell):
            return False
        turning_point = TurningPoint(self._schedule, walls, optional=True, reserve=reserve)
        if turning_point.is_reached(cell, self._schedule.seconds_a_move):
            return False
        self._explore(self._explorer(walls, cell), turning_point)
        return True

    def check(self, route: Route) -> Cell | None:
        """Drive a route cell by cell, looking. Returns where the mouse rests; None if that is no goal.

        If the route is wrong, the mouse explores on from there, and comes home.
        """
        card, trips, schedule = self._card, self._trips, self._schedule
        explorer = self._explorer(self._map, self._map.start)
        moves = route.moves[: len(route.moves) - route.braking_moves]
        trips.wait_to_leave()
        run = trips.new_run((len(moves) - 1) * schedule.seconds_a_move)
        entered: list[float] = []
        for move in moves:
            explorer.look()
            trips.check_map()
            if schedule.left <= 0:
                card.out_of_time = True
                return None
            if not explorer.move(move):
                self._explore(explorer)
                return None
            card.departures += not entered
            entered.append(schedule.now())
            card.explore_moves += 1
        trips.note_the_goal()
        if moves:
            card.check = run._replace(seconds=entered[-1] - entered[0], started=entered[0], ended=entered[-1])
            card.search = card.search or card.check
        self._check_room_to_brake(explorer, route)
        trips.end(explorer.cell)
        return explorer.cell

    def _check_room_to_brake(self, explorer: Explorer, route: Route) -> None:
        """Drive on into the goal, until the sides that the route passes as it brakes have been seen."""
        explorer.look()
        for move in route.moves[len(route.moves) - route.braking_moves :]:
            if self._survey.has_seen(route) or not explorer.move(move):
                return
            self._card.explore_moves += 1
            explorer.look()

    def _explorer(self, walls: WallMap, cell: Cell) -> Explorer:
        """Make an explorer in this cell, that goes by one of the survey's two maps."""
        frontier = FastestFrontier(walls, self._planner.costs)
        return Explorer(self._trips.mouse, walls, cell, frontier, self._dasher, self._survey)

    def _exploring_pays(self, walls: WallMap, cell: Cell) -> bool:
        return self._scorer.gain_from_exploring(walls, cell, self._schedule.seconds_a_move) > 0

    def _explore(self, explorer: Explorer, turning_point: TurningPoint | None = None) -> None:
        """Explore until the mouse is home, or the time is up. It turns back in time for one run."""
        card, trips, schedule, start = self._card, self._trips, self._schedule, self._map.start
        if explorer.cell == start:
            trips.wait_to_leave()
        began, trip, cell = schedule.now(), None, explorer.cell
        earlier_moves = card.explore_moves - explorer.moves
        turning_point = turning_point or TurningPoint(schedule, explorer.map)
        explorer.reached_goal |= self._survey.has_reached_goal
        self._dasher.most_moves = 0  # until it is known how long a move takes
        while explorer.step():
            card.explore_moves = earlier_moves + explorer.moves
            if cell == start != explorer.cell:
                card.departures += 1
                trip = trips.new_run(0.0)._replace(began=began)
            cell, now = explorer.cell, schedule.now()
            first_arrival = cell in self._map.goals and not self._survey.has_reached_goal
            if first_arrival:
                trips.note_the_goal()
                if trip and not card.search:
                    card.search = trip._replace(seconds=now - trip.started, ended=now)
            trips.check_map()
            self._watch_the_clock(explorer, turning_point, began)
            if explorer.rushing:
                continue  # it cannot stop now
            if schedule.left <= 0:
                card.out_of_time = True
                break
            if trips.keeper.wants_a_stop(first_arrival):
                trips.mouse.settle()
                explorer.take_in()
                trips.keeper.save()
        if explorer.reached_goal:
            trips.note_the_goal()
        trips.end(explorer.cell)
        if turning_point.is_passed and not self._planner.is_proven(explorer.map):
            card.out_of_time = True

    def _watch_the_clock(self, explorer: Explorer, turning_point: TurningPoint, began: float) -> None:
        """Send the explorer home at its turning point, or once exploring no longer pays.

        No dash is allowed that would carry it beyond that point.
        """
        seconds_a_move = (self._schedule.now() - began) / max(explorer.moves, 1)
        is_proving = self._survey.has_reached_goal and not explorer.giving_up
        may_turn_back = is_proving and explorer.map.shortest_route()
        if may_turn_back and turning_point.is_reached(explorer.cell, seconds_a_move):
            turning_point.is_passed = True
            explorer.give_up()
        elif may_turn_back and not self._exploring_pays(explorer.map, explorer.cell):
            explorer.give_up()
        self._dasher.most_moves = turning_point.free_moves(seconds_a_move, explorer.giving_up)
