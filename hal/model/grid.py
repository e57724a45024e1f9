"""Cells and directions. (0, 0) is the bottom left cell, and "up" is +y."""

from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from itertools import accumulate
from numbers import Number
from typing import Any, NoReturn

Cell = tuple[int, int]
Site = tuple[int, int]
"""A place in half cells: cells are at (even, even), posts at (odd, odd), and walls between them."""


class Direction(StrEnum):
    """A side of a cell. "up" is the way that a robot faces at its start."""

    UP = "up"
    RIGHT = "right"
    DOWN = "down"
    LEFT = "left"

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        """Refuse any other value, and say what is wanted."""
        word = str(value).strip().lower()
        meant = [side for side, words in _OTHER_WORDS.items() if word in words]
        hint = f' Did you mean "{meant[0]}"?' if meant else ""
        raise ValueError(
            f'{value!r} is no direction. They are "up", "right", "down" and "left", and do not turn with the '
            f'robot: "up" is the way that it faces at its start.{hint}'
        )

    @property
    def opposite(self) -> "Direction":
        """The side across the cell."""
        return _OPPOSITE[self]

    def beyond(self, cell: Cell) -> Cell:
        """Get the neighbour on this side of `cell`."""
        dx, dy = STEPS[self]
        return cell[0] + dx, cell[1] + dy


_OTHER_WORDS = {
    "up": ("up", "u", "north", "n"),
    "right": ("right", "r", "east", "e"),
    "down": ("down", "d", "south", "s"),
    "left": ("left", "l", "west", "w"),
}

STEPS = {Direction.UP: (0, 1), Direction.RIGHT: (1, 0), Direction.DOWN: (0, -1), Direction.LEFT: (-1, 0)}
TOWARDS = {step: direction for direction, step in STEPS.items()}
_OPPOSITE = {direction: TOWARDS[-dx, -dy] for direction, (dx, dy) in STEPS.items()}


def wall_site(cell: Cell, side: Direction) -> Site:
    """Get the site of the wall on this side of a cell."""
    dx, dy = STEPS[side]
    return 2 * cell[0] + dx, 2 * cell[1] + dy


def is_post(site: Site) -> bool:
    """Tell whether a site is that of a post."""
    return site[0] % 2 == 1 and site[1] % 2 == 1


def sites_around(site: Site) -> tuple[Site, ...]:
    """List the four sites next to this one: a post's walls, or a wall's posts and cells."""
    i, j = site
    return (i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)


def cells_along(start: Cell, moves: Iterable[Direction]) -> list[Cell]:
    """List the cells that these moves pass, from the start to the end."""
    return list(accumulate(moves, lambda cell, move: move.beyond(cell), initial=start))


def middle(width: int, height: int) -> frozenset[Cell]:
    """Find the middle 1, 2 or 4 cells: a contest's goal."""
    return frozenset((x, y) for x in ((width - 1) // 2, width // 2) for y in ((height - 1) // 2, height // 2))


def as_cell(value: Any, name: str) -> Cell:
    """Read a caller's cell, which may be a list. A ValueError calls it by this name."""
    with suppress(TypeError, ValueError, OverflowError):
        x, y = value
        if x == int(x) and y == int(y):
            return int(x), int(y)
    raise ValueError(f"a {name} is two whole numbers, such as (2, 1), not {value!r}")


def as_goals(goals: Any) -> frozenset[Cell]:
    """Read a caller's goals: any number of cells, or one bare cell."""
    if isinstance(goals, str) or not isinstance(goals, Iterable):
        raise ValueError(f"goals are cells, such as [(2, 1), (2, 2)], not {goals!r}")
    items = tuple(goals)
    if items and all(isinstance(item, Number) for item in items):
        items = (items,)
    return frozenset(as_cell(item, "goal") for item in items)
