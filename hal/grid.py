"""Cells and directions. (0, 0) is the bottom left cell, and "up" is +y."""

from enum import StrEnum

Cell = tuple[int, int]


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
_TOWARDS = {step: direction for direction, step in STEPS.items()}
_OPPOSITE = {direction: _TOWARDS[-dx, -dy] for direction, (dx, dy) in STEPS.items()}
