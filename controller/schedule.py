"""A race against the contest's clock: how fast to drive, and what still fits into the time that is left.

A *pace* is a share of the planned speeds.
"""

import math
from collections.abc import Callable

from controller.rules import Rules
from controller.wallmap import WallMap
from hal.model.grid import Cell
from hal.model.route import Agility, Route

_FIRST_PACE = 0.7  # in simulation a run at this pace survives a pause of the host, so a race has a time

# These were set by judgement, and tried in simulation.
_RETURN_PACE, _SLOWEST_PACE = 0.75, 0.4
_SLOWING = 0.85  # after each crash but the first
_TURNING = 1.2  # a move takes this many times as long as the search speed alone would make it
_SPARE_SECONDS = 1.2  # for each route: to come to rest, turn to face the way, and leave the cell
_RUN_SHARE = 0.5  # of the time that exploring takes for a cell, the most that a run does
_DASH_SHARE = 0.7  # the same for a known way home
_SPARE_MOVES = 6  # since the next chance to turn back may be at the end of a straight


class Schedule:
    """The time that a race has left, and the paces at which it drives."""

    def __init__(self, now: Callable[[], float], rules: Rules, agility: Agility) -> None:
        """`now` gives the seconds since the contest began."""
        self.now, self.stop_seconds = now, rules.stop_seconds
        self._time_limit, self._agility = rules.time_limit, agility
        self._ordered_pace = self.highest_pace = 1.0
        """The highest pace that is allowed: the operator's, unless crashes have lowered it."""
        self._last_pace = self._held_pace = math.inf

    @property
    def left(self) -> float:
        """The seconds that remain. They fall below 0 once the time is up."""
        return self._time_limit - self.now()

    @property
    def seconds_a_move(self) -> float:
        """About how long a move takes in exploring."""
        return _TURNING * self._agility.cell / (self._agility.limits.search_speed * self.search_pace)

    @property
    def search_pace(self) -> float:
        """The pace in exploring, which no order raises."""
        return min(self.highest_pace, 1)

    @property
    def return_pace(self) -> float:
        """The pace on the way back to the start."""
        return _RETURN_PACE * self.highest_pace

    def obey(self, pace: float) -> None:
        """Take the operator's pace. A new one overrules all that the race has concluded."""
        if pace != self._ordered_pace:
            self._ordered_pace = self.highest_pace = pace
            self._held_pace = math.inf

    def rising_pace(self, route: Route, runs_made: int, runs_left: int) -> float:
        """Work out a pace that rises from run to run, to be full in the last that there is room for.

        It rises slowly at first: only the fastest run counts, and the risk grows steeply near full pace.
        """
        fitting = max(self.left - self._run_seconds(route), 0) // self.round_trip_seconds(route)
        to_follow = min(runs_left - 1, fitting)
        progress = runs_made / (runs_made + to_follow) if to_follow else 1
        return _FIRST_PACE + (1 - _FIRST_PACE) * progress**2

    def take_pace(self, wanted: float) -> float:
        """Settle the next run's pace, from the one that is `wanted` at the usual speeds."""
        self._last_pace = min(wanted * self._ordered_pace, self.highest_pace, self._held_pace)
        self._held_pace = math.inf
        return self._last_pace

    def hold_pace(self) -> None:
        """Make the next run no faster than the last, because the robot has touched a wall."""
        self._held_pace = self._last_pace

    def slow_down(self) -> None:
        """Lower the highest pace, because the robot keeps crashing."""
        self.highest_pace = max(_SLOWING * min(self.highest_pace, self._last_pace), _SLOWEST_PACE)

    def until_next_run(self, back: Route) -> float:
        """Find the seconds until the robot can run again, if it goes this way `back`."""
        return back.seconds / self.return_pace + _SPARE_SECONDS + self.stop_seconds

    def round_trip_seconds(self, route: Route) -> float:
        """Find the time that a slow run and the way home take together."""
        return route.seconds / (_FIRST_PACE * self.highest_pace) + _SPARE_SECONDS + self.until_next_run(route)

    def has_time_to_run(self, route: Route, after: float = 0.0) -> bool:
        """Tell whether a run from the start still fits, `after` so many seconds."""
        return self.left >= after + self._run_seconds(route)

    def has_time_to_check(self, route: Route) -> bool:
        """Tell whether a run still fits, if the route is first driven cell by cell."""
        there = len(route.moves) * self.seconds_a_move
        return self.left > there + self.until_next_run(route) + self._run_seconds(route)

    def _run_seconds(self, route: Route) -> float:
        """Find the time that a run needs at the highest pace."""
        return route.seconds / self.highest_pace + _SPARE_SECONDS


class TurningPoint:
    """Watches one exploration, for the moment at which there is just time to go home and run once.

    If there never was that much time, only a better route can help, and the moment never comes. An
    exploration that is `optional` always has that moment.
    """

    def __init__(
        self, schedule: Schedule, walls: WallMap, optional: bool = False, reserve: float = 0
    ) -> None:
        """`reserve` is the seconds that are to be left over after that run."""
        self._schedule, self._map, self._reserve = schedule, walls, reserve + schedule.stop_seconds
        self.is_passed = False
        """Whether the mouse has turned back there."""
        self._had_time = optional
        self._spare = math.inf  # seconds, when last they were worked out

    def free_moves(self, seconds_a_move: float, going_home: bool) -> float:
        """Count the moves that can be made before the clock must be looked at again."""
        seconds = self._schedule.left - self._reserve
        if self._had_time and not going_home:
            seconds = min(seconds, self._spare / 2)  # each may have to be made back again
        return max(seconds / max(seconds_a_move, 1e-3) - _SPARE_MOVES, 0)

    def is_reached(self, cell: Cell, seconds_a_move: float) -> bool:
        """Tell whether a mouse in this cell, which knows a way to the goal, must turn back."""
        walls, left = self._map, self._schedule.left - self._reserve
        if left > 2 * walls.width * walls.height * seconds_a_move:  # enough for any way
            self._had_time = True
            return False
        home = walls.bits([walls.start])
        cells_home = len(walls.flood(home, walls.bits([cell]), optimistic=False))
        cells_to_goal = len(walls.flood(home, walls.bits(walls.goals), optimistic=False))
        moves = _DASH_SHARE * cells_home + _RUN_SHARE * cells_to_goal
        spare = left - moves * seconds_a_move - _SPARE_SECONDS
        self._spare = spare
        if spare > 0:
            self._had_time = True
        return self._had_time and spare < _SPARE_MOVES * seconds_a_move + _SPARE_SECONDS
