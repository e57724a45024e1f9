"""The wheel-speed loops, on a motor that is nothing but its equation."""

import math
from dataclasses import replace
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.motion.speed_drive import SpeedDrive
from hal.motion.wheel_loop import Wheel, WheelLoop

ROBOT = load_robot()
MOTORS, PERIOD, AMPLE = ROBOT.motors, 0.01, 1e9


def run(speeds, gain=475, friction=0.34, jammed=False, traction=AMPLE):
    """Drive a wheel whose motor hears each command one step late. Returns it, its volts and its lags."""
    wheel, speed, rolled, acting = Wheel(475, MOTORS, PERIOD), 0.0, 0.0, 0.0
    volts, lags = [], []
    for wanted in speeds:
        wheel.observe(rolled, PERIOD)
        volts.append(wheel.drive(wanted, traction))
        lags.append(wheel.lag)
        steady = 0 if jammed else gain * math.copysign(max(abs(acting) - friction, 0), acting)
        before, speed = speed, steady + (speed - steady) * math.exp(-PERIOD / MOTORS.time_constant)
        rolled, acting = (before + speed) / 2 * PERIOD, volts[-1]
    return wheel, volts, lags


def ramp(top, steps=150):
    return [math.copysign(min(20 * step, abs(top)), top) for step in range(steps)]


@pytest.mark.parametrize("top", [500, -500])
def test_feedforward_alone_nearly_drives_a_motor_that_is_as_described(top):
    wheel, volts, lags = run(ramp(top))
    assert volts[-1] == approx(math.copysign(500 / 475 + 0.34, top), abs=0.002)
    assert max(map(abs, lags)) < 0.25
    assert (wheel.speed, wheel.expected) == approx((top, top), rel=0.01)


@pytest.mark.parametrize(("gain", "friction"), [(350, 0.34), (620, 0.34), (475, 0.9)])
def test_a_motor_that_is_off_is_held_and_learned(gain, friction):
    wheel, _, lags = run(ramp(500, 400), gain, friction)
    assert max(map(abs, lags)) < 6
    assert abs(lags[-1]) < 0.05
    assert wheel.boost * 500 / 475 + wheel.friction == approx(500 / gain + friction, abs=0.01)
    assert abs(wheel.effort) < 0.01


def test_feedback_has_the_gains_of_its_equation():
    wheel, omega = Wheel(475, replace(MOTORS, friction=0), PERIOD), 19
    wheel.observe(-0.001, PERIOD)
    lag, rate = 0.001, 0.7 * 0.001 / PERIOD
    feedback = (omega**2 * 0.19 * lag + (2 * 0.85 * omega * 0.19 - 1) * rate) / 475
    assert wheel.drive(0, AMPLE) == approx(feedback, rel=0.001)


def test_the_volts_that_answer_a_ripple_do_not_grow_with_the_speed():
    def answer(speed):
        wheel, _, _ = run(ramp(speed))
        steady = wheel.volts
        wheel.observe(0.9 * speed * PERIOD, PERIOD)
        return wheel.drive(speed, AMPLE) - steady

    assert answer(1500) < 1.6 * answer(400)


@pytest.mark.parametrize("way", [1, -1])
def test_a_blocked_wheel_never_gets_more_than_max_volts(way):
    wheel, volts, _ = run(ramp(way * 900), jammed=True)
    assert max(way * each for each in volts) == MOTORS.max_volts
    assert (wheel.boost, wheel.friction) == approx((1, 0.34), abs=0.02)  # it teaches nothing


def test_a_wheel_that_sticks_is_kicked_ever_harder_but_never_twice_in_a_row():
    _, volts, _ = run([30] * 16, jammed=True)
    kicks, pauses = volts[5::2], volts[6::2]
    assert all(later > earlier for earlier, later in pairwise(kicks))
    assert max(pauses) < min(kicks)


def test_learning_stops_short_of_a_motor_that_hardly_pulls():
    wheel, _, _ = run(ramp(500, 400), gain=150, friction=1.5)
    assert (wheel.boost, wheel.friction) == approx((1.7, 1.34))


def test_learning_stops_short_of_a_motor_that_pushes_itself():
    wheel = Wheel(475, MOTORS, PERIOD)
    for _ in range(100):
        wheel.observe(5.2, PERIOD)
        wheel.drive(500, AMPLE)
    assert (wheel.boost, wheel.friction) == (0.6, 0)


@pytest.mark.parametrize("way", [1, -1])
def test_feedback_and_plan_together_ask_no_more_than_the_tyre_has(way):
    wheel = Wheel(475, MOTORS, PERIOD)
    wheel.observe(-way * 20, PERIOD)
    volts = wheel.drive(way * 10, traction=3000)  # which plans 1000 mm/s²
    feedforward = 10 / (1 - math.exp(-PERIOD / 0.19)) / 475
    assert way * volts == approx(wheel.boost * feedforward + 2000 * 0.19 / 475 + wheel.friction)


def test_after_missed_steps_it_goes_on_from_the_true_speed_and_makes_nothing_up():
    wheel, volts, lags = run(ramp(500, 11))
    start, steady = wheel.speed, 475 * (volts[-1] - 0.34)
    risen = 1 - math.exp(-0.1 / 0.19)
    rolled = steady * 0.1 - (steady - start) * 0.19 * risen
    going_on = wheel.resume(rolled, 0.1)
    assert wheel.speed == wheel.expected == approx(start + (steady - start) * risen)
    assert going_on == approx(steady - (steady - start) * math.exp(-0.11 / 0.19), rel=0.002)
    wheel.observe(rolled, 0.1)
    assert (wheel.lag, wheel.owed) == approx((lags[-1], lags[-1] + (wheel.speed + going_on) / 2 * PERIOD))
    wheel.observe(0, PERIOD)
    assert wheel.lag == approx(wheel.owed - (wheel.speed + going_on) / 2 * PERIOD)


def test_cornering_leaves_the_wheels_less_traction_but_never_under_half(mocker):
    loop = WheelLoop(mocker.Mock(), ROBOT)
    left, right = mocker.spy(loop.left, "drive"), mocker.spy(loop.right, "drive")
    grip = 1.28 * 4600
    for speed, turn_rate, traction in [(500, 0, grip), (grip * 0.6, 1, grip * 0.8), (1000, -10, grip / 2)]:
        loop.drive(speed, turn_rate)
        assert left.call_args.args == approx((speed - 38 * turn_rate, traction))
        assert right.call_args.args == approx((speed + 38 * turn_rate, traction))


@pytest.mark.parametrize("kind", [WheelLoop, SpeedDrive])
@pytest.mark.parametrize("blocked", ["left", "right"])
def test_a_blocked_wheel_strains_and_rest_lets_go(mocker, kind, blocked):
    board = mocker.Mock()
    drive, strains = kind(board, ROBOT), []
    for speed in ramp(400, 30):
        left, right = (each * PERIOD for each in drive.speeds)
        drive.observe(0 if blocked == "left" else left, 0 if blocked == "right" else right, PERIOD)
        drive.drive(speed, 0)
        strains.append(drive.strain)
    assert strains[8] < 1 < strains[-1]
    drive.rest()
    assert board.mock_calls[-1] == mocker.call.set_volts(0, 0)
    assert (drive.strain, drive.speeds, drive.expected, drive.volts) == (0, (0, 0), (0, 0), (0, 0))
    assert drive.observe(0, 0, PERIOD) == (0, 0)
    drive.drive(0, 0)
    assert (drive.speeds, drive.volts) == ((0, 0), (0, 0))


def test_a_boards_own_loop_gets_the_command_and_is_expected_to_follow_a_step_late(mocker):
    drive = SpeedDrive(board := mocker.Mock(), ROBOT)
    drive.drive(300, 2)
    board.set_speeds.assert_called_once_with(300, 2)
    assert (drive.expected, drive.observe(0, 0, PERIOD)) == ((0, 0), approx((3, 0.02)))
    assert drive.resume(0, 0, 0.1) == approx((300, 2))
    assert drive.expected == (224, 376)
    for _ in range(300):  # a lag of a tenth is forgiven as fast as it grows
        drive.observe(0.9 * 2.24, 0.9 * 3.76, PERIOD)
    assert drive.strain == approx(37.6 * 0.3 / 25, rel=0.01)


def test_a_wheel_that_follows_only_with_much_feedback_strains_too(mocker):
    loop = WheelLoop(mocker.Mock(), ROBOT)
    loop.observe(-12, 0, PERIOD)
    for _ in range(60):
        loop.observe(0, 0, PERIOD)
        loop.drive(0, 0)
    assert loop.strain == approx(19**2 * 0.19 * 12 / 559 / 1.5, rel=0.02)


def test_lag_counts_again_from_the_step_after_a_resume():
    wheel, _, _ = run(ramp(500))
    wheel.resume(50, 0.1)
    for rolled in (50, 0, 0):
        wheel.observe(rolled, PERIOD)
    assert wheel.lag == approx(10, abs=0.1)


def test_the_expected_speed_is_that_of_the_motor_as_learned():
    assert run(ramp(500, 400), gain=350)[0].expected == approx(500, rel=0.01)
