"""Dashing: while exploring, a long way through cells seen before is driven on a racing line."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from controller.planning.corridor import Corridor
from controller.planning.planner import Planner
from hal.model.grid import Cell, Direction
from hal.model.route import Route

# Both were tuned in simulation.
_PACE = 0.9  # of the planned speeds; a long pause of the host then ends at a wall half as often as at 1
_STOPPING_SECONDS = 0.9  # that it costs to come to rest before a dash and after it, and to set off again


class Dasher:
    """Decides which ways are worth a dash, and has them driven."""

    def __init__(
        self, planner: Planner, follow: Callable[[Route, Cell], float | None], pace: float = 1.0
    ) -> None:
        """`follow` drives a route from a cell. `pace` is the share of its speeds that the robot uses."""
        self.most_moves = math.inf
        """The longest dash for which there is time, since none can be broken off."""
        self._planner, self._follow, self._pace = planner, follow, _PACE * pace
        agility = planner.agility
        searching = agility.cell / (pace * agility.limits.search_speed)
        self._gain_a_move = searching - fmean(planner.costs.values()) / self._pace

    def worthwhile(self, moves: Sequence[Direction]) -> Sequence[Direction]:
        """Cut these moves to as many as there is time for; or to none, if a dash would not pay.

        A plain straight never does, since a rush needs no stop.
        """
        moves = moves[: int(min(len(moves), self.most_moves))]
        pays = len(moves) * self._gain_a_move > _STOPPING_SECONDS and len(set(moves)) > 1
        return moves if pays else ()

    def dash(self, cell: Cell, moves: Sequence[Direction]) -> bool:
        """Drive these moves from this cell. Returns False, unmoved, if the mouse knows of a wall there."""
        route = self._planner.fastest([Corridor(tuple(moves))], cell).paced(self._pace)
        return self._follow(replace(route, is_a_dash=True), cell) is not None
