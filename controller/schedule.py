"""A race against the contest's clock: how fast to drive, and what still fits into the time that is left.

A *pace* is a share of the planned speeds.
"""

import math
from collections.abc import Callable

from controller.wallmap import WallMap
from hal.model.grid import Cell
from hal.model.route import Agility, Route

_FIRST_PACE = 0.7  # in simulation a run at this pace survives a pause of the host, so a race has a time

# These were set by judgement, and tried in simulation.
_RETURN_PACE, _SLOWEST_PACE = 0.8, 0.4
_SLOWING = 0.85  # after a crash
_TURNING = 1.2  # a move takes this many times as long as the search speed alone would make it
_SPARE_SECONDS = 1.2  # for each route: to come to rest, turn to face the way, and leave the cell
_RUN_SHARE = 0.5  # of the time that exploring takes for a cell, the most that a run does
_SPARE_MOVES = 6  # since the next chance to turn back may be at the end of a straight


class Schedule:
    """The time that a race has left, and the paces at which it drives."""

    def __init__(self, now: Callable[[], float], time_limit: float, agility: Agility) -> None:
        """`now` gives the seconds since the contest began."""
        self._now, self._time_limit, self._agility = now, time_limit, agility
        self._last_pace = 1.0
        self.highest_pace = 1.0
        """The highest pace that is still allowed. Each crash lowers it."""

    @property
    def left(self) -> float:
        """The seconds that remain. They fall below 0 once the time is up."""
        return self._time_limit - self._now()

    @property
    def seconds_a_move(self) -> float:
        """About how long a move takes in exploring."""
        return _TURNING * self._agility.cell / (self._agility.limits.search_speed * self.highest_pace)

    @property
    def return_pace(self) -> float:
        """The pace on the way back to the start."""
        return _RETURN_PACE * self.highest_pace

    def next_pace(self, route: Route, runs_made: int, most_runs: int) -> float:
        """Choose a run's pace. It rises from run to run, to be full in the last that there is room for."""
        fitting = max(self.left - self._run_seconds(route), 0) // self.round_trip_seconds(route)
        to_follow = min(most_runs - runs_made - 1, fitting)
        progress = runs_made / (runs_made + to_follow) if to_follow else 1
        self._last_pace = min(_FIRST_PACE + (1 - _FIRST_PACE) * progress, self.highest_pace)
        return self._last_pace

    def slow_down(self) -> None:
        """Lower the highest pace, because the robot has crashed."""
        self.highest_pace = max(_SLOWING * min(self.highest_pace, self._last_pace), _SLOWEST_PACE)

    def round_trip_seconds(self, route: Route) -> float:
        """Find the time that a slow run and the way home take together."""
        return route.seconds * (1 / _FIRST_PACE + 1 / _RETURN_PACE) / self.highest_pace + 2 * _SPARE_SECONDS

    def has_time_to_run(self, route: Route) -> bool:
        """Tell whether a run from the start still fits."""
        return self.left >= self._run_seconds(route)

    def has_time_to_return(self, back: Route, route: Route) -> bool:
        """Tell whether a run still fits, after the way `back` has been driven at the return pace."""
        return self.left >= back.seconds / self.return_pace + _SPARE_SECONDS + self._run_seconds(route)

    def has_time_to_check(self, route: Route) -> bool:
        """Tell whether a run still fits, if the route is first driven cell by cell."""
        there = len(route.moves) * self.seconds_a_move
        back = route.seconds / self.return_pace + _SPARE_SECONDS
        return self.left > there + back + self._run_seconds(route)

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
        self._schedule, self._map, self._reserve = schedule, walls, reserve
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
        spare = left - (cells_home + _RUN_SHARE * cells_to_goal) * seconds_a_move - _SPARE_SECONDS
        self._spare = spare
        if spare > 0:
            self._had_time = True
        return self._had_time and spare < _SPARE_MOVES * seconds_a_move + _SPARE_SECONDS
