"""From a gyro's raw rates to the turn of each step."""

import math

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.odometry.gyro import Gyro

CAR = load_robot("pi-car")
STEP, BIAS = 0.02, 0.08


@pytest.fixture
def gyro():
    """It has stood still for long enough, through a spike."""
    gyro = Gyro(CAR.gyro, CAR)
    turns = [gyro.turn(5.0 if step == 3 else BIAS, STEP, 0, rolling=False) for step in range(15)]
    assert turns == [None] * 14 + [0]
    return gyro


def ramp(gyro, rates):
    return [gyro.turn(BIAS + rate, STEP, 0, rolling=True) for rate in rates]


def test_the_turn_is_the_integral_of_the_rate_without_its_bias(gyro):
    assert sum(ramp(gyro, [0.3, 0.6, 0.6, 0.3, 0])) == approx(1.8 * STEP)


def test_a_spike_is_passed_over_but_a_rate_that_lasts_is_believed(gyro):
    assert sum(ramp(gyro, [0, 9, 0, 13, -11, 0, 0])) == approx(0)
    assert ramp(gyro, [9, 9, 9])[-1] == approx(9 * STEP)


def test_an_overrun_or_a_missing_reading_leaves_the_step_to_the_wheels(gyro):
    assert gyro.turn(BIAS, 0.12, 0.1, rolling=True) is None
    assert gyro.turn(math.nan, STEP, 0.01, rolling=True) is None


def test_the_bias_is_learned_anew_at_rest_and_never_under_way(gyro):
    ramp(gyro, [0.01] * 100)
    assert gyro.bias == approx(BIAS)
    for _ in range(200):
        gyro.turn(BIAS + 0.01, STEP, 0, rolling=False)
    assert gyro.bias == approx(BIAS + 0.01, abs=2e-4)
