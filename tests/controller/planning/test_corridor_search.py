import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from controller import WallMap
from controller.planning.corridor import STANDING, Corridor, run_up_after
from controller.planning.corridor_search import CorridorSearch
from controller.planning.planner import Planner
from hal import load_robot
from hal.model.grid import TOWARDS
from simulator import generate_maze
from tests.helpers import ROBOTS, mazes, simple_routes

small = st.one_of(
    mazes(largest=3),
    st.builds(generate_maze, st.just(5), st.just(5), seed=st.integers(), loops=st.just(0.15)),
).filter(lambda maze: maze.goals and maze.start not in maze.goals)


def all_corridors(maze):
    for cells in simple_routes(maze):
        moves = [TOWARDS[b[0] - a[0], b[1] - a[1]] for a, b in pairwise(cells)]
        cell, braking = cells[-1], 0
        while moves[-1] in maze.exits(cell) and moves[-1].beyond(cell) in maze.goals:
            cell, braking = moves[-1].beyond(cell), braking + 1
        yield Corridor((*moves, *[moves[-1]] * braking), braking)


def cost_of(corridor, costs):
    run_up, total = STANDING, 0
    for turn in corridor.turns[1 : len(corridor.turns) - corridor.braking_moves]:
        total += costs.get((run_up, turn), math.inf)
        run_up = run_up_after(run_up, turn)
    return total


@pytest.mark.parametrize("name", ROBOTS[:2])
@settings(max_examples=30)
@given(small)
def test_the_search_finds_the_cheapest_corridor_and_then_dearer_ones(name, maze):
    costs, every = Planner(load_robot(name).agility).costs, set(all_corridors(maze))
    search = CorridorSearch(WallMap.of(maze), maze.start, maze.goals, costs)
    search.run(slack=0.5)
    found = list(search.corridors(slack=0.5))
    assert search.seconds == pytest.approx(min((cost_of(each, costs) for each in every), default=math.inf))
    assert set(found) <= every
    assert bool(found) == bool(every)
    prices = [round(cost_of(each, costs), 9) for each in found]
    assert prices == sorted(prices)
    assert all(search.seconds - 1e-6 < price < 1.5 * search.seconds + 1e-6 for price in prices)
