"""A hand that lifts, slides or rolls the robot while it stands."""

import math
from contextlib import nullcontext

import pytest

from hal import RobotFault, load_robot
from hal.safety.rest_watch import _StandingView
from simulator.physics import hand
from tests.hal.estimation.helpers import estimator_of
from tests.hal.runs.helpers import drive, soak_except
from tests.helpers import exact_start, hall, once


def standing_in_a_corridor(robot="pi-zero", row=3):
    sim = exact_start(hall(1, 6), robot)
    drive(sim, *["up"] * row)
    sim.robot.settle()
    return sim


def a_fault_if(slid):
    return pytest.raises(RobotFault, match="lifted or slid while it stood") if slid else nullcontext()


@pytest.mark.parametrize("robot", soak_except(["pi-zero"], ["pi-zero", "ukmarsbot", "pi-car"]))
def test_a_robot_that_is_lifted_at_rest_and_set_down_a_cell_back_says_so(robot):
    sim = standing_in_a_corridor(robot)
    hand.carry(sim.world, (0, 2), seconds=3)
    with pytest.raises(RobotFault, match="lifted") as fault:
        sim.robot.pause(4)
    assert fault.value.causes[0] == "lifted"


@pytest.mark.parametrize(
    ("row", "cells"), [(5, -1), (5, -0.5), (3, 2)], ids=["back", "half back", "to the end"]
)
def test_a_robot_that_is_slid_within_sight_of_a_wall_says_so(row, cells):
    sim = standing_in_a_corridor(row=row)
    hand.slide(sim.world, 180 * cells, math.pi / 2, seconds=1)

    def wait_and_ask():
        sim.robot.pause(1.5)
        sim.robot.move("left")

    with pytest.raises(RobotFault, match="was lifted or slid"):
        wait_and_ask()


def test_a_post_that_comes_into_the_beam_as_the_robot_stops_is_no_hand():
    view = _StandingView(estimator_of(load_robot()).foremost, pitch=180)
    for reading, standing in [(285, False)] * 4 + [(185, True)] * 10:
        view.add(reading, standing)
    assert not view.has_come_nearer
    for _ in range(5):
        view.add(100, standing=True)
    assert view.has_come_nearer


def test_a_robot_that_is_slid_towards_a_wall_gives_no_answer_about_the_cheese():
    sim = standing_in_a_corridor()
    assert not sim.robot.hasCheese()
    hand.slide(sim.world, 360, math.pi / 2, seconds=1)
    sim.robot.pause(1.5)
    with pytest.raises(RobotFault, match="was lifted or slid"):
        sim.robot.hasCheese()


def test_a_robot_that_is_rolled_along_on_its_wheels_says_so():
    sim = standing_in_a_corridor()
    sim.robot.pause(0.4)
    sim.world.watchers.append(lambda: sim.world.drive(0.1, 0.1))
    with pytest.raises(RobotFault, match="was lifted or slid"):
        sim.robot.pause(1)


def test_a_passing_hand_or_a_nudge_is_no_fault():
    sim = standing_in_a_corridor()
    sim.robot.pause(0.3)
    for covered in 25, None:
        sim.world.sensors["left"].covered = covered
        sim.robot.pause(0.5)
    hand.slide(sim.world, 10, 0, seconds=0.1)
    sim.robot.pause(0.5)
    assert sim.robot.move("up")


@pytest.mark.parametrize(("pause", "slid"), [(0.1, False), (2, True)])
def test_walls_that_contradict_it_just_after_a_pause_show_that_it_was_slid(pause, slid):
    sim = exact_start(hall(1, 4))
    drive(sim, "up", "up", "up", "down")
    sim.robot.settle()
    sim.robot.pause(pause)
    sim.robot.step.estimator.rangers[0].outliers = 100
    with a_fault_if(slid):
        assert sim.robot.move("down")


@pytest.mark.parametrize(("pause", "slid"), [(0.1, False), (2, True)])
def test_a_pose_that_jumps_soon_after_a_pause_shows_that_it_was_slid(pause, slid):
    sim = standing_in_a_corridor(row=1)
    sim.robot.pause(pause)
    pose_filter = sim.robot.step.estimator.pose_filter
    once(sim, lambda: sim.world.chassis.y > 430, lambda: setattr(pose_filter, "jump", 42j))
    with a_fault_if(slid):
        drive(sim, "up", "up", "up")
