"""The wheel-speed loop, on a motor that is nothing but its equation."""

import math
from dataclasses import replace
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.motion.wheel_loop import WheelLoop
from tests.hal.calibration.helpers import without_discs
from tests.hal.motion.helpers import ramp

ROBOT = load_robot()
MOTORS, PERIOD, AMPLE = ROBOT.motors, 0.01, 1e9
CAR = load_robot("pi-car")


def run(speeds, gain=475, friction=0.34, jammed=False, traction=AMPLE):
    """Drive a wheel whose motor hears each command one step late. Returns it, its volts and its lags."""
    wheel, speed, rolled, acting = WheelLoop(475, MOTORS, ROBOT), 0.0, 0.0, 0.0
    volts, lags = [], []
    for wanted in speeds:
        wheel.observe(rolled, PERIOD)
        volts.append(wheel.drive(wanted, traction))
        lags.append(wheel.lag)
        steady = 0 if jammed else gain * math.copysign(max(abs(acting) - friction, 0), acting)
        before, speed = speed, steady + (speed - steady) * math.exp(-PERIOD / MOTORS.time_constant)
        rolled, acting = (before + speed) / 2 * PERIOD, volts[-1]
    return wheel, volts, lags


@pytest.mark.parametrize("top", [500, -500])
def test_feedforward_alone_nearly_drives_a_motor_that_is_as_described(top):
    wheel, volts, lags = run(ramp(top))
    assert volts[-1] == approx(math.copysign(500 / 475 + 0.34, top), abs=0.002)
    assert max(map(abs, lags)) < 0.25
    assert wheel.speed == approx(top, rel=0.01)
    assert wheel.expected == approx(top, rel=0.01)


@pytest.mark.parametrize(("gain", "friction"), [(350, 0.34), (620, 0.34), (475, 0.9)])
def test_a_motor_that_is_off_is_held_and_learned(gain, friction):
    wheel, _, lags = run(ramp(500, 400), gain, friction)
    assert max(map(abs, lags)) < 6
    assert abs(lags[-1]) < 0.05
    assert wheel.boost * 500 / 475 + wheel.friction == approx(500 / gain + friction, abs=0.01)
    assert abs(wheel.effort) < 0.01


def test_feedback_has_the_gains_of_its_equation():
    wheel, omega = WheelLoop(475, replace(MOTORS, friction=0), ROBOT), 19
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
    assert wheel.boost == approx(1, abs=0.02)
    assert wheel.friction == approx(0.34, abs=0.02)


def test_a_wheel_that_sticks_is_kicked_ever_harder_but_never_twice_in_a_row():
    _, volts, _ = run([30] * 16, jammed=True)
    kicks, pauses = volts[5::2], volts[6::2]
    assert all(later > earlier for earlier, later in pairwise(kicks))
    assert max(pauses) < min(kicks)


@pytest.mark.parametrize(
    ("config", "is_capped"),
    [(ROBOT, True), (CAR, False), (without_discs(CAR), False)],
    ids=["fine", "discs", "none"],
)
def test_traction_caps_the_kick_only_with_a_fine_encoder(config, is_capped):
    slippery, grippy = (WheelLoop(475, MOTORS, config).drive(1, traction) for traction in (500, AMPLE))
    assert grippy == approx(3.8 * MOTORS.friction)
    assert slippery == approx(MOTORS.friction + 0.8 * 500 * 0.19 / 475 if is_capped else grippy)


@pytest.mark.parametrize(
    ("config", "dithers"),
    [(ROBOT, False), (CAR, False), (without_discs(CAR), True)],
    ids=["fine", "discs", "none"],
)
def test_a_slow_wheel_dithers_only_without_encoders_whatever_its_wall_sensors(config, dithers):
    assert not config.sensors.turn_to_look
    wheel, period, volts = WheelLoop(475, MOTORS, config), config.driving.period, []
    for _ in range(round(1 / period)):
        wheel.observe(wheel.speed * period, period)
        volts.append(wheel.drive(60, AMPLE))
    kicks = sum(each > 3 * MOTORS.friction for each in volts[len(volts) // 2 :])
    assert kicks >= 4 if dithers else kicks == 0


def test_learning_stops_short_of_a_motor_that_hardly_pulls():
    wheel, _, _ = run(ramp(500, 400), gain=150, friction=1.5)
    assert wheel.boost == approx(1.7)
    assert wheel.friction == approx(1.34)


def test_learning_stops_short_of_a_motor_that_pushes_itself():
    wheel = WheelLoop(475, MOTORS, ROBOT)
    for _ in range(100):
        wheel.observe(5.2, PERIOD)
        wheel.drive(500, AMPLE)
    assert wheel.boost == 0.6
    assert wheel.friction == 0


@pytest.mark.parametrize("way", [1, -1])
def test_feedback_and_plan_together_ask_no_more_than_the_tyre_has(way):
    wheel = WheelLoop(475, MOTORS, ROBOT)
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
    assert wheel.speed == approx(start + (steady - start) * risen)
    assert wheel.expected == wheel.speed
    assert going_on == approx(steady - (steady - start) * math.exp(-0.11 / 0.19), rel=0.002)
    wheel.observe(rolled, 0.1)
    assert wheel.lag == approx(lags[-1])
    assert wheel.owed == approx(lags[-1] + (wheel.speed + going_on) / 2 * PERIOD)
    wheel.observe(0, PERIOD)
    assert wheel.lag == approx(wheel.owed - (wheel.speed + going_on) / 2 * PERIOD)


def test_lag_counts_again_from_the_step_after_a_resume():
    wheel, _, _ = run(ramp(500))
    wheel.resume(50, 0.1)
    for rolled in (50, 0, 0):
        wheel.observe(rolled, PERIOD)
    assert wheel.lag == approx(10, abs=0.1)


def test_the_expected_speed_is_that_of_the_motor_as_learned():
    assert run(ramp(500, 400), gain=350)[0].expected == approx(500, rel=0.01)
