"""The physics against closed-form answers."""

import math
import statistics
from collections import Counter
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import load_maze
from simulator.conditions import IDEAL, STANDARD
from simulator.physics.board import PhysicsBoard
from simulator.physics.bridge import Bridge
from simulator.physics.world import World
from tests.helpers import hall

ROBOT = load_robot()
GAIN, TAU, FRICTION, BATTERY = 559, 0.19, 0.34, 8
CORRIDOR = hall(1, 40)


def driven(left, right, seconds, maze=CORRIDOR, conditions=IDEAL, seed=0):
    world = World(maze, ROBOT, seed, conditions)
    world.drive(left / BATTERY, right / BATTERY)
    world.advance_to(seconds)
    return world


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


def test_turn_on_the_spot():
    chassis = driven(-1, 1, 2).chassis
    assert chassis.turn_rate == approx(2 * (1 - FRICTION) * GAIN / 76, rel=1e-3)
    assert (chassis.x, chassis.y, chassis.contacts) == approx((0, 0, 0), abs=1e-6)


def test_unequal_wheels_drive_a_circle():
    left, right = 0.02 * GAIN, 0.3 * GAIN
    radius = 38 * (right + left) / (right - left)
    chassis = driven(FRICTION + 0.02, FRICTION + 0.3, 0.9).chassis
    assert chassis.heading > math.pi / 2 + 0.8
    assert math.dist((chassis.x, chassis.y), (-radius, 0)) == approx(radius, abs=0.05)


def test_beyond_grip_the_wheels_slide_and_the_encoders_count_on():
    world = driven(6, 6, 0.1)
    assert world.chassis.speed == approx(6000 * 0.1, rel=1e-6)
    assert world.counts()[0] * ROBOT.wheels.mm_per_count > 2 * world.chassis.y


def test_a_wall_stops_the_body_and_counts_once():
    world = driven(1, 1, 2, hall(1, 1))
    assert world.chassis.y == approx(84 - 55, abs=1)
    assert world.chassis.contacts == 1


@pytest.mark.parametrize(("volts", "contacts"), [(-0.5, 0), (-1, 1)])
def test_only_gentle_square_backing_is_no_contact(volts, contacts):
    chassis = driven(volts, volts, 2, hall(1, 1)).chassis
    assert (chassis.y, chassis.contacts) == approx((36 - 84, contacts), abs=0.9)


def at_the_rear_wall(left, right, seconds, seed=0):
    conditions = replace(IDEAL, tail_starts=1, tail_heading_spread=math.radians(2), post_spread=1.5)
    return driven(left, right, seconds, conditions=conditions, seed=seed).chassis


@pytest.mark.parametrize("seed", range(5))
def test_resting_on_the_rear_wall_and_driving_off_is_no_contact(seed):
    assert at_the_rear_wall(-1, -1, 0.5, seed).contacts == 0
    chassis = at_the_rear_wall(1, 1.02, 0.5, seed)
    assert (chassis.contacts, chassis.y > 40) == (0, True)


def test_driving_off_after_backing_is_no_contact_though_one_wheel_starts_first():
    world = driven(-0.5, -0.5, 2)
    world.drive(0.1, 0)
    world.drive(0.1, 0.1, delay=0.03)
    world.advance_to(2.4)
    assert (world.chassis.contacts, world.chassis.y > -20) == (0, True)


@pytest.mark.parametrize("volts", [(-0.4, 0.4), (1, -1), (-1, 0.5)])
def test_swinging_the_tail_into_the_rear_wall_is_a_contact(volts):
    assert at_the_rear_wall(*volts, 1).contacts == 1


def test_backing_gently_along_a_side_wall_is_a_contact():
    world = World(hall(1, 3, start=(0, 1)), ROBOT, 0, IDEAL)
    world.chassis.x, world.chassis.heading = 39, math.radians(93)
    world.drive(-0.5 / BATTERY, -0.5 / BATTERY)
    world.advance_to(2)
    assert (world.chassis.contacts, world.chassis.y > 100) == (1, True)


def test_half_of_the_runs_start_with_the_tail_against_the_rear_wall():
    worlds = [World(CORRIDOR, ROBOT, seed) for seed in range(300)]
    backed = [world for world in worlds if world.chassis.y < -40]
    assert len(backed) == approx(150, abs=25)
    for world in backed:
        chassis = world.chassis
        assert 0 < world.arena.clearance(ROBOT.body, chassis.x, chassis.y, chassis.heading) < 0.1
    assert max(abs(world.chassis.x) for world in backed) == approx(15, abs=0.5)
    assert max(abs(math.degrees(world.chassis.heading) - 90) for world in backed) == approx(2, abs=0.1)


def test_the_robot_is_never_set_down_in_a_wall():
    tripled = STANDARD.times(3)
    for seed in range(300):
        world = World(hall(1, 1), ROBOT, seed, tripled)
        assert world.arena.clearance(ROBOT.body, world.chassis.x, world.chassis.y, world.chassis.heading) > 0


def test_a_lone_post_is_hit():
    world = World(hall(2, 2), ROBOT, 0, IDEAL)
    world.chassis.heading = math.pi / 4
    world.drive(0.1, 0.1)
    world.advance_to(2)
    assert math.hypot(world.chassis.x, world.chassis.y) == approx(84 * math.sqrt(2) - 55, abs=1)
    assert world.chassis.contacts == 1


def test_a_post_is_absent_only_inside_the_goal():
    arena = World(load_maze("contest"), ROBOT).arena
    assert [(i, j) for i in range(-1, 32, 2) for j in range(-1, 32, 2) if not arena.is_solid((i, j))] == [
        (15, 15)
    ]


def test_a_range_is_one_sample_late_and_given_once():
    world = driven(1, 1, 1.0, hall(1, 3), replace(IDEAL, tof_ranging=("ray",)))
    board = PhysicsBoard(world, ROBOT)
    age = (board.read().ranges[1] - (444 - 40 - world.chassis.y)) / world.chassis.speed
    assert 0.018 < age < 0.042
    assert board.read().ranges == (None, None, None)


def test_commands_act_one_step_late_in_whole_percent():
    world = World(CORRIDOR, ROBOT, 0, IDEAL)
    PhysicsBoard(world, ROBOT).set_volts(2.03, 2.03)
    world.advance_to(0.01)
    assert world.chassis.speed == 0
    world.advance_to(0.02)
    assert world.chassis.left.duty == 0.25


def test_the_loop_wakes_late_and_has_short_and_long_stalls():
    world, delays = World(CORRIDOR, ROBOT), []
    while world.time < 600:
        due = world.time + 0.05
        world.sleep_until(due)
        delays.append(world.time - due)
    stalls = Counter(math.floor(1000 * delay / 5) * 5 for delay in delays)  # ms
    assert set(stalls) <= {0, 30, 100, 130}
    assert (stalls[30], stalls[100]) == approx((60, 10), rel=0.25)
    jitter = [delay for delay in delays if delay < 0.03]
    assert (min(jitter), statistics.fmean(jitter), max(jitter)) == approx((0, 0.0015, 0.003), abs=5e-5)
