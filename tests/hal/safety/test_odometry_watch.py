"""The encoders against the motors' model, and the gyro against the wheels."""

import math

import pytest

from hal import RobotFault, load_robot
from hal.estimation.odometry.kinds import odometry_for
from hal.estimation.odometry.motor_model import MotorModel
from hal.estimation.odometry.odometry import Travel
from hal.safety.odometry_watch import CountWatch, GyroWatch

ROBOT = load_robot()
PERIOD = ROBOT.driving.period


@pytest.mark.parametrize(
    ("left", "right", "odd"), [(1.27, 1, "left"), (1, 0.8, "right"), (1.1, 1, None), (1.27, 1.27, None)]
)
def test_an_encoder_that_counts_unlike_its_volts_and_unlike_the_other_is_odd(left, right, odd):
    watch = CountWatch(ROBOT, odometry_for(ROBOT, "volts"))
    motor = MotorModel(*ROBOT.motors.each()[0], PERIOD)
    for _ in range(100):
        mm = motor.roll(1, PERIOD, drag=0)
        watch.take(Travel(left * mm, right * mm, PERIOD, by_wheels=0.0, by_gyro=None), volts=(1, 1))
    assert watch.odd_side == odd


@pytest.mark.parametrize(
    ("by_gyro", "first"), [(0.06, None), (0, "gyro"), (-0.06, "gyro"), (0.04, "wheel size")]
)
def test_a_gyro_must_turn_as_the_wheels_do(by_gyro, first):
    watch = GyroWatch(ROBOT, odometry_for(ROBOT, "volts"))
    travel = Travel(-2, 2, PERIOD, by_wheels=0.06, by_gyro=by_gyro)
    troubles = [watch.trouble(by_gyro / PERIOD, travel, strain=0) for _ in range(100)]
    assert next((trouble.causes[0] for trouble in troubles if trouble), None) == first


@pytest.mark.parametrize("raw", [None, math.nan])
def test_a_gyro_may_be_silent_for_0_3_s(raw):
    watch = GyroWatch(ROBOT, odometry_for(ROBOT, "volts"))

    def give(raw, steps):
        for _ in range(steps):
            watch.trouble(raw, Travel(0, 0, PERIOD, by_wheels=0.0, by_gyro=None), strain=0)

    give(0.0, steps=1)
    give(raw, steps=29)
    with pytest.raises(RobotFault, match="gyro is silent"):
        give(raw, steps=2)
