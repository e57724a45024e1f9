"""Which fitted values are written, from a short search under ideal conditions."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from hal import load_robot
from hal.calibration.fit import Fit
from hal.calibration.proof import UNPROVEN, Proof
from tests.hal.calibration.helpers import QUICK, searched, with_left, with_motors

ROBOT = load_robot(QUICK)


@pytest.fixture(scope="module")
def exact_search():
    return searched(ROBOT)


@pytest.fixture(scope="module")
def exact_result(exact_search):
    return proof_of(exact_search).config


@pytest.fixture
def recording(exact_search):
    """A copy for a test to spoil."""
    return deepcopy(exact_search)


def proof_of(recording):
    return Proof([Fit(ROBOT, recording).solve()])


def held_out_steps(recording):
    fit = Fit(ROBOT, recording)
    return np.interp(np.arange(len(recording.time)), fit.steps, fit.held_out) > 0.5


def test_an_exact_robot_keeps_its_wheels_and_motors_and_reads_the_same(exact_search, exact_result):
    assert replace(exact_result, sensors=ROBOT.sensors) == ROBOT
    for name, stated in ROBOT.sensors.named().items():
        sensor = exact_result.sensors.named()[name]
        assert sensor.angle == pytest.approx(stated.angle, abs=1)
        for raw in np.nanpercentile(exact_search.raws[name], [50, 80, 95]):
            assert sensor.distance(raw) == pytest.approx(stated.distance(raw), abs=2)


def test_an_exact_robots_file_is_left_as_it_is(exact_result):
    assert exact_result == ROBOT


def test_a_sensor_and_a_motor_that_differ_are_written():
    left = ROBOT.sensors.left
    actual = with_motors(with_left(ROBOT, angle=left.angle + 3), right_gain=0.8 * ROBOT.motors.right_gain)
    measured = proof_of(searched(ROBOT, actual)).config
    assert measured.sensors.left.angle == pytest.approx(left.angle + 3, abs=1)
    assert measured.motors.right_gain == pytest.approx(actual.motors.right_gain, rel=0.05)
    assert measured.wheels == ROBOT.wheels


@pytest.mark.parametrize("throughout", [True, False], ids=["throughout", "only where it is fitted"])
def test_a_sensors_scale_is_written_only_if_it_holds_on_the_held_out_part(recording, throughout):
    recording.raws["front"][throughout | ~held_out_steps(recording)] *= 0.93
    proof = proof_of(recording)
    assert proof.left.get("sensors.front.scale") == (None if throughout else UNPROVEN)
    assert (proof.config.sensors.front.scale != ROBOT.sensors.front.scale) == throughout


@pytest.mark.parametrize("throughout", [True, False], ids=["throughout", "only where it is fitted"])
def test_motors_are_written_only_if_they_hold_on_the_held_out_part(recording, throughout):
    recording.duty[throughout | (recording.time % 6 < 4)] *= 1.3
    proof = proof_of(recording)
    assert proof.left.get("motors") == (None if throughout else UNPROVEN)
    assert (proof.config.motors != ROBOT.motors) == throughout


def test_a_sensor_that_no_values_explain_is_named_and_left_as_it_is(recording):
    raws = recording.raws["left"]
    raws *= np.random.default_rng(0).uniform(0.7, 1.3, len(raws))
    proof = proof_of(recording)
    assert list(proof.poor_sensors) == ["left"]
    assert proof.config.sensors.left == ROBOT.sensors.left


def test_a_doubtful_angle_is_moved_only_part_of_the_way():
    stated = ROBOT.sensors.left.angle
    fit = Fit(ROBOT, searched(ROBOT, with_left(ROBOT, angle=stated + 0.8))).solve()
    written, fitted = Proof([fit]).config.sensors.left.angle, np.degrees(fit.optics["left"].aim)
    assert 0.2 < (written - stated) / (fitted - stated) < 0.9
