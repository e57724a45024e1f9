"""The errors of a maze at home, and of a hobby robot's wheels and converter."""

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

from hal import Direction, load_robot
from simulator import IDEAL, ROUGH, STANDARD, load_maze
from simulator.physics.arena import Arena
from simulator.physics.floor import FloorView
from simulator.physics.world import World
from tests.helpers import hall

ROBOT = load_robot()
approx = pytest.approx


def worlds(conditions, robot=ROBOT):
    return [World(hall(1, 2, cheese=(0, 1)), robot, seed, conditions) for seed in range(150)]


def span(values):
    values = list(values)
    return min(values), max(values)


def test_each_run_draws_its_card_its_light_and_its_wheels_from_the_whole_span():
    drawn = worlds(STANDARD)
    assert span(world.cards.size for world in drawn) == approx((76, 180), abs=3)
    assert span(mm for world in drawn for mm in world.cards.offset) == approx((-15, 15), abs=0.5)
    assert span(world.arena.brightness for world in drawn) == approx((0.6, 1.5), abs=0.03)
    floors = (world.arena.floor_brightness / world.arena.brightness for world in drawn)
    assert span(floors) == approx((0.05, 0.3), abs=0.01)
    wheels = [wheel for world in drawn for wheel in (world.chassis.left, world.chassis.right)]
    assert span(wheel.stiction for wheel in wheels) == approx((1, 3), abs=0.05)
    assert span(math.degrees(wheel.backlash / 16) for wheel in wheels) == approx((0, 3), abs=0.1)
    assert span(wheel.ripple.share for wheel in wheels) == approx((0.03, 0.15), abs=0.005)


def test_a_card_covers_its_square_and_no_more():
    cards = World(hall(1, 2, cheese=(0, 1)), ROBOT, 0, IDEAL).cards
    cards.size, cards.offset = 76, (10, -15)
    assert [cards.cover(x, 165) for x in (-29, -27, 47, 49)] == [False, True, True, False]
    assert [cards.cover(10, y) for y in (-15, 126, 128, 202, 204)] == [False, False, True, True, False]


def test_one_wall_in_fifty_is_dark_and_one_is_bright():
    arena = Arena(hall(1, 2000), ROBOT.maze, replace(STANDARD, brightness_spread=0))
    shades = Counter(round(arena.block((1, 2 * row)).brightness / arena.brightness, 2) for row in range(2000))
    assert dict(shades) == {0.5: approx(40, abs=15), 1: approx(1920, abs=25), 1.5: approx(40, abs=15)}


def test_the_floor_takes_the_part_of_a_cone_that_meets_it_before_a_wall():
    view = FloorView(cone=math.radians(18), pitch=0, height=25, brightness=0.2)
    assert view.split([(100, 1, 1)]) == ([(100, 1, 1)], [])
    walls, floor = view.split([None])
    assert (walls, sum(light for _, _, light in floor)) == ([None], approx(0.2 / 2))
    assert min(floor)[0] > 25 / math.sin(math.radians(9))
    (wall,), floor = view.split([(300, 1, 1)])
    assert wall[2] + sum(light for _, _, light in floor) / 0.2 == approx(1)
    assert 0.75 < wall[2] < 0.9


def test_only_rough_converters_have_a_dead_band_and_some_count_on_from_it():
    robot = load_robot("pico")
    assert {world.sensors["front"].converter.dead_band for world in worlds(STANDARD, robot)} == {0}
    converters = [world.sensors["front"].converter for world in worlds(ROUGH, robot)]
    assert span(each.dead_band for each in converters) == approx((0, 30), abs=1)
    assert {(each.read(19), each.read(100)) for each in converters if each.dead_band == 20} <= {
        (0, 100),
        (0, 80),
    }
    assert {each.read(100) == 100 for each in converters if each.dead_band} == {True, False}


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
    assert (span(steps), counted[-1]) == (approx((0.85, 1.15), abs=0.001), approx(math.pi * 32))


@pytest.mark.parametrize("way", Direction)
def test_a_maze_that_is_turned_has_that_way_up(way):
    maze = replace(load_maze("practice"), start=(1, 1), gaps=frozenset({((0, 0), Direction.DOWN)}))
    turned = maze.facing(way)
    turned.check_walls()
    assert (Direction.UP in turned.exits(turned.start)) == (way in maze.exits(maze.start))
    assert turned.shortest_moves() == maze.shortest_moves()
    assert [side.beyond(cell) in turned for cell, side in turned.gaps] == [False]
    assert turned.facing(list(Direction)[-list(Direction).index(way)]) == maze
