"""The physics against closed-form answers."""

import math
import statistics
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import Conditions, load_maze
from simulator.board import PhysicsBoard
from simulator.conditions import IDEAL
from simulator.world import World
from tests.helpers import hall

ROBOT = load_robot()
GAIN, TAU, FRICTION, BATTERY = 475, 0.19, 0.34, 8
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
    assert world.counts()[0] == approx(world.chassis.y / (math.pi * 32 / 360), abs=1)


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


def test_ranges_from_a_cells_centre():
    side = (84 - 20) / math.cos(math.radians(45 - 9))  # the cone's outer edge meets the side wall
    assert PhysicsBoard(driven(0, 0, 0.1), ROBOT).read().ranges[::2] == approx((side, side), abs=0.5)
    assert PhysicsBoard(driven(0, 0, 0.1, hall(1, 1)), ROBOT).read().ranges[1] == 84 - 40


def test_a_range_is_one_sample_late_and_given_once():
    world = driven(1, 1, 1.0, hall(1, 3))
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


def test_noise_and_wild_readings():
    world = World(hall(1, 1), ROBOT, 0, replace(IDEAL, sensor_noise=2, wild_readings=0.005))
    board, errors = PhysicsBoard(world, ROBOT), []
    while len(errors) < 8000:
        world.advance_to(world.time + 0.02)
        if (raw := board.read().ranges[1]) is not None:
            errors.append(raw - 44)
    tame = [error for error in errors if abs(error) < 9]
    assert statistics.stdev(tame) == approx(2, abs=0.1)
    assert len(errors) - len(tame) == approx(40, abs=20)


def test_each_seed_draws_its_own_errors_within_the_stated_spreads():
    bodies = [World(CORRIDOR, ROBOT, seed, Conditions()).chassis for seed in range(200)]
    for values, middle, spread in [
        ([b.track for b in bodies], 76, 76 * 0.02),
        ([b.left.gain for b in bodies], 475, 47.5),
        ([b.right.size for b in bodies], 1, 0.005),
        ([b.charge for b in bodies], 7.9, 0.5),
        ([b.x for b in bodies], 0, 5),
        ([math.degrees(b.heading) for b in bodies], 90, 3),
    ]:
        assert (middle - min(values), max(values) - middle) == approx((0.95 * spread,) * 2, rel=0.053)


def test_the_loop_stalls_about_every_ten_seconds():
    world, stalls = World(CORRIDOR, ROBOT), []
    while world.time < 200:
        due = world.time + 0.01
        world.sleep_until(due)
        stalls += [world.time - due] * (world.time - due > 1e-6)
    assert stalls == approx([0.03] * len(stalls))
    assert 16 <= len(stalls) <= 24
