"""The models of a sonar, a digital module, a gyro, a slotted disc, a round body and a coasting bridge."""

import math
import statistics
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import IDEAL, STANDARD
from simulator.physics.board import PhysicsBoard
from simulator.physics.world import World
from tests.helpers import digital_module, hall, with_sensors

CAR = load_robot("pi-car")


def pings(maze, x, y, degrees, times=40):
    """What a sonar hears from this pose."""
    world = World(maze, CAR, 0, IDEAL)
    sonar = world.sensors["front"].optics
    return [sonar.read(sonar.listen(world.arena, x, y, math.radians(degrees)), 0) for _ in range(times)]


@pytest.mark.parametrize("degrees", [0, 12, -24])
def test_a_face_that_is_about_square_echoes_from_its_nearest_point(degrees):
    assert set(pings(hall(1, 1), 60, 0, degrees)) == {84}


def test_a_slanted_face_gives_a_false_long_range_or_none():
    ranges = pings(hall(1, 1), 60, 0, 27)
    assert math.inf in ranges
    assert 1.5 * 84 < min(ranges) < 600


@pytest.mark.parametrize(("y", "expected"), [(120, math.hypot(84, 24)), (105, 384)])
def test_a_post_echoes_from_its_corner_within_the_cone(y, expected):
    assert pings(hall(2, 2), 60, y, 0, times=1) == approx([expected], abs=1)


def test_the_corner_of_a_cell_echoes():
    assert pings(hall(1, 1), 0, 0, 45, times=1) == approx([math.hypot(144, 144)], abs=1)


@pytest.mark.parametrize(("x", "level"), [(0, 0), (-60, 1)])
def test_a_digital_module_pulls_its_output_low_before_a_near_wall(x, level):
    zero = load_robot()
    world = World(hall(1, 1), with_sensors(zero, ir=digital_module()), 0, IDEAL)
    world.chassis.x = x
    world.advance_to(0.1)
    assert world.sensors["ir"].raw == level


def test_the_seeds_fill_the_gyros_and_the_sonars_stated_ranges():
    worlds = [World(hall(1, 1), CAR, seed) for seed in range(60)]
    for values, least, most in (
        ([math.degrees(world.gyro.bias) for world in worlds], -5, 5),
        ([world.gyro.scale for world in worlds], 0.97, 1.03),
        ([math.degrees(world.sensors["left"].optics.square) for world in worlds], 20, 30),
    ):
        assert (min(values), max(values)) == approx((least, most), abs=0.08 * (most - least))
    rest = [worlds[0].gyro.read(0) for _ in range(200)]
    assert math.degrees(statistics.stdev(rest)) == approx(0.1, rel=0.2)


def test_the_gyro_reads_the_turn_rate_of_5_ms_ago():
    world = World(hall(3, 3, start=(1, 1)), CAR, 0, IDEAL)
    world.drive(-0.6, 0.6)
    rates = []
    for millisecond in range(1, 61):
        world.advance_to(millisecond / 1000)
        rates.append(world.chassis.turn_rate)
    assert world.gyro.read(world.time) == approx(rates[-6], rel=0.002)


def test_a_disc_counts_by_the_command_even_while_its_wheel_rolls_the_other_way():
    world = World(hall(1, 5), CAR, 0, IDEAL)
    board = PhysicsBoard(world, CAR)
    board.set_volts(4, 4)
    world.advance_to(1)
    before, _ = board.read().counts
    assert before == approx(world.chassis.y / CAR.wheels.mm_per_count, abs=1)
    board.set_volts(-1, -1)
    world.advance_to(1.1)
    assert (world.chassis.speed > 0, board.read().counts[0] < before - 5) == (True, True)


@pytest.mark.parametrize(("bridge", "speed"), [("l298n", 370), ("tb6612", 270)])
def test_an_l298n_lets_its_motor_coast_between_pulses(bridge, speed):
    world = World(hall(1, 5), replace(CAR, board=replace(CAR.board, bridge=bridge)), 0, IDEAL)
    for wheel in (world.chassis.left, world.chassis.right):
        wheel.rim_speed = wheel.floor_speed = 400
    world.drive(0.02, 0.02)
    world.advance_to(0.045)
    assert world.chassis.speed == approx(speed, abs=8)


def test_a_round_body_turns_freely_beside_a_wall_and_touches_it_at_its_radius():
    world = World(hall(1, 1), CAR, 0, replace(STANDARD, post_spread=0, pitch_spread=0))
    gaps = [world.arena.clearance(CAR.body, 50, 0, heading) for heading in (0, 0.8, 2)]
    assert gaps == approx([144 - 50 - 85] * 3)
