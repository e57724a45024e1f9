"""What the pose filter learns, against the simulator's truth."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from controller import find
from hal import load_robot
from hal.estimation.filter.pose_filter import PoseFilter
from hal.estimation.filter.wheel_errors import SCALE, EncoderErrors
from hal.journal.records import StepRecord
from micromouse.logs.truth import TruthRecorder
from simulator import IDEAL, Simulation, load_maze
from tests.helpers import ROBOTS, hall


def test_what_is_learned_stays_within_bounds():
    pose_filter = PoseFilter(load_robot(), EncoderErrors)
    for _ in range(200):
        pose_filter.unlearn_wheels(1)
        pose_filter.correct(0.005, {SCALE: 1}, 1e-6)
    assert pose_filter.x[SCALE] == approx(0.033)


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.soak
def test_the_stated_standard_deviations_are_honest_and_small(name):
    sim, records = Simulation(load_maze("small"), load_robot(name), seed=2), []
    sim.rig.journal = TruthRecorder(records.append, sim.world)
    with sim:
        find(sim.robot)
    steps = [(np.subtract(r.pose, r.truth), r.std) for r in records if isinstance(r, StepRecord)]
    errors, stds = np.array(steps).swapaxes(0, 1)
    assert np.mean(np.all(abs(errors) <= 3 * stds, axis=1)) >= 0.97
    assert np.all(np.median(stds[len(stds) // 2 :], axis=0) < (4, 4, math.radians(1.5)))


@pytest.mark.soak
def test_aim_and_pitch_are_learned():
    sim = Simulation(load_maze("small"), conditions=replace(IDEAL, sensor_noise=2))
    sim.world.sensors["left"].aim += math.radians(3)
    sim.world.chassis.left.size = sim.world.chassis.right.size = 1.01  # as in a maze that is 1% small
    with sim:
        find(sim.robot)
    pose_filter = sim.robot.step.estimator.pose_filter
    assert math.degrees(pose_filter.x[sim.robot.step.estimator.rangers[0].states.aim]) == approx(3, abs=1.5)
    assert pose_filter.x[SCALE] == approx(0.01, abs=0.005)


@pytest.mark.soak
def test_circling_teaches_nothing_false():
    """Aim and heading can hardly be told apart here, so any bias of the update would pile up in them."""
    with Simulation(hall(2, 2), seed=1) as sim:
        assert all(sim.robot.move(side) for side in ["up", "right", "down", "left"] * 40)
    estimator = sim.robot.step.estimator
    for ranger, sensor in zip(estimator.rangers, sim.world.sensors.values(), strict=True):
        true_error = math.remainder(sensor.aim, math.pi / 4)
        assert math.degrees(estimator.pose_filter.x[ranger.states.aim] - true_error) == approx(0, abs=3)
    assert sim.cell == (0, 0)
    assert sim.contacts == 0
