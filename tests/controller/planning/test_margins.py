from itertools import pairwise

import pytest

from controller import WallMap, plan
from controller.planning.planner import Planner
from hal import load_robot
from simulator import load_maze
from tests.controller.planning.helpers import gaps
from tests.helpers import carve, example, staircase

ROBOT = load_robot()
CONTEST = load_maze("contest")


@pytest.mark.parametrize("robot", [load_robot("pi-car"), example("half-size")], ids=["large", "small"])
def test_margins_go_with_the_cell(robot):
    least, _ = min(gaps(CONTEST, robot, plan(WallMap.of(CONTEST), robot.agility)))
    assert 0.05 < least / robot.maze.cell < 0.08


def planned(planner, maze=CONTEST):
    return planner.plan(WallMap.of(maze), maze.start, maze.goals)


def test_more_room_is_kept_late_on_a_diagonal():
    maze = staircase(9)
    by_cell = gaps(maze, ROBOT, planned(Planner(ROBOT.agility), maze))
    early, late = (min(gap for gap, cell in by_cell if low <= sum(cell) < low + 3) for low in (0, 10))
    assert late > early + 2


def test_room_is_kept_where_the_robot_has_deviated_and_spent_where_it_has_not():
    planner = Planner(ROBOT.agility)
    before = planned(planner)
    cells = before.cells(CONTEST.start)
    unsure, sure = cells[18:23], cells[2:14]
    planner.margins.learn(before, CONTEST.start, {cell: 15 if cell in unsure else 3 for cell in cells})
    after = planned(planner)

    def least(route, where):
        return min(gap for gap, cell in gaps(CONTEST, ROBOT, route) if cell in where)

    assert least(after, unsure[1:-1]) > max(least(before, unsure[1:-1]) + 4, 18)
    assert 9 < least(after, sure) < least(before, sure) - 1.5


def test_a_board_that_brakes_unsteered_keeps_off_the_walls_of_a_straight():
    maze = carve(8, 8, lambda cell, side: cell[0] == 0 if side == "up" else cell[1] == 7, cheese=(7, 7))
    by_cell = (
        gaps(maze, robot, planned(Planner(robot.agility), maze)) for robot in (ROBOT, load_robot("pico"))
    )
    steered, unsteered = (min(gap for gap, (_, y) in each if y < 6) for each in by_cell)
    assert steered < 20
    assert unsteered > 27


def test_each_crash_adds_room():
    planner, least = Planner(ROBOT.agility), []
    for _ in range(5):
        least.append(min(gaps(CONTEST, ROBOT, planned(planner)))[0])
        planner.margins.widen()
    assert all(after > before + 1 for before, after in pairwise(least))
