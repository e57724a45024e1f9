"""Cells and directions. (0, 0) is the bottom left cell, and "up" is +y."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import accumulate

Cell = tuple[int, int]
Site = tuple[int, int]
"""A place in half cells: cells are at (even, even), posts at (odd, odd), and walls between them."""


class Direction(StrEnum):
    """A side of a cell. "up" is the way that a robot faces at its start."""

    UP = "up"
    RIGHT = "right"
    DOWN = "down"
    LEFT = "left"

    @property
    def opposite(self) -> "Direction":
        return _OPPOSITE[self]

    def beyond(self, cell: Cell) -> Cell:
        """The neighbour on this side of `cell`."""
        dx, dy = STEPS[self]
        return cell[0] + dx, cell[1] + dy


STEPS = {Direction.UP: (0, 1), Direction.RIGHT: (1, 0), Direction.DOWN: (0, -1), Direction.LEFT: (-1, 0)}
TOWARDS = {step: direction for direction, step in STEPS.items()}
_OPPOSITE = {direction: TOWARDS[-dx, -dy] for direction, (dx, dy) in STEPS.items()}


def wall_site(cell: Cell, side: Direction) -> Site:
    dx, dy = STEPS[side]
    return 2 * cell[0] + dx, 2 * cell[1] + dy


def is_post(site: Site) -> bool:
    return bool(site[0] & site[1] & 1)


def sites_around(site: Site) -> tuple[Site, ...]:
    i, j = site
    return (i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)


def cells_along(start: Cell, moves: Iterable[Direction]) -> list[Cell]:
    """With the start."""
    return list(accumulate(moves, lambda cell, move: move.beyond(cell), initial=start))


def middle(width: int, height: int) -> frozenset[Cell]:
    """The middle 1, 2 or 4 cells: a contest's goal."""
    return frozenset((x, y) for x in ((width - 1) // 2, width // 2) for y in ((height - 1) // 2, height // 2))
