"""How often a traveller needs the compass on the way out of a maze."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from controller.arguments import A_MAZE, require
from hal.model.grid import Cell, Direction


class Chart(Protocol):
    """A maze that is known whole, such as a `simulator.Maze`."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    @property
    def start(self) -> Cell: ...

    @property
    def goals(self) -> Collection[Cell]: ...

    def exits(self, cell: Cell, /) -> Collection[Direction]:
        """List the open sides of a cell."""


@dataclass(frozen=True)
class CompassRoute:
    """A way out, and where on it the traveller needs the compass."""

    cells: list[Cell]
    """From the start to the exit."""
    uses: list[Cell]
    """The cells in which the compass is used."""

    @property
    def needed(self) -> int:
        """How often the compass is used."""
        return len(self.uses)


def compass(maze: Chart) -> CompassRoute | None:
    """Find the route with the fewest uses of the compass, or None if there is no way out.

    The compass is used in each cell that offers more than one way on, not counting the way in.
    The start counts; the exit does not.
    """
    require(maze, ("exits",), A_MAZE)

    def is_fork(cell: Cell) -> bool:
        return len(maze.exits(cell)) > (1 if cell == maze.start else 2)

    # Breadth first, with costs of 0 and 1. A cell costs the same from every side, so it is charged
    # on entry, and the first way found into it is a cheapest one.
    came_from = {maze.start: maze.start}
    queue = deque([maze.start])
    while queue:
        cell = queue.popleft()
        if cell in maze.goals:
            cells = _way_to(cell, came_from)
            return CompassRoute(cells, [each for each in cells[:-1] if is_fork(each)])
        for direction in maze.exits(cell):
            neighbour = direction.beyond(cell)
            if neighbour not in came_from:
                came_from[neighbour] = cell
                if is_fork(neighbour) and neighbour not in maze.goals:
                    queue.append(neighbour)
                else:
                    queue.appendleft(neighbour)
    return None


def _way_to(end: Cell, came_from: dict[Cell, Cell]) -> list[Cell]:
    """Follow the links back from `end` to the start, which links to itself. Returns them start first."""
    cells = [end]
    while came_from[cells[-1]] != cells[-1]:
        cells.append(came_from[cells[-1]])
    return cells[::-1]
