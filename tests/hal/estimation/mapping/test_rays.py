"""Casting rays through the maze as it is believed to be."""

import math

from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.mapping.rays import Hit, RayCaster


def cast(*ray, **options):
    return RayCaster(load_robot().maze, {(1, 0): False, (3, 0): True}).cast(*ray, **options)


def test_a_ray_passes_an_open_side_and_stops_at_a_wall():
    assert cast(0, 0, 0, 300) == Hit(264, 1, face=(0, 3), site=(3, 0), inset=84, known=True)


def test_a_ray_meets_nothing_beyond_its_reach():
    assert cast(0, 0, 0, 260) is None


def test_an_unjudged_side_stops_a_ray_too():
    assert cast(0, 0, math.pi / 2, 300) == Hit(84, 1, face=(1, 1), site=(0, 1), inset=84, known=False)


def test_a_post_stops_a_ray():
    post = cast(0, -90 + 7, math.radians(-2), 300, beyond=50)
    assert post.distance == approx(84 / math.cos(math.radians(2)))
    assert post.site == (1, -1)
    assert post.known
