"""What every trip of a race has in common: the stop before it, and the lessons and the map after it."""

from controller.contest import Contest, Scorecard
from controller.exploration.survey import sites_to_expect
from controller.map_keeper import MapKeeper
from controller.planning.planner import Planner
from controller.schedule import Schedule
from hal.model.grid import Cell
from hal.model.route import Route, SpeedRun


class Trips:
    """Starts a mouse, and keeps the books on its trips until a hand must put it back."""

    def __init__(
        self, contest: Contest, card: Scorecard, keeper: MapKeeper, planner: Planner, schedule: Schedule
    ) -> None:
        self.mouse = contest.start(schedule.search_pace)
        self.card, self.keeper, self.planner, self.schedule = card, keeper, planner, schedule
        self._contest = contest
        self._may_leave_at = 0.0  # the time at which its stop in the start cell is over
        self._bumps = 0  # that it has been known to feel

    @property
    def stop_to_go(self) -> float:
        """The seconds for which the mouse must yet stand in the start cell."""
        return max(self._may_leave_at - self._contest.now(), 0)

    def wait_to_leave(self) -> None:
        """Stand in the start cell for as long as the rules ask."""
        if seconds := self.stop_to_go:
            self._contest.rest(seconds)

    def new_run(self, planned_seconds: float) -> SpeedRun:
        """Begin the record of a trip from the start cell."""
        now = self._contest.now()
        return SpeedRun(None, None, planned_seconds, began=now, started=now, touched=self.card.is_touched)

    def tell_mouse_the_walls(self) -> None:
        """Tell the mouse of the sides that are certain. It would hand any other back as if it had seen it."""
        survey = self.keeper.survey
        with survey.only_firm_walls():
            self.mouse.expect(sites_to_expect(survey.seen))

    def follow(self, route: Route, start: Cell) -> float | None:
        """Have the mouse drive a route, and learn how it has fared, even if it crashes."""
        try:
            return self.mouse.follow(route)
        finally:
            self.planner.learn(route, start, self._contest.lap)

    def note_the_goal(self) -> None:
        """Note that the mouse has been in the goal. The scorecard keeps that even if the map is forgotten."""
        self.card.found = self.keeper.survey.has_reached_goal = True

    def end(self, cell: Cell) -> None:
        """Stop in this cell, put all that the mouse has seen on the map, and save it."""
        survey = self.keeper.survey
        self.mouse.settle()
        if cell == survey.map.start:
            self._may_leave_at = self._contest.now() + self.schedule.stop_seconds
        self.count_bumps()
        survey.take_in(self.mouse)
        self.check_map(trip_is_over=True)
        self.keeper.save()

    def check_map(self, trip_is_over: bool = False) -> None:
        """Count the map's corrections, and end the race with a MapError if it is another maze's."""
        self.card.corrected = self.keeper.survey.corrected
        self.keeper.check(self.mouse, trip_is_over)

    def count_bumps(self) -> None:
        """Note any contact that the mouse has newly felt. The next run is then no faster than the last."""
        if new := self._contest.bumps - self._bumps:
            self._bumps += new
            self.card.bumps += new
            self.schedule.hold_pace()
