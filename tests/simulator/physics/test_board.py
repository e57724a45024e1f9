"""The physics as a board."""

from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import RobotFileError
from simulator import IDEAL
from simulator.physics.board import PhysicsBoard
from simulator.physics.world import World
from tests.helpers import example, hall
from tests.simulator.helpers import CAR, CORRIDOR, ROBOT, driven


def test_a_range_is_one_sample_late_and_given_once():
    world = driven(1, 1, 1.0, hall(1, 3), replace(IDEAL, tof_ranging=("ray",)))
    board = PhysicsBoard(world, ROBOT)
    age = (board.read().ranges[1] - (444 - 40 - world.chassis.y)) / world.chassis.speed
    assert 0.018 < age < 0.042
    assert board.read().ranges == (None, None, None)


def test_an_actual_robot_with_another_number_of_sensors_is_refused():
    world = World(CORRIDOR, example("five-sensors"), 0, IDEAL)
    with pytest.raises(RobotFileError, match="has 5 wall sensors, but the robot file has 3"):
        PhysicsBoard(world, ROBOT)


def test_commands_act_one_step_late_in_whole_percent():
    world = World(CORRIDOR, ROBOT, 0, IDEAL)
    PhysicsBoard(world, ROBOT).set_volts(2.03, 2.03)
    world.advance_to(0.01)
    assert world.chassis.speed == 0
    world.advance_to(0.02)
    assert world.chassis.left.duty == 0.25


def test_a_disc_counts_by_the_command_even_while_its_wheel_rolls_the_other_way():
    world = World(hall(1, 5), CAR, 0, IDEAL)
    board = PhysicsBoard(world, CAR)
    board.set_volts(4, 4)
    world.advance_to(1)
    before, _ = board.read().counts
    assert before == approx(world.chassis.y / CAR.wheels.mm_per_count, abs=1)
    board.set_volts(-1, -1)
    world.advance_to(1.1)
    assert world.chassis.speed > 0
    assert board.read().counts[0] < before - 5
