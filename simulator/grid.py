"""The simplest mouse: it steps from cell to cell, with no body."""

from hal.grid import Direction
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
