"""What the robot makes sure of before it says whether there is cheese."""

import pytest

from hal import RobotFault
from tests.hal.navigation.helpers import move_knowingly
from tests.helpers import exact_start, hall, once


def test_a_cell_that_turns_pale_after_a_no_is_a_fault(sim):
    assert not sim.robot.hasCheese()
    sim.world.card_held = True
    with pytest.raises(RobotFault, match="pale now"):
        sim.robot.move("up")


def test_no_cheese_is_said_in_passing_but_not_before_the_sensor_is_where_any_card_lies(sim):
    assert not sim.robot.hasCheese()
    assert -23 < sim.world.chassis.y + 50 - 180 < -10
    assert sim.world.chassis.speed > 250


def test_a_floor_that_cannot_be_judged_is_never_guessed(mocker, sim):
    mocker.patch.object(sim.robot.step.estimator.belief.floor, "take")
    with pytest.raises(RobotFault, match="no steady answer"):
        sim.robot.hasCheese()


def test_a_yes_rests_on_readings_that_were_taken_at_rest(sim):
    sim.world.card_held = True
    once(sim, lambda: sim.world.chassis.y > 110, lambda: setattr(sim.world, "card_held", False))
    sim.robot.settle()
    assert (0, 1) in sim.robot.step.estimator.belief.floor.glimpses
    assert not sim.robot.hasCheese()


def test_a_robot_that_has_overshot_the_card_goes_back_to_look_at_it():
    with exact_start(hall(1, 3, cheese=(0, 1))) as sim:
        assert sim.robot.move("up")
        sim.robot.settle()
        move_knowingly(sim, up=28)
        assert sim.robot.hasCheese()
