"""Odometry by the motors' model alone."""

import math

from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.odometry.motor_model import MotorModel, NoEncoders
from tests.helpers import example

CAR, STEP = load_robot("pi-car"), 0.02


def test_the_motor_model_is_first_order_and_a_step_late():
    model = MotorModel(148, CAR.motors, STEP)
    assert model.roll(2.7, STEP, drag=0) == 0
    model.roll(2.7, 0.15, drag=0)
    assert model.speed == approx(2 * 148 * (1 - 1 / math.e))


def test_without_encoders_each_wheel_is_taken_to_follow_its_volts():
    config = example("bare-car")
    odometry, motors = NoEncoders(config), config.motors
    for _ in range(100):
        left, right = odometry.roll(None, STEP, (3, -4))
    assert left / STEP == approx(motors.left_gain * (3 - motors.friction), rel=0.01)
    assert right / STEP == approx(-motors.right_gain * (4 - motors.friction), rel=0.01)


def test_without_encoders_the_speed_is_unknown_at_first():
    assert not NoEncoders(example("bare-car")).knows_speed(200)
