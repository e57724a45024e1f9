from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller import WallMap, explore, plan
from controller.planning.planner import Planner
from hal import Direction, RobotFault, load_robot
from simulator import GridMouse, generate_maze
from tests.helpers import carve, hall, mazes

AGILITY = load_robot().agility
with_goal = mazes(largest=7).filter(lambda maze: maze.goals)


class Scout:
    """Nothing but `move` and `walls`, in plain strings. `lies` holds readings to get wrong, each so often."""

    def __init__(self, maze, lies=()):
        self._mouse, self._lies, self.trail = GridMouse(maze), dict(lies), [maze.start]

    def move(self, direction):
        moved = self._mouse.move(direction)
        self.trail += [self._mouse.cell] * moved
        return moved

    def walls(self):
        walls = self._mouse.walls()
        for side in Direction:
            if self._lies.get(key := (self._mouse.cell, side)):
                self._lies[key] -= 1
                walls ^= {side}
        return set(map(str, walls))


def explored(maze, lies=(), **options):
    mouse = Scout(maze, lies)
    walls, route = explore(mouse, maze.width, maze.height, maze.goals, maze.start, **options)
    assert mouse.trail[-1] == maze.start
    return mouse, walls, route


def least_cost(walls):
    return Planner(AGILITY).least_cost(walls)


@given(with_goal)
def test_it_comes_home_with_a_shortest_route_and_a_true_map(maze):
    mouse, walls, route = explored(maze)
    assert (route and len(route) - 1) == maze.shortest_moves()
    assert walls.seen.items() <= WallMap.of(maze).seen.items()
    if route:
        assert maze.goals & set(mouse.trail)
        assert all(b in [side.beyond(a) for side in maze.exits(a)] for a, b in pairwise(route))


@settings(max_examples=15)
@given(
    st.one_of(
        with_goal, st.builds(generate_maze, st.just(9), st.just(8), seed=st.integers(), loops=st.just(0.2))
    )
)
def test_given_limits_it_proves_the_fastest_route(maze):
    _, walls, route = explored(maze, agility=AGILITY)
    known, best = plan(walls, AGILITY), plan(WallMap.of(maze), AGILITY)
    assert least_cost(walls) == pytest.approx(least_cost(WallMap.of(maze)))
    assert known.seconds == pytest.approx(best.seconds, rel=0.1) if best else known is None
    assert route == (known and known.cells(maze.start))


def test_it_does_not_look_where_no_better_route_can_lie():
    mouse, _, _ = explored(hall(30, 30, cheese=(0, 9)))
    assert len(mouse.trail) == 19


@pytest.mark.parametrize("agility", [None, AGILITY], ids=["shortest", "fastest"])
@given(seed=st.integers(0, 99), where=st.integers(0, 99))
@settings(max_examples=12)
def test_a_false_wall_across_the_only_way_is_looked_at_again(agility, seed, where):
    maze = generate_maze(6, 6, seed=seed)
    way = WallMap.of(maze).shortest_route()
    cell, following = list(pairwise(way))[where % (len(way) - 1)]
    side = next(side for side in Direction if side.beyond(cell) == following)
    assert explored(maze, {(cell, side): 1}, agility=agility)[2] == way


def test_a_false_opening_is_corrected_by_the_refused_move():
    maze = carve(2, 2, lambda cell, side: (cell, side) != ((0, 0), "up"), cheese=(0, 1))
    _, walls, route = explored(maze, {((0, 0), Direction.UP): 1})
    assert walls.wall((0, 0), "up") is True
    assert len(route) == 4


def test_a_side_that_always_lies_ends_in_a_fault_not_a_loop():
    maze = carve(2, 2, lambda cell, side: (cell, side) != ((0, 0), "up"), cheese=(0, 1))
    with pytest.raises(RobotFault, match="keeps changing"):
        explored(maze, {((0, 0), Direction.UP): 10**9})


@pytest.mark.parametrize("goals", [[], [(3, 0)]])
def test_goals_that_make_no_sense_are_refused(goals):
    with pytest.raises(ValueError, match="goal"):
        explore(GridMouse(hall(3, 3)), 3, 3, goals)


def test_a_wall_that_is_always_misread_is_put_to_the_test_of_a_move():
    assert explored(hall(1, 3, cheese=(0, 2)), {((0, 0), Direction.UP): 10**9})[2] == [(0, 0), (0, 1), (0, 2)]
