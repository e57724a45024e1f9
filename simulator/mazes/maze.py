"""A maze as it really is: walls, a start and the cells that hold cheese."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, product

from hal.model.grid import Cell, Direction, as_cell, as_goals

MAX_SIDE = 2000

OPEN = {Direction.UP: 1, Direction.RIGHT: 2, Direction.DOWN: 4, Direction.LEFT: 8}
OPEN_BITS = {sides: sum(compress(OPEN.values(), sides)) for sides in product((False, True), repeat=4)}
"""A cell's byte in `Maze.openings`, by whether it is open up, right, down and left."""
_EXITS = [tuple(d for d, bit in OPEN.items() if bits & bit) for bits in range(16)]
_LEFT_OF = {side: list(Direction)[index - 1] for index, side in enumerate(Direction)}


class MazeError(ValueError):
    """A maze or its file cannot be used. The message names the cause and its place."""


class MazeWarning(UserWarning):
    """A maze file has been read, but something in it had to be taken one way or another."""


def check_size(width: int, height: int) -> None:
    """Raise MazeError unless a maze may have this many cells each way."""
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise MazeError(f"a maze has 1 to {MAX_SIDE} cells each way, not {width} x {height}")


@dataclass(frozen=True)
class Maze:
    """A maze's walls, start and goals. Build one with `Maze.from_rows`, `load_maze` or `generate_maze`."""

    width: int
    height: int
    openings: bytes
    """The `OPEN` bits of each cell, row by row from the bottom."""
    start: Cell = (0, 0)
    goals: frozenset[Cell] = frozenset()
    default_goal: bool = field(default=False, compare=False)
    """Whether the goal is the middle only because the file marks none."""
    gaps: frozenset[tuple[Cell, Direction]] = frozenset()
    """The sides on the border that have no wall: entrances and exits. No move leads through them."""

    def __post_init__(self) -> None:
        for name, cell in (("start", self.start), *(("goal", goal) for goal in self.goals)):
            if cell not in self:
                raise MazeError(f"the {name} {cell} lies outside the {self.width} x {self.height} maze")

    @classmethod
    def from_rows(
        cls, rows: Sequence[Sequence[Iterable[str]]], start: Cell = (0, 0), cheese: Cell | None = None
    ) -> "Maze":
        """Build a maze from rows, top first, of each cell's open directions. Those that lead out are gaps."""
        height = len(rows)
        width = len(rows[0]) if rows else 0
        check_size(width, height)
        openings = bytearray()
        for y, row in enumerate(reversed(rows)):
            if len(row) != width:
                raise MazeError(f"row {height - y} has {len(row)} cells, but the first has {width}")
            for x, sides in enumerate(row):
                try:
                    openings.append(sum({OPEN[Direction(side)] for side in sides}))
                except (TypeError, ValueError):
                    raise MazeError(
                        f"cell {x, y} is {sides!r}; it should be a set of {', '.join(Direction)}"
                    ) from None
        goals = frozenset() if cheese is None else as_goals(cheese)
        maze = cls(width, height, bytes(openings), as_cell(start, "start"), goals).with_gaps()
        maze.check_walls()
        return maze

    def border(self, side: Direction) -> list[Cell]:
        """List the cells along one side of the maze."""
        if side in (Direction.UP, Direction.DOWN):
            return [(x, self.height - 1 if side is Direction.UP else 0) for x in range(self.width)]
        return [(self.width - 1 if side is Direction.RIGHT else 0, y) for y in range(self.height)]

    def with_gaps(self) -> "Maze":
        """Turn each opening that leads out of the maze into a gap."""
        gaps = {(cell, side) for side in Direction for cell in self.border(side) if side in self.exits(cell)}
        openings = bytearray(self.openings)
        for (x, y), side in gaps:
            openings[y * self.width + x] &= ~OPEN[side]
        return replace(self, openings=bytes(openings), gaps=self.gaps | gaps)

    def check_walls(self, place: Callable[[Cell], str] = lambda cell: "") -> None:
        """Raise MazeError unless all neighbours agree on the walls between them.

        `place` says where in a file a cell stands, as the beginning of a message.
        """
        for cell in self.cells():
            for side in self.exits(cell):
                neighbour = side.beyond(cell)
                if side.opposite not in self.exits(neighbour):
                    raise MazeError(
                        f"{place(cell)}cell {cell} is open {side}, but {neighbour} has a wall there"
                    )

    def without_cheese(self) -> "Maze":
        """Give the same maze with no goal."""
        return replace(self, goals=frozenset(), default_goal=False)

    def facing(self, way: Direction) -> "Maze":
        """Turn the maze until this way is up, which is how a robot sees it that starts facing so."""
        maze = self
        for _ in range(list(Direction).index(way)):
            maze = maze._turned_left()
        return maze

    def _turned_left(self) -> "Maze":
        """Turn the maze a quarter to the left, so that what was right is up."""

        def place(cell: Cell) -> Cell:
            return self.height - 1 - cell[1], cell[0]

        openings = bytearray(len(self.openings))
        for cell in self.cells():
            x, y = place(cell)
            openings[y * self.height + x] = sum(OPEN[_LEFT_OF[side]] for side in self.exits(cell))
        gaps = frozenset((place(cell), _LEFT_OF[side]) for cell, side in self.gaps)
        goals = frozenset(map(place, self.goals))
        return Maze(
            self.height, self.width, bytes(openings), place(self.start), goals, self.default_goal, gaps
        )

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height

    def cells(self) -> Iterator[Cell]:
        """List all cells, row by row from the bottom."""
        return ((x, y) for y in range(self.height) for x in range(self.width))

    def exits(self, cell: Cell) -> tuple[Direction, ...]:
        """List the open sides of `cell`."""
        x, y = cell
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise MazeError(f"{cell} lies outside the {self.width} x {self.height} maze")
        return _EXITS[self.openings[y * self.width + x]]

    def has_wall(self, cell: Cell, side: Direction) -> bool:
        """Say whether a wall stands on this side of `cell`. A gap has none, though it is no exit."""
        return side not in self.exits(cell) and (cell, side) not in self.gaps

    def inner_walls(self) -> int:
        """Count the walls between cells."""
        places = 2 * self.width * self.height - self.width - self.height
        return places - int.from_bytes(self.openings).bit_count() // 2

    def distances(self) -> dict[Cell, int]:
        """Find the fewest moves from the start to each cell that can be reached."""
        moves = {self.start: 0}
        queue = [self.start]
        for cell in queue:
            for side in self.exits(cell):
                neighbour = side.beyond(cell)
                if neighbour not in moves:
                    moves[neighbour] = moves[cell] + 1
                    queue.append(neighbour)
        return moves

    def shortest_moves(self) -> int | None:
        """Find the fewest moves to a goal, or None if none can be reached."""
        moves = self.distances()
        return min((moves[goal] for goal in self.goals if goal in moves), default=None)
