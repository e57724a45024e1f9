"""Mazes and conditions that several tests use."""

from pathlib import Path

from hypothesis import strategies as st

from hal import Direction
from simulator import Maze

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SAMPLES = ROOT / "tests" / "samples"

SERIAL_ROBOTS = ["ukmarsbot", "arduino-bridge"]
ROBOTS = ["pi-zero", *SERIAL_ROBOTS]


def carve(width, height, is_open, start=(0, 0), cheese=None):
    """A maze in which `is_open(cell, side)` decides the top and right side of each cell."""
    sides = {(x, y): set() for x in range(width) for y in range(height)}
    for cell in sides:
        for side in (Direction.UP, Direction.RIGHT):
            if side.beyond(cell) in sides and is_open(cell, side):
                sides[cell].add(side)
                sides[side.beyond(cell)].add(side.opposite)
    rows = [[sides[x, y] for x in range(width)] for y in reversed(range(height))]
    return Maze.from_rows(rows, start, cheese)


def hall(width, height, start=(0, 0), cheese=None):
    """No inner walls, only posts."""
    return carve(width, height, lambda *_: True, start, cheese)


@st.composite
def mazes(draw, largest=6):
    """Any walls, any start, and any cheese or none."""
    width, height = draw(st.integers(1, largest)), draw(st.integers(1, largest))
    cells = st.tuples(st.integers(0, width - 1), st.integers(0, height - 1))
    random, openness = draw(st.randoms(use_true_random=True)), draw(st.sampled_from([0.4, 0.6, 0.8]))
    cheese = draw(st.one_of(cells, cells, st.none()))
    return carve(width, height, lambda *_: random.random() < openness, draw(cells), cheese)


def simple_routes(maze, route=None):
    """Every route from the start to a goal that enters no cell twice."""
    route = route or [maze.start]
    if route[-1] in maze.goals:
        yield route
        return
    for side in maze.exits(route[-1]):
        if (cell := side.beyond(route[-1])) not in route:
            yield from simple_routes(maze, [*route, cell])
