"""Which faces and corners a sonar hears."""

import math

import pytest
from pytest import approx  # noqa: PT013

from simulator import IDEAL
from simulator.physics.world import World
from tests.helpers import hall
from tests.simulator.helpers import CAR


def pings(maze, x, y, degrees, times=40):
    """What a sonar hears from this pose."""
    world = World(maze, CAR, 0, IDEAL)
    sonar = world.sensors["front"].optics
    pose = x, y, math.radians(degrees)
    return [sonar.read(sonar.echoes(world.arena, lambda _: pose), 0) for _ in range(times)]


@pytest.mark.parametrize("degrees", [0, 12, -24])
def test_a_face_that_is_about_square_echoes_from_its_nearest_point(degrees):
    assert set(pings(hall(1, 1), 60, 0, degrees)) == {84}


def test_an_oblique_face_gives_a_false_long_range_or_none():
    ranges = pings(hall(1, 1), 60, 0, 27)
    assert math.inf in ranges
    assert 1.5 * 84 < min(ranges) < 600


@pytest.mark.parametrize(("y", "expected"), [(120, math.hypot(84, 24)), (105, 384)])
def test_a_post_echoes_from_its_corner_within_the_cone(y, expected):
    assert pings(hall(2, 2), 60, y, 0, times=1) == approx([expected], abs=1)


def test_the_corner_of_a_cell_echoes():
    assert pings(hall(1, 1), 0, 0, 45, times=1) == approx([math.hypot(144, 144)], abs=1)
