"""`Robot` in physics, under the standard conditions."""

import math
from contextlib import suppress
from dataclasses import replace

import pytest

from controller import find
from hal import Direction, RobotFault, load_robot
from simulator import IDEAL, Conditions, Simulation, generate_maze, load_maze
from tests.hal.navigation.helpers import well_placed
from tests.helpers import EXAMPLES, carve, exact_start, hall, skip_localisation, staircase

UP, RIGHT, DOWN, LEFT = Direction


def off_centre(sim):
    chassis, (x, y), pitch = sim.world.chassis, sim.cell, sim.world.arena.pitch
    return math.dist((chassis.x, chassis.y), (pitch * x, pitch * y))


def assert_clean_find(maze, **options):
    with Simulation(maze, **options) as sim:
        found = find(sim.robot)
    assert found == (maze.shortest_moves() is not None)
    assert sim.cell in (maze.goals if found else {maze.start})
    assert sim.contacts == 0
    return sim


def test_cheese_beyond_a_dead_end_is_found():
    assert_clean_find(
        carve(2, 3, lambda cell, side: cell[0] == 0 if side == UP else cell[1] > 0, cheese=(1, 2))
    )


def test_with_the_cheese_walled_off_it_returns_to_its_start():
    assert_clean_find(carve(2, 2, lambda cell, _: cell == (0, 0), cheese=(1, 1)))


@pytest.mark.parametrize("name", ["cheese-reachable", "cheese-walled-off", "compass-three"])
@pytest.mark.soak
def test_examples(name):
    assert_clean_find(load_maze(EXAMPLES / f"{name}.txt"))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.soak
def test_generated_mazes(seed):
    assert_clean_find(generate_maze(7, 7, seed=seed, loops=0.15), seed=seed)


@pytest.mark.parametrize("pattern", range(16))
@pytest.mark.soak
def test_a_start_in_mid_maze_open_on_any_sides(pattern):
    blocked = {side for bit, side in enumerate(Direction) if pattern >> bit & 1}
    walls = {frozenset([(1, 1), side.beyond((1, 1))]) for side in blocked}
    maze = carve(3, 3, lambda cell, side: frozenset([cell, side.beyond(cell)]) not in walls, (1, 1), (2, 0))
    with Simulation(maze, seed=pattern) as sim:
        assert sim.robot.walls() == blocked
        assert find(sim.robot) == (maze.shortest_moves() is not None)
    assert sim.contacts == 0


@pytest.mark.parametrize("rows", [6, pytest.param(30, marks=pytest.mark.soak)])
def test_posts_alone_keep_the_robot_on_course(rows):
    with Simulation(hall(5, rows, start=(2, 0)), seed=2) as sim:
        while sim.robot.move(UP):
            pass
    assert sim.cell == (2, rows - 1)
    assert sim.contacts == 0
    assert off_centre(sim) < 13


@pytest.mark.soak
def test_a_comb():
    assert_clean_find(carve(12, 2, lambda cell, side: side == UP or cell[1] == 0), seed=3)


def test_without_wall_correction_the_pose_soon_grows_uncertain():
    stds = []
    for wall_correction in (True, False):
        with Simulation(hall(1, 3), wall_correction=wall_correction) as sim:
            assert sim.robot.move(UP)
            sim.robot.settle()
            stds.append(sim.robot.step.estimator.pose_filter.std.x)
    corrected, uncorrected = stds
    assert corrected < 4
    assert uncorrected > 6


def test_a_seen_wall_is_refused_without_moving():
    with exact_start(hall(1, 2)) as sim:
        sim.robot.move("up")
        sim.robot.settle()
        before = sim.seconds
        assert [sim.robot.move(side) for side in ("up", "left", "right")] == [False] * 3
        assert sim.seconds == before


def test_corners_are_arcs_without_a_stop():
    with well_placed(staircase(5)) as sim:
        assert all(sim.robot.move(side) for side in [UP, RIGHT])
        at_the_start = sim.stops
        assert all(sim.robot.move(side) for side in [UP, RIGHT] * 3)
        assert sim.stops == at_the_start
        assert sim.world.chassis.speed > 200


def test_a_caller_who_pauses_finds_the_robot_at_rest_in_the_centre():
    with Simulation(hall(3, 3), seed=4) as sim:
        for side in (UP, RIGHT, RIGHT, LEFT):
            sim.robot.move(side)
            sim.robot.pause(1)
            assert sim.world.chassis.speed == 0
            assert off_centre(sim) < 12  # there are only posts to go by


def test_cheese_is_confirmed_at_rest():
    with well_placed(hall(1, 4, cheese=(0, 2))) as sim:
        assert find(sim.robot)
        assert abs(sim.world.chassis.speed) < 5
        assert off_centre(sim) < 8


@pytest.mark.soak
def test_ten_times_the_wild_readings_change_nothing():
    assert_clean_find(load_maze("small"), conditions=Conditions(wild_readings=0.05, wrong_targets=0.05))


def test_the_same_seed_gives_the_same_move():
    def end_of_a_move(seed):
        with Simulation(hall(1, 2), seed=seed, conditions=replace(IDEAL, sensor_noise=2)) as sim:
            assert skip_localisation(sim.robot).move(UP)
        return sim.world.chassis.x

    assert end_of_a_move(5) == end_of_a_move(5)
    assert end_of_a_move(5) != end_of_a_move(6)


@pytest.mark.soak
def test_the_same_seed_gives_the_same_run():
    maze = load_maze("practice")
    first, again, other = (assert_clean_find(maze, seed=seed).world.chassis.x for seed in (5, 5, 6))
    assert again == first
    assert other != first


def test_a_robot_without_a_target_sensor_says_so():
    with (
        pytest.raises(RobotFault, match=r"no \[target\]"),
        Simulation(hall(1, 2), replace(load_robot(), target=None)) as sim,
    ):
        find(sim.robot)


def test_following_no_route_is_an_error_that_leaves_the_robot_usable():
    with exact_start(hall(1, 2)) as sim:
        with pytest.raises(TypeError, match="follow takes the Route that plan gives"):
            sim.robot.follow(None)
        assert sim.robot.move(UP)


def test_an_exception_in_a_simulation_cuts_the_motors_at_once_and_for_good(mocker):
    sim = exact_start(hall(1, 9))
    mocker.patch.object(sim.rig.board, "close")  # which would cut them too
    with suppress(ZeroDivisionError), sim:
        sim.robot.move(UP)
        drive = mocker.spy(sim.world, "drive")
        raise ZeroDivisionError
    assert drive.call_args_list == [mocker.call(0, 0)]
    assert not sim.world.powered
    assert sim.world.chassis.speed == 0
    with pytest.raises(RobotFault, match="ZeroDivisionError"):
        sim.robot.move(UP)
