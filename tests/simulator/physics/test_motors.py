"""The bridge, the motors and the gears against closed-form answers."""

import math
from dataclasses import replace
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from simulator import IDEAL
from simulator.physics.motors import Bridge
from simulator.physics.world import World
from tests.helpers import hall
from tests.simulator.helpers import CAR, FRICTION, GAIN, ROBOT, TAU, driven, span


@pytest.mark.parametrize(("stiction", "starts"), [(1.9, True), (2.1, False)])
def test_a_wheel_starts_only_above_its_stiction(stiction, starts):
    world = World(hall(1, 9), ROBOT, 0, replace(IDEAL, stiction=(stiction, stiction)))
    duty = 2 * ROBOT.motors.friction / ROBOT.battery.volts
    world.drive(duty, duty)
    world.advance_to(0.5)
    assert (world.chassis.y > 10) == starts


def test_backlash_is_counted_but_not_driven():
    world = World(hall(1, 9), ROBOT, 0, replace(IDEAL, backlash=(0.05, 0.05)))
    world.drive(0.2, 0.2)
    world.advance_to(0.5)
    assert world.chassis.left.counted - world.chassis.y == approx(0.05 * 16 / 2, abs=0.01)


def test_an_encoders_speed_ripples_within_a_turn_and_comes_right_after_it():
    wheel = World(hall(1, 2), ROBOT, 0, replace(IDEAL, encoder_ripple=(0.15, 0.15))).chassis.left
    counted = []
    for step in range(101):
        wheel.travel = math.pi * 32 * step / 100
        counted.append(wheel.counted)
    steps = [(after - before) / (math.pi * 32 / 100) for before, after in pairwise(counted)]
    assert span(steps) == approx((0.85, 1.15), abs=0.001)
    assert counted[-1] == approx(math.pi * 32)


@pytest.mark.parametrize("seconds", [0.05, TAU, 1.5])
def test_step_response_is_first_order(seconds):
    world, final = driven(2, 2, seconds), (2 - FRICTION) * GAIN
    rise = 1 - math.exp(-seconds / TAU)
    assert world.chassis.speed == approx(final * rise, rel=1e-6)
    assert world.chassis.y == approx(final * (seconds - TAU * rise), rel=2e-3)
    assert world.counts()[0] == approx(world.chassis.y / (math.pi * 32 / 183), abs=1)


def test_nothing_clamps_the_volts_at_max_volts():
    assert driven(8, 8, 1.9, hall(1, 60)).chassis.speed == approx((8 - FRICTION) * GAIN, rel=1e-3)


def test_the_bridge_loses_volts_and_duty_and_bends():
    bridge = Bridge(loss=2, dead_duty=0.04, bend=0.3)
    half = 6 * (1 - math.exp(-0.15)) / (1 - math.exp(-0.3))
    assert [bridge.volts(duty, 8) for duty in (0.04, 0.52, -0.52, 1)] == approx([0, half, -half, 6])


def test_the_motors_get_what_the_bridge_gives():
    chassis = driven(4, 4, 2, conditions=replace(IDEAL, bridge_loss=(2, 2), friction=(3, 3))).chassis
    assert chassis.speed == approx((3 - 3 * FRICTION) * GAIN, rel=1e-3)


def test_friction_holds_a_weak_motor_still():
    assert driven(0.3, 0.3, 1).counts() == (0, 0)


@pytest.mark.parametrize(("bridge", "speed"), [("l298n", 370), ("tb6612", 270)])
def test_an_l298n_lets_its_motor_coast_between_pulses(bridge, speed):
    world = World(hall(1, 5), replace(CAR, board=replace(CAR.board, bridge=bridge)), 0, IDEAL)
    for wheel in (world.chassis.left, world.chassis.right):
        wheel.rim_speed = wheel.floor_speed = 400
    world.drive(0.02, 0.02)
    world.advance_to(0.045)
    assert world.chassis.speed == approx(speed, abs=8)
