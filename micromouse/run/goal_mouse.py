"""Cheese by position, for a robot that has no floor sensor."""

from collections.abc import Collection

from hal import Cell, Direction, RacingMouse


class GoalMouse:
    """A `SensingMouse` whose cheese lies in the `goals`. It knows its cell by its moves from `start`."""

    def __init__(self, mouse: RacingMouse, goals: Collection[Cell], start: Cell = (0, 0)) -> None:
        self._mouse, self._goals, self._cell = mouse, goals, start

    def move(self, direction: Direction) -> bool:
        """Go one cell, or return False if there is a wall."""
        moved = self._mouse.move(direction)
        if moved:
            self._cell = Direction(direction).beyond(self._cell)
        return moved

    def walls(self) -> set[Direction]:
        """List the blocked sides of this cell."""
        return self._mouse.walls()

    def hasCheese(self) -> bool:
        """Tell whether this cell is a goal. Yes is only ever said at rest."""
        if self._cell not in self._goals:
            return False
        self._mouse.settle()
        return True
