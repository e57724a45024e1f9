"""The simplest mouse: it steps from cell to cell, with no body."""

from collections.abc import Mapping
from typing import Self

from hal.model.grid import Direction, Site, cells_along
from hal.model.route import Agility, Route
from simulator.maze import Maze


class GridMouse:
    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self.cell = maze.start
        self.moves = 0

    def move(self, direction: Direction | str) -> bool:
        direction = Direction(direction)
        if direction not in self._maze.exits(self.cell):
            return False
        self.cell = direction.beyond(self.cell)
        self.moves += 1
        return True

    def hasCheese(self) -> bool:
        return self.cell in self._maze.goals

    def walls(self) -> set[Direction]:
        return set(Direction).difference(self._maze.exits(self.cell))


class GridRacer(GridMouse):
    """For a race without physics: it keeps the clock too. Moves go at search speed, and routes as planned."""

    def __init__(self, maze: Maze, agility: Agility) -> None:
        super().__init__(maze)
        self._per_move, self._racing = agility.cell / agility.limits.search_speed, 0.0

    def now(self) -> float:
        return self.moves * self._per_move + self._racing

    def start(self, patience: float, pace: float) -> Self:
        self.cell = self._maze.start
        return self

    def follow(self, route: Route) -> float | None:
        cells = cells_along(self.cell, route.moves)
        if not all(move in self._maze.exits(cell) for cell, move in zip(cells, route.moves, strict=False)):
            return None
        self.cell, self._racing = cells[-1], self._racing + route.seconds
        return route.seconds

    def rush(self, direction: Direction, cells: int) -> None:
        """It has no speed to gain."""

    def expect(self, sites: Mapping[Site, bool]) -> None:
        """It never loses its place."""

    def settle(self) -> None:
        """It is at rest after every move."""
