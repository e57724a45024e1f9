"""Seeded random mazes."""

from dataclasses import replace
from random import Random

from hal.model.grid import Cell, Direction, middle
from simulator.maze import OPEN, Maze, MazeError, check_size

UP, RIGHT, DOWN, LEFT = Direction
_SIDES = tuple(Direction)


def generate_maze(
    width: int = 16, height: int = 16, *, seed: int = 0, loops: float = 0.0, contest: bool = False
) -> Maze:
    """A maze that starts at (0, 0) and has its goal in the middle. Every cell can be reached.

    `loops` is the share of the remaining inner walls to take out: at 0, one route joins any two cells.
    A `contest` maze has a start that is open only ahead, a hollow goal with one entrance, a wall on
    every other post, and a goal that following a wall does not find. That takes loops, whatever `loops` is.
    """
    check_size(width, height)
    if not 0 <= loops <= 1:
        raise MazeError(f"loops is a share from 0 to 1, not {loops}")
    if contest and min(width, height) < 5:
        raise MazeError(f"a contest maze has at least 5 x 5 cells, not {width} x {height}")
    digger = _Digger(width, height, Random(seed))
    goals = middle(width, height)
    if contest:
        digger.dig_contest(goals)
    else:
        digger.dig_from([(0, 0)])
    digger.add_loops(loops, keep_posts=contest)
    return Maze(width, height, bytes(digger.openings), goals=goals)


def hall(width: int, height: int) -> Maze:
    """No inner walls and no goal. The start is in the middle."""
    maze = generate_maze(width, height, loops=1)
    return Maze(width, height, maze.openings, (width // 2, height // 2))


def corridor(cells: int) -> Maze:
    return replace(hall(1, cells), start=(0, 0))


class _Digger:
    def __init__(self, width: int, height: int, random: Random) -> None:
        self.width, self.height, self.random = width, height, random
        self.openings = bytearray(width * height)
        self.sealed: set[Cell] = set()  # cells whose walls are final

    def diggable(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height and cell not in self.sealed

    def bits(self, cell: Cell) -> int:
        return self.openings[cell[1] * self.width + cell[0]]

    def open(self, cell: Cell, side: Direction) -> None:
        for (x, y), way in ((cell, side), (side.beyond(cell), side.opposite)):
            self.openings[y * self.width + x] |= OPEN[way]

    def dig_from(self, stack: list[Cell]) -> None:
        """Join every untouched cell to those in `stack`, by a random depth-first walk."""
        while stack:
            cell = stack[-1]
            sides = [s for s in _SIDES if self.diggable(n := s.beyond(cell)) and not self.bits(n)]
            if sides:
                side = self.random.choice(sides)
                self.open(cell, side)
                stack.append(side.beyond(cell))
            else:
                stack.pop()

    def dig_contest(self, goals: frozenset[Cell]) -> None:
        """A corridor all round the goal makes it an island, which a wall follower never reaches."""
        self.sealed = {(0, 0), *goals}
        ring = {(x + dx, y + dy) for x, y in goals for dx in (-1, 0, 1) for dy in (-1, 0, 1)} - goals
        for area in (goals, ring):
            for cell in area:
                for side in (UP, RIGHT):
                    if side.beyond(cell) in area:
                        self.open(cell, side)
        doors = [(cell, side) for cell in sorted(goals) for side in _SIDES if side.beyond(cell) in ring]
        self.open(*self.random.choice(doors))
        self.dig_from(self.random.sample(sorted(ring), len(ring)))
        self.open((0, 0), UP)

    def add_loops(self, share: float, keep_posts: bool) -> None:
        if not share:
            return
        for y in range(self.height):
            for x in range(self.width):
                for side, posts in ((UP, ((x - 1, y), (x, y))), (RIGHT, ((x, y - 1), (x, y)))):
                    if (
                        self.random.random() < share
                        and self.diggable((x, y))
                        and self.diggable(side.beyond((x, y)))
                        and not (keep_posts and any(self.walls_on_post(*post) < 2 for post in posts))
                    ):
                        self.open((x, y), side)

    def walls_on_post(self, x: int, y: int) -> int:
        """How many walls meet at the top right corner of a cell. The outer wall always has enough."""
        if not (0 <= x < self.width - 1 and 0 <= y < self.height - 1):
            return 4
        below, above = self.bits((x, y)), self.bits((x + 1, y + 1))
        return 4 - (below & (OPEN[UP] | OPEN[RIGHT]) | above & (OPEN[DOWN] | OPEN[LEFT])).bit_count()
