"""How the body moves, where it is set down, and what counts as a contact."""

import math
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from simulator import IDEAL, STANDARD
from simulator.physics.world import World
from tests.helpers import hall
from tests.simulator.helpers import BATTERY, CORRIDOR, FRICTION, GAIN, ROBOT, driven


def test_turn_on_the_spot():
    chassis = driven(-1, 1, 2).chassis
    assert chassis.turn_rate == approx(2 * (1 - FRICTION) * GAIN / 76, rel=1e-3)
    assert (chassis.x, chassis.y) == approx((0, 0), abs=1e-6)
    assert chassis.contacts == 0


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
    assert chassis.y == approx(36 - 84, abs=0.9)
    assert chassis.contacts == contacts


def at_the_rear_wall(left, right, seconds, seed=0):
    conditions = replace(IDEAL, tail_starts=1, tail_heading_spread=math.radians(2), post_spread=1.5)
    return driven(left, right, seconds, conditions=conditions, seed=seed).chassis


@pytest.mark.parametrize("seed", range(5))
def test_resting_on_the_rear_wall_and_driving_off_is_no_contact(seed):
    assert at_the_rear_wall(-1, -1, 0.5, seed).contacts == 0
    chassis = at_the_rear_wall(1, 1.02, 0.5, seed)
    assert chassis.contacts == 0
    assert chassis.y > 40


def test_driving_off_after_backing_is_no_contact_though_one_wheel_starts_first():
    world = driven(-0.5, -0.5, 2)
    world.drive(0.1, 0)
    world.drive(0.1, 0.1, delay=0.03)
    world.advance_to(2.4)
    assert world.chassis.contacts == 0
    assert world.chassis.y > -20


@pytest.mark.parametrize("volts", [(-0.4, 0.4), (1, -1), (-1, 0.5)])
def test_swinging_the_tail_into_the_rear_wall_is_a_contact(volts):
    assert at_the_rear_wall(*volts, 1).contacts == 1


def test_backing_gently_along_a_side_wall_is_a_contact():
    world = World(hall(1, 3, start=(0, 1)), ROBOT, 0, IDEAL)
    world.chassis.x, world.chassis.heading = 39, math.radians(93)
    world.drive(-0.5 / BATTERY, -0.5 / BATTERY)
    world.advance_to(2)
    assert world.chassis.contacts == 1
    assert world.chassis.y > 100


def test_half_of_the_runs_start_with_the_tail_against_the_rear_wall():
    drawn = [World(CORRIDOR, ROBOT, seed) for seed in range(300)]
    backed = [world for world in drawn if world.chassis.y < -40]
    assert len(backed) == approx(150, abs=25)
    for world in backed:
        chassis = world.chassis
        assert 0 < world.arena.clearance(ROBOT.body, chassis.x, chassis.y, chassis.heading) < 0.1
    assert max(abs(world.chassis.x) for world in backed) == approx(15, abs=0.5)
    assert max(abs(math.degrees(world.chassis.heading) - 90) for world in backed) == approx(2, abs=0.1)


def test_the_robot_is_never_set_down_in_a_wall():
    tripled = STANDARD.times(3)
    world = World(hall(1, 1), ROBOT, 0, tripled)
    for _ in range(300):
        world.chassis.place((0, 0))
        assert world.arena.clearance(ROBOT.body, world.chassis.x, world.chassis.y, world.chassis.heading) > 0


def test_a_lone_post_is_hit():
    world = World(hall(2, 2), ROBOT, 0, IDEAL)
    world.chassis.heading = math.pi / 4
    world.drive(0.1, 0.1)
    world.advance_to(2)
    assert math.hypot(world.chassis.x, world.chassis.y) == approx(84 * math.sqrt(2) - 55, abs=1)
    assert world.chassis.contacts == 1
