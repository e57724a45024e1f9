"""Keeping a new description within what the motors allow."""

import math
from dataclasses import replace

import pytest

from hal import RobotFault, load_robot
from hal.calibration.speeds import within_checks
from hal.config.cautions import cautions
from hal.config.checks import conflicts
from tests.hal.calibration.helpers import with_left, with_motors
from tests.helpers import driving


def test_weak_motors_slow_the_search_until_the_file_is_valid():
    config, said = load_robot(), []
    weak = replace(config, motors=replace(config.motors, left_gain=170))
    assert conflicts(weak)
    assert not conflicts(within_checks(weak, said.append))
    assert "search_speed from 450 to 355, acceleration from 3400 to 2686" in said[0]
    with pytest.raises(RobotFault, match=r"sensors\.left\.angle"):
        within_checks(with_left(config, angle=-15), said.append)


@pytest.mark.parametrize("gain", [60, 30, 20])
def test_however_weak_the_motors_are_the_speeds_are_lowered_to_suit(gain):
    config, said = with_motors(load_robot("pi-car"), right_gain=gain), []
    slowed = within_checks(config, said.append)
    driving, fastest = slowed.driving, gain * (config.most_volts - config.motors.friction)
    assert not conflicts(slowed)
    assert driving.top_speed == pytest.approx(0.8 * fastest, abs=1)
    assert math.radians(driving.turn_rate) * config.wheels.track / 2 < fastest
    assert f"search_speed from {config.driving.search_speed:g} to {driving.search_speed:g}" in said[0]


@pytest.mark.parametrize("share", [0.95, 0.8, 0.5])
def test_a_calibrated_file_draws_no_warning_about_its_speeds(share):
    robot = load_robot()
    most = math.floor(robot.wheel_speed)
    flat_out = driving(robot, top_speed=most, diagonal_speed=most)
    assert not cautions(flat_out)
    weak = with_motors(flat_out, left_gain=share * robot.motors.left_gain)
    assert not cautions(within_checks(weak, print))


def test_motors_that_cannot_reach_the_least_speeds_are_a_fault():
    with pytest.raises(RobotFault, match="cannot run a maze"):
        within_checks(with_motors(load_robot("pi-car"), right_gain=20, friction=3), print)
