"""A contest's clock: what still fits into the time that is left."""

import math
from collections.abc import Callable

from controller.wallmap import WallMap
from hal.model.grid import Cell

# Set by judgement, and tried in simulation.
SPARE_SECONDS = 1.2  # for each route: to come to rest, turn to face the way, and leave the cell
_RUN_SHARE = 0.5  # of the time that exploring takes for a cell, the most that a run does
_SPARE_MOVES = 6  # since the next chance to turn back may be at the end of a straight


class TimeBudget:
    """The seconds that a race may take."""

    def __init__(self, now: Callable[[], float], seconds: float) -> None:
        """`now` gives the seconds since the contest began."""
        self._now, self._seconds = now, seconds

    @property
    def left(self) -> float:
        """The seconds that remain; below 0 once they are overdrawn."""
        return self._seconds - self._now()

    @property
    def is_spent(self) -> bool:
        """Whether none remain."""
        return self.left <= 0

    def less(self, seconds: float) -> "TimeBudget":
        """Give a budget that is spent so many seconds earlier."""
        return TimeBudget(self._now, self._seconds - seconds)


class TurningPoint:
    """Watches one exploration, for the moment at which there is just time to go home and run once.

    If there never was that much time, only a better route can help, and the moment never comes. An
    exploration that is `optional` always has that moment.
    """

    def __init__(self, budget: TimeBudget, walls: WallMap, optional: bool = False) -> None:
        self._budget, self._map = budget, walls
        self._had_time = optional
        self._spare = math.inf  # seconds, when last they were worked out

    def free_moves(self, seconds_a_move: float, going_home: bool) -> float:
        """Count the moves that can be made before the clock must be looked at again."""
        seconds = self._budget.left
        if self._had_time and not going_home:
            seconds = min(seconds, self._spare / 2)  # each may have to be made back again
        return max(seconds / max(seconds_a_move, 1e-3) - _SPARE_MOVES, 0)

    def is_reached(self, cell: Cell, seconds_a_move: float) -> bool:
        """Tell whether a mouse in this cell, which knows a way to the goal, must turn back."""
        walls, left = self._map, self._budget.left
        if left > 2 * walls.width * walls.height * seconds_a_move:  # enough for any way
            self._had_time = True
            return False
        home = walls.bits([walls.start])
        cells_home = len(walls.flood(home, walls.bits([cell]), optimistic=False))
        cells_to_goal = len(walls.flood(home, walls.bits(walls.goals), optimistic=False))
        spare = left - (cells_home + _RUN_SHARE * cells_to_goal) * seconds_a_move - SPARE_SECONDS
        self._spare = spare
        if spare > 0:
            self._had_time = True
        return self._had_time and spare < _SPARE_MOVES * seconds_a_move + SPARE_SECONDS
