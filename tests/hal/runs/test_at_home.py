"""Whole runs with what people have at home: odd starts, thick walls, and cheap wheels."""

import math
from dataclasses import replace
from itertools import product

import pytest

from hal import Direction, RobotFault
from hal.model.segments import Pose, Shift
from hal.safety.monitor import Reason
from simulator import STANDARD, Simulation
from tests.hal.runs.helpers import among_boxes, assert_finds_the_cheese, drive, soak_except
from tests.helpers import exact_start, hall


@pytest.mark.parametrize(("way", "seed"), soak_except([("right", 0)], product(["up", "right"], range(3))))
def test_a_start_in_the_middle_of_a_straight_corridor(way, seed):
    maze = hall(1, 7, start=(0, 3), cheese=(0, 4)).facing(Direction(way))
    assert_finds_the_cheese(Simulation(maze, seed=seed))


@pytest.mark.soak
def test_walls_as_thick_as_boxes():
    assert_finds_the_cheese(Simulation("practice", among_boxes()))


def test_a_robot_that_is_lost_and_is_not_as_its_file_says_stops_and_asks_to_be_calibrated():
    sim = exact_start(hall(1, 4))
    drive(sim, "up")
    estimator = sim.robot.step.estimator
    estimator.pose_filter.x[estimator.rangers[0].states.offset] = 10
    sim.robot.step.monitor.raise_alarm("A test.", Reason.LOST)
    with pytest.raises(RobotFault, match=r"not as its file says.*robot calibrate"):
        sim.robot.move("up")
    assert sim.world.chassis.heading == pytest.approx(math.pi / 2, abs=0.1)


@pytest.mark.parametrize("seed", soak_except([0], range(4)))
def test_the_ripple_of_slotted_discs_sets_no_wheel_ringing(seed):
    rippling = replace(STANDARD, encoder_ripple=(0.15, 0.15))
    with Simulation(hall(1, 10), "pi-car", seed=seed, conditions=rippling) as sim:
        wheels, strains = (sim.robot.step.drive.left, sim.robot.step.drive.right), []
        sim.world.watchers.append(lambda: strains.extend(wheel.strain for wheel in wheels))
        drive(sim, *["up"] * 9)
    assert max(strains) < 0.75


def test_it_learns_the_ripple_of_its_encoders_and_stops_weaving():
    sim, headings = exact_start(hall(1, 9), encoder_ripple=(0.15, 0.15)), []
    sim.world.watchers.append(lambda: headings.append((sim.cell[1], sim.world.chassis.heading - math.pi / 2)))
    drive(sim, *["up"] * 8)
    first, last = (max(abs(askew) for row, askew in headings if row in rows) for rows in ((0, 1), (6, 7)))
    assert last < first / 2


@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot", "pi-car"])
def test_wheels_that_stick_make_a_small_move_all_the_same(robot):
    sim = exact_start(hall(1, 2), robot, stiction=(3, 3))
    sim.robot.step.follower.path.append(Shift(Pose(0, 8, math.pi / 2)))
    sim.robot.pause(0.6)
    assert sim.world.chassis.y == pytest.approx(8, abs=3.5)
