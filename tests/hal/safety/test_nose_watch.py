"""A wall ahead that the front sensor misses, and what must not be taken for one."""

import math
from dataclasses import replace
from itertools import product

import pytest

from hal import Direction, RobotFault, load_robot
from hal.estimation.mapping.rays import RayCaster
from hal.model.segments import Pose, Shift
from hal.safety.monitor import Reason
from hal.safety.nose_watch import NoseWatch
from simulator import Simulation
from simulator.faults import faults_of, strike
from tests.hal.runs.helpers import among_boxes, drive, fault_of, paint, soak_except, with_gaps
from tests.hal.safety.helpers import estimator_for, measured
from tests.helpers import ROBOTS, exact_start, hall, once

UNSEEN_WALL = "where the front sensor sees none"


def blind_the_front_sensor(sim):
    sim.world.sensors["front"].covered = 1e5


@pytest.mark.parametrize(
    ("left", "right", "stops"),
    [(7.5, 7.5, False), (9, 9, True), (23, 4, True), (50, 0, False), (-23, -23, False)],
)
def test_a_reading_that_is_far_too_near_on_one_side_needs_less_from_the_other(left, right, stops):
    """`left` and `right` are the mm by which each is nearer than a side wall. The noise is about 2.5 mm."""
    config = load_robot()
    estimator = estimator_for(config)
    estimator.pose_filter.place(Pose(0, 0, math.pi / 2), Pose(2, 2, 0.01))
    nose = NoseWatch(config, estimator.belief, estimator.rangers)
    nose.side = 0, 1
    side_walls = RayCaster(config.maze, {nose.side: False})
    for ranger, nearer in zip(estimator.rangers[::2], (left, right), strict=True):
        usual = ranger.predict(side_walls, ranger.beam(measured(ranger, 0).sample))
        nose.hear(measured(ranger, usual - nearer))
    assert nose.suspects_a_wall == stops


@pytest.mark.parametrize(
    ("robot", "width"),
    soak_except([("pi-zero", 3), ("ukmarsbot", 1), ("arduino-bridge", 1)], product(ROBOTS, [1, 3])),
)
def test_with_a_blind_front_sensor_it_stops_short_and_names_it(robot, width):
    sim = exact_start(hall(width, 3, start=(width // 2, 0)), robot)
    drive(sim, "up")
    blind_the_front_sensor(sim)
    assert (0, 5) not in sim.robot.sightings  # the wall at the far end
    fault = fault_of(sim)
    assert UNSEEN_WALL in str(fault)
    assert fault.causes[:2] == ["front sensor", "dark wall"]
    assert sim.contacts == 0


@pytest.mark.parametrize("robot", soak_except(["ukmarsbot"], ["ukmarsbot", "pico"]))
def test_bright_walls_on_both_sides_stop_it_once_and_are_no_fault(mocker, robot):
    sim = exact_start(hall(1, 4), robot)
    for site in (-1, 4), (1, 4):
        paint(sim, site, 1.6)
    false_alarms = mocker.spy(sim.robot.step.monitor.nose, "call_off")
    drive(sim, "up", "up", "up")
    assert false_alarms.call_count == 1
    assert sim.contacts == 0


@pytest.mark.parametrize("robot", ["pi-zero", "ukmarsbot", "pico"])
def test_on_a_second_try_it_still_stops_short_of_a_wall_that_the_front_sensor_misses(robot):
    sim = exact_start(hall(1, 2), robot)
    blind_the_front_sensor(sim)
    nose = sim.robot.step.monitor.nose
    nose.side = 0, 3
    nose.call_off()
    assert UNSEEN_WALL in str(fault_of(sim))
    assert sim.contacts == 0


def test_a_robot_with_a_long_nose_is_slowed_too():
    pico = load_robot("pico")
    robot = replace(pico, body=replace(pico.body, front=62))
    nose = exact_start(hall(1, 2), robot).robot.step.monitor.nose
    _, speed = nose.slow_stretch(braking=3000)
    assert speed == 150


def test_the_ends_of_thick_walls_are_not_taken_for_a_wall_ahead():
    sim = exact_start(with_gaps(hall(1, 1), ((0, 0), Direction.UP)), among_boxes())
    assert not sim.robot.move("up")
    assert not sim.robot.step.monitor.diagnosis.has_had_an_alarm


@pytest.mark.parametrize(
    ("robot", "y", "seed"), [("pi-zero", 140, 0), ("ukmarsbot", 60, 0), ("arduino-bridge", 48, 10)]
)
def test_a_front_sensor_that_goes_blind_before_a_known_wall_is_named_without_a_localisation(robot, y, seed):
    """On most seeds, arduino-bridge drops the wall sooner, and reports that it has gone."""
    sim = exact_start(hall(1, 2), robot, seed=seed)
    assert sim.robot.move("up")
    assert not sim.robot.move("up")
    assert sim.robot.move("down")
    sim.robot.settle()
    once(sim, lambda: sim.world.chassis.y > y, lambda: blind_the_front_sensor(sim))

    def go_back():
        for side in "up", "down":
            sim.robot.move(side)
            sim.robot.settle()

    with pytest.raises(RobotFault, match="no longer sees the wall ahead") as fault, sim:
        go_back()
    assert fault.value.causes[:2] == ["front sensor", "dark wall"]
    assert sim.contacts == 0


@pytest.mark.parametrize(("outliers", "distrusted"), [(0, False), (3, True)])
def test_a_front_sensor_that_has_lost_the_robot_its_place_must_prove_that_it_sees(outliers, distrusted):
    estimator = estimator_for(load_robot())
    left, front, _ = estimator.rangers
    for _ in range(3):
        front.take(44, now=0.0, elapsed=0.01)
    left.outliers, front.outliers = 10, outliers
    estimator.unlearn(now=0.0)
    assert front.may_be_blind == distrusted


@pytest.mark.parametrize(
    ("robot", "seed"),
    soak_except([("pi-zero", 2), ("pi-zero", 3)], product(["pi-zero", "ukmarsbot"], [2, 3])),
)
def test_a_front_sensor_that_is_blind_from_the_start_misleads_no_localisation(robot, seed):
    sim = Simulation(hall(1, 3), robot, seed=seed)
    strike(sim.world, faults_of(sim.config)["blind sensor"], after=0)
    assert fault_of(sim).causes[:2] == ["front sensor", "dark wall"]
    assert sim.contacts == 0


def test_no_localisation_drives_on_with_its_nose_at_a_wall_that_the_front_sensor_misses():
    sim = exact_start(hall(1, 2), "ukmarsbot")
    drive(sim, "up")
    sim.robot.settle()
    sim.robot.step.follower.path.append(Shift(Pose(0, 180 + 22, math.pi / 2)))
    sim.robot.settle()
    blind_the_front_sensor(sim)
    sim.robot.step.monitor.raise_alarm("A test.", Reason.LOST)
    began = sim.world.chassis.y
    with pytest.raises(RobotFault, match=UNSEEN_WALL), sim:
        sim.robot.settle()
    assert sim.world.chassis.y == pytest.approx(began, abs=1)
