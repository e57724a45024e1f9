"""Where a solver has taken the mouse, and which sides it has tried."""

from collections.abc import Iterable
from typing import Any

from micromouse.solvers.inside.directions import our_direction


class Trail:
    """The cells of one search, counted from its start."""

    def __init__(self) -> None:
        self._cell = (0, 0)
        self._tried: dict[tuple[int, int], set[Any]] = {self._cell: set()}

    def note_walls(self, sides: Iterable[Any]) -> None:
        """Take note that these sides of the mouse's cell are blocked."""
        self._tried[self._cell].update(sides)

    def note_move(self, side: Any, moved: bool) -> None:
        """Take note of a move that the mouse has made, or that a wall has refused."""
        self._tried[self._cell].add(side)
        if moved:
            self._cell = side.beyond(self._cell)
            self._tried.setdefault(self._cell, set())

    def keeps_to_an_edge(self) -> bool:
        """Tell whether the search has never tried to leave its outermost row or column on some side."""
        for side in our_direction():
            step_x, step_y = side.beyond((0, 0))
            how_far = {(x, y): x * step_x + y * step_y for x, y in self._tried}
            farthest = max(how_far.values())
            if not any(side in self._tried[cell] for cell, far in how_far.items() if far == farthest):
                return True
        return False
