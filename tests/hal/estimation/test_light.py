"""Odd light: dim and bright mazes, odd walls, a converter's dead band, and the floor's echo."""

import math
from dataclasses import replace

import pytest

from hal import load_robot
from simulator import STANDARD, Simulation
from tests.hal.runs.helpers import assert_finds_the_cheese, drive, ell, paint, soak_except
from tests.helpers import carve, exact_start, hall, with_sensors


@pytest.mark.parametrize("brightness", soak_except([0.5], [0.5, 0.7, 1.5]))
def test_it_learns_the_brightness_of_the_maze_in_its_first_cell(brightness):
    conditions = replace(STANDARD, maze_brightness=(brightness, brightness))
    sim = Simulation(ell((2, 2)), "ukmarsbot", conditions=conditions)
    assert_finds_the_cheese(sim)
    ranger = sim.robot.step.estimator.rangers[0]
    as_in_the_files_maze = ranger.distance(ranger.spec, 200)
    here = ranger.range(brightness * 200)
    offset = ranger.spec.offset
    assert as_in_the_files_maze - offset == pytest.approx(here - offset, rel=0.1)


@pytest.mark.parametrize(
    ("site", "brightness"),
    [((0, 11), 0.5), ((0, 11), 1.5), ((1, 8), 0.5)],
    ids=["dark", "bright", "dark aside"],
)
def test_one_odd_wall_does_not_pull_the_pose_aside(brightness, site):
    sim = exact_start(hall(1, 6), "ukmarsbot", seed=4)
    paint(sim, site, brightness)
    belief, chassis, swerves = sim.robot.step.estimator.belief, sim.world.chassis, []
    sim.world.watchers.append(lambda: swerves.append(abs(chassis.x)))
    drive(sim, *["up"] * 5)
    sim.robot.settle()
    assert belief.darkness.odd == {site: pytest.approx(brightness**-0.5, rel=0.07)}
    assert math.dist(belief.pose_filter.pose[:2], (chassis.x, chassis.y)) < 3
    assert max(swerves) < 4
    assert not sim.robot.move("up")


@pytest.mark.parametrize("seed", soak_except([2], range(4)))
def test_a_dark_wall_behind_the_start_is_not_taken_for_a_far_one(seed):
    sim = Simulation(hall(1, 3, cheese=(0, 2)), "ukmarsbot", seed=seed)
    paint(sim, (0, -1), 0.5)
    assert_finds_the_cheese(sim)


@pytest.mark.parametrize("robot", ["pico", "ukmarsbot"])
def test_a_maze_that_one_odd_wall_has_made_seem_dark_does_not_gain_a_wall(robot):
    sim = exact_start(carve(2, 2, lambda cell, side: cell[0] == 0 if side == "up" else cell[1] == 1), robot)
    estimator = sim.robot.step.estimator
    for ranger in estimator.rangers:
        ranger.restart(darkness=1.3)
    x, y, heading = estimator.pose_filter.pose
    estimator.pose_filter.x[:3] = x + 8, y - 15, heading - math.radians(3)  # as such a localisation leaves it
    assert sim.robot.move("up")
    assert sim.robot.move("right")


def test_a_dark_wall_is_judged_by_a_sensor_whose_curve_has_a_large_offset():
    robot = load_robot("ukmarsbot")
    sensors = {**robot.sensors.named(), "front": replace(robot.sensors.front, offset=-55, scale=1300)}
    sim = exact_start(hall(1, 1), with_sensors(robot, **sensors))
    paint(sim, (0, 1), 0.5)
    assert not sim.robot.move("up")
    assert not sim.robot.step.monitor.diagnosis.has_had_an_alarm


@pytest.mark.parametrize("lost_counts", soak_except([25], [0, 25]))
def test_a_converters_dead_band_that_the_file_knows_does_no_harm(lost_counts):
    robot = load_robot("ukmarsbot")
    sensors = robot.sensors.named().items()
    known = {name: replace(each, dead_band=25, lost_counts=lost_counts) for name, each in sensors}
    sim = Simulation(ell((2, 2)), with_sensors(robot, **known), seed=1)
    assert_finds_the_cheese(sim)


@pytest.mark.parametrize("degrees", [2, 6])
def test_the_floor_is_not_taken_for_a_wall(degrees):
    sim = exact_start(hall(1, 12), floor_brightness=(0.3, 0.3), sensor_cone=(1.3, 1.3))
    sim.world.sensors["front"].tilt(math.radians(degrees))
    verdicts, readings = [], []
    sim.world.watchers.append(lambda: readings.append(sim.world.sensors["front"].raw))
    sim.robot.step.estimator.belief.walls.listener = lambda site, wall: verdicts.append((site, wall))
    drive(sim, *["up"] * 6)
    assert 105 < min(readings[50:]) < 190  # it does see the floor
    assert {wall for (column, _), wall in verdicts if column == 0} == {False}
