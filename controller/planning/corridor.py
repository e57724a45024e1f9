"""Corridors, and the run-ups by which their turns are priced.

A *corridor* is the cells that a route passes, before there is a line through them. How long a line takes
through a cell depends mostly on the turns in the cells round it. So the cost of a turn, or of going straight
on, goes by its *run-up*: the last two turns, or the length of the straight so far.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product

from hal.model.grid import STEPS, Cell, Direction, cells_along

STRAIGHT, LEFT, RIGHT = 0, 1, -1
"""What a route does within one cell, in quarter turns."""


@dataclass(frozen=True)
class Corridor:
    """The moves from a first cell, which is (0, 0) here, to the cell in which the robot comes to rest."""

    moves: tuple[Direction, ...]
    braking_moves: int = 0
    """How many of the last moves lie within the goal."""

    @cached_property
    def cells(self) -> list[Cell]:
        """Its cells, the first and the last included."""
        return cells_along((0, 0), self.moves)

    @cached_property
    def turns(self) -> list[int]:
        """The turn in each cell. The first and the last are straight."""
        steps = [STEPS[move] for move in self.moves]
        return [STRAIGHT, *(ax * by - ay * bx for (ax, ay), (bx, by) in pairwise(steps)), STRAIGHT]

    @cached_property
    def zigzags(self) -> list[bool]:
        """For each move, whether it lies between two opposite turns: there a line runs diagonally."""
        return [before * after < 0 for before, after in pairwise(self.turns)]


RunUp = tuple[int, ...]
CostTable = Mapping[tuple[RunUp, int], float]
"""The seconds that each turn adds to a run, after each run-up. `costs.cost_table` measures them."""

_LONGEST_STRAIGHT = 5  # cells that are told apart

RUN_UPS: list[RunUp] = [
    *(pair for pair in product((STRAIGHT, LEFT, RIGHT), repeat=2) if any(pair)),
    *((STRAIGHT,) * cells for cells in range(2, _LONGEST_STRAIGHT + 1)),
]
STANDING: RunUp = STRAIGHT, STRAIGHT
"""The run-up that stands in for a standing start."""


def run_up_after(run_up: RunUp, turn: int) -> RunUp:
    """Find the run-up with which a cell is left, if it is entered with this one."""
    if turn == STRAIGHT and not any(run_up):
        return (*run_up, turn)[:_LONGEST_STRAIGHT]
    return run_up[-1], turn


def turns_after(run_up: RunUp) -> list[int]:
    """List the turns that may follow, straight on first. A third to one side would close a loop."""
    return [turn for turn in (STRAIGHT, LEFT, RIGHT) if turn == STRAIGHT or run_up != (turn, turn)]
