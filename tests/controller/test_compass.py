from itertools import pairwise

from hypothesis import given

from controller import compass
from simulator import load_maze
from tests.helpers import EXAMPLES, hall, mazes, simple_routes


def uses(maze, route):
    return [
        cell
        for before, cell in zip([None, *route], route[:-1], strict=False)
        if sum(side.beyond(cell) != before for side in maze.exits(cell)) > 1
    ]


def test_example():
    assert compass(load_maze(EXAMPLES / "compass-three.txt")).needed == 3


def test_starting_on_the_exit_needs_none():
    assert compass(hall(3, 3, start=(1, 1), cheese=(1, 1))).needed == 0


@given(mazes(largest=5))
def test_agrees_with_brute_force(maze):
    fewest = min((len(uses(maze, route)) for route in simple_routes(maze)), default=None)
    route = compass(maze)
    assert (route and route.needed) == fewest
    if route:
        assert route.uses == uses(maze, route.cells)
        assert route.cells[0] == maze.start
        assert route.cells[-1] in maze.goals
        assert all(b in [side.beyond(a) for side in maze.exits(a)] for a, b in pairwise(route.cells))
