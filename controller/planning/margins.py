"""The margin that a line keeps between the robot's body and the walls, in each cell.

It is small where the robot knows its pose well, and larger where it does not. During a race it follows the
robot's *deviation*: the largest cross-track error that it may have had in that cell.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

from controller.planning.corridor import Corridor
from hal.model.grid import Cell, Direction, cells_along
from hal.model.route import Agility, Route

# In cells. All were tuned in simulation.
_USUAL = 0.07  # before anything has been measured
_DRIFT, _MOST_DRIFT = 0.006, 0.03  # more, for each cell of a diagonal, where sensors see only posts
_SPARE = 0.028  # beyond a deviation that has been measured
_LEAST, _MOST = 0.055, 0.13
_AFTER_A_CRASH = 0.017  # more, everywhere
_UNSTEERED = 1 / 6  # the least within a straight, for a board that may have to stop from top speed by itself

_SETTLING_CELLS = 2  # after a diagonal, until walls have corrected the pose
_SHARE_OF_SLACK = 0.8  # a large body keeps only this share of what it has to spare
_DIAGONAL_GAP = 1 / 16  # cells beside the body, without which it keeps off diagonals


def fits_on_diagonals(agility: Agility) -> bool:
    """Tell whether the body passes between the posts of a diagonal with room to spare."""
    maze = agility.maze
    to_a_post = maze.cell / math.sqrt(8) - maze.wall / math.sqrt(2)
    return to_a_post - agility.body.width / 2 >= _DIAGONAL_GAP * maze.cell


class Margins:
    """The mm that one robot's lines keep between its body and the maze."""

    def __init__(self, agility: Agility) -> None:
        maze, body = agility.maze, agility.body
        self._cell = maze.cell
        # A body that can barely turn on the spot has all its margins in proportion.
        self._share = min(_SHARE_OF_SLACK * (maze.room - body.radius) / (_LEAST * maze.cell), 1)
        self._widest = _SHARE_OF_SLACK * (maze.room - body.width / 2)
        self._deviations: dict[tuple[Cell, Direction], list[float]] = defaultdict(list)
        self._crashes = 0
        self._on_straights = _UNSTEERED if agility.brakes_unsteered else 0.0

    def along(self, corridor: Corridor, square: bool, start: Cell = (0, 0)) -> tuple[float, ...]:
        """List the margin in each cell of a corridor from `start`. A `square` line has no diagonals."""
        wanted = [_USUAL] * len(corridor.cells) if square else _expected(corridor)
        passages = zip(cells_along(start, corridor.moves), corridor.moves, strict=False)
        for index, passage in enumerate(passages):
            if measured := self._deviations.get(passage):
                wanted[index] = min(max(_SPARE + fmean(measured) / self._cell, _LEAST), _MOST)
        for index in range(len(wanted)):
            if not any(corridor.turns[max(index - 1, 0) : index + 2]):
                wanted[index] = max(wanted[index], self._on_straights)
        extra = self._crashes * _AFTER_A_CRASH
        return tuple(min((cells + extra) * self._share * self._cell, self._widest) for cells in wanted)

    def learn(self, route: Route, start: Cell, deviations: Mapping[Cell, float]) -> None:
        """Note how many mm the robot may have deviated from a route, in each cell that it has reached.

        An error comes to light only after it has grown, so each cell takes that of the next one too.
        """
        cells = cells_along(start, route.moves)
        for cell, move, following in zip(cells, route.moves, cells[1:], strict=False):
            if cell in deviations:
                self._deviations[cell, move].append(max(deviations[cell], deviations.get(following, 0)))

    def widen(self) -> None:
        """Keep more room everywhere from now on, because the robot has crashed."""
        self._crashes += 1


def _expected(corridor: Corridor) -> list[float]:
    """List the margin in cells for each cell, by how far the pose will have drifted on diagonals."""
    drifts = [0.0]
    for zigzag in corridor.zigzags:
        drifts.append(min(drifts[-1] + _DRIFT, _MOST_DRIFT) if zigzag else 0.0)
    return [_USUAL + max(drifts[max(index - _SETTLING_CELLS, 0) : index + 1]) for index in range(len(drifts))]
