"""What has been learned of a maze's walls."""

from collections.abc import Iterable, Iterator
from itertools import product

from controller.compass import Chart
from hal.model.grid import Cell, Direction, Site, cells_along, wall_site

Cells = int
"""A set of cells, as bits: (x, y) is bit y * width + x. A flood then takes a few operations a step."""


class WallMap:
    def __init__(self, width: int, height: int, goals: Iterable[Cell], start: Cell = (0, 0)) -> None:
        self.width, self.height = width, height
        self.goals, self.start = frozenset((x, y) for x, y in goals), (start[0], start[1])
        if not self.goals:
            raise ValueError("there is no goal cell")
        for name, cell in (("start", self.start), *(("goal", goal) for goal in sorted(self.goals))):
            if cell not in self:
                raise ValueError(f"the {name} {cell} lies outside the {width} x {height} maze")
        self.seen: dict[Site, bool] = {}
        """Whether each inner side that has been seen is a wall."""
        row = (1 << width - 1) - 1
        self._inner = (1 << width * (height - 1)) - 1, sum(row << y * width for y in range(height))
        # The cells whose top, and whose right side, is known to be open; and those where it may be.
        self._open, self._not_blocked = [0, 0], list(self._inner)

    @classmethod
    def of(cls, maze: Chart) -> "WallMap":
        """All the walls of a maze that is known whole."""
        walls = cls(maze.width, maze.height, maze.goals, maze.start)
        for cell in product(range(maze.width), range(maze.height)):
            for side in (Direction.UP, Direction.RIGHT):
                walls.record(cell, side, side not in maze.exits(cell))
        return walls

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height

    def wall(self, cell: Cell, side: Direction | str) -> bool | None:
        """None if that side has not been seen."""
        side = Direction(side)
        return self.seen.get(wall_site(cell, side)) if side.beyond(cell) in self else True

    def record(self, cell: Cell, side: Direction, wall: bool | None) -> bool:
        """None forgets. Returns whether the map has changed."""
        site = wall_site(cell, side)
        if side.beyond(cell) not in self or self.seen.get(site) == wall:
            return False
        axis, bit = site[0] % 2, 1 << site[1] // 2 * self.width + site[0] // 2
        self._open[axis] = self._open[axis] & ~bit | bit * (wall is False)
        self._not_blocked[axis] = self._not_blocked[axis] & ~bit | bit * (not wall)
        if wall is None:
            del self.seen[site]
        else:
            self.seen[site] = wall
        return True

    def shortest_route(self) -> list[Cell] | None:
        """From the start to the goal, through sides seen to be open."""
        ways = self.shortest_ways(self.bits([self.start]), self.bits(self.goals), optimistic=False)
        return cells_along(self.start, self.walk(ways, optimistic=False)) if ways else None

    # For searches

    def bits(self, cells: Iterable[Cell]) -> Cells:
        return sum(1 << y * self.width + x for x, y in set(cells))

    def cells(self, bits: Cells) -> Iterator[Cell]:
        while bits:
            y, x = divmod((bits & -bits).bit_length() - 1, self.width)
            yield x, y
            bits &= bits - 1

    def spread(self, cells: Cells, optimistic: bool) -> Cells:
        """Those one move away. The hopeful take unseen sides to be open."""
        (up, right), width = self._not_blocked if optimistic else self._open, self.width
        return (cells & up) << width | cells >> width & up | (cells & right) << 1 | cells >> 1 & right

    def unseen_between(self, these: Cells, those: Cells) -> tuple[Cells, Cells]:
        """The cells of each set that have an unseen side towards a cell of the other."""
        near = far = 0
        for hoped, sure, shift in zip(self._not_blocked, self._open, (self.width, 1), strict=True):
            onward, back = these & those >> shift & (hoped ^ sure), those & these >> shift & (hoped ^ sure)
            near, far = near | onward | back << shift, far | onward << shift | back
        return near, far

    def flood(self, sources: Cells, until: Cells = 0, optimistic: bool = True) -> list[Cells]:
        """The cells at each distance from `sources`, as far as the first that are in `until`."""
        layers, reached = [sources], sources
        while not layers[-1] & until and (layer := self.spread(layers[-1], optimistic) & ~reached):
            layers.append(layer)
            reached |= layer
        return layers

    def shortest_ways(self, sources: Cells, ends: Cells, optimistic: bool = True) -> list[Cells] | None:
        """For each step, the cells that some shortest way passes; None if there is no way."""
        layers = self.flood(sources, ends, optimistic)
        layers[-1] &= ends
        for step in reversed(range(len(layers) - 1)):
            layers[step] &= self.spread(layers[step + 1], optimistic)
        return layers if layers[-1] else None

    def walk(
        self, ways: list[Cells], heading: Direction = Direction.UP, optimistic: bool = True
    ) -> list[Direction]:
        """One of those ways, which must begin in one cell. It goes straight on where it can."""
        moves, cell = [], next(self.cells(ways[0]))
        for layer in ways[1:]:
            heading = next(
                side for side in (heading, *Direction) if self.leads(cell, side, layer, optimistic)
            )
            moves.append(heading)
            cell = heading.beyond(cell)
        return moves

    def leads(self, cell: Cell, side: Direction, into: Cells, optimistic: bool = True) -> bool:
        x, y = side.beyond(cell)
        if not (0 <= x < self.width and 0 <= y < self.height and into >> y * self.width + x & 1):
            return False
        return not self.seen.get((cell[0] + x, cell[1] + y), not optimistic)
