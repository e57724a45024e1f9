"""A corridor: the cells that a route passes, before there is a line through them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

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
