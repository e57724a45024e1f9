"""Each kind of wall sensor against closed forms."""

import math
import statistics

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import IDEAL, ROUGH
from simulator.physics.world import World
from tests.helpers import digital_module, hall, with_sensors
from tests.simulator.helpers import CORRIDOR, facing, mean, samples, worlds

HALF_CONE = math.radians(9)


def over_cone(law, aim=0.0):
    """The mean of law(cosine of incidence) over an 18° cone that meets a flat wall at this angle."""
    return statistics.fmean(law(math.cos(aim + HALF_CONE * (step + 0.5) / 500)) for step in range(-500, 500))


@pytest.mark.parametrize("n", [2, 4])
def test_time_of_flight_is_the_weighted_mean_over_the_cone(n):
    # A ray at incidence i runs 64 / cos(i) to the side wall, so its weight goes with cos(i) ** (n + 1).
    expected = (
        64 * over_cone(lambda cos: cos**n, math.pi / 4) / over_cone(lambda cos: cos ** (n + 1), math.pi / 4)
    )
    assert mean(facing(300, maze=CORRIDOR, tof_falloff=(n, n)), "left") == approx(expected, abs=0.3)


@pytest.mark.parametrize(("ranging", "degrees"), [("ray", 45), ("nearest", 36)])
def test_time_of_flight_may_be_a_thin_ray_or_the_nearest_point(ranging, degrees):
    world = facing(300, maze=CORRIDOR, tof_ranging=(ranging,))
    assert set(samples(world, "left")) == {round(64 / math.cos(math.radians(degrees)))}


@pytest.mark.parametrize(("beam", "n"), [(18, 0), (18, 6), (18, 30), (1, 3)])
def test_time_of_flight_has_the_beam_and_the_falloff_of_its_file(beam, n):
    def weighted(power):
        angles = (math.radians(45 + beam * (step + 0.5) / 1000) for step in range(-500, 500))
        return sum(math.cos(angle) ** power for angle in angles)

    world = facing(300, maze=CORRIDOR, front={"angle": 45, "cone": 30, "beam": beam, "falloff": n})
    assert mean(world) == approx(84 * weighted(n) / weighted(n + 1), abs=0.5)


def test_a_steep_falloff_does_not_take_the_floor_for_the_nearest_wall():
    def reading(falloff):
        return mean(facing(250, maze=CORRIDOR, front={"falloff": falloff}, floor_brightness=(0.3, 0.3)))

    assert reading(30) == approx(reading(3), abs=1)


@pytest.mark.parametrize("name", ["ukmarsbot", "arduino-bridge"])
def test_an_analogue_sensor_has_the_beam_of_its_file(name):
    assert facing(84, name, front={"beam": 7}).sensors["front"].optics.cone == approx(math.radians(7))


def test_the_fan_moves_so_that_an_edge_is_met_at_any_angle():
    world = facing(300, maze=hall(2, 3))
    world.chassis.x, world.chassis.y = 69, -70  # the lone post ahead lies at the cone's rim
    assert len(set(samples(world))) > 5


def test_time_of_flight_sees_beyond_reach_until_too_little_light_returns():
    thin = {"maze": CORRIDOR, "tof_ranging": ("ray",)}
    assert set(samples(facing(1100, **thin))) == {1100}
    assert set(samples(facing(1250, **thin))) == {math.inf}


@pytest.mark.parametrize(("k", "setback"), [(1, 0), (2.5, 20)])
def test_reflective_follows_the_files_law(k, setback):
    world = facing(
        44, "ukmarsbot", front={"incidence_power": k, "offset": -setback, "angle": 30, "scale": 1500}
    )
    world.chassis.y -= 20
    expected = 1500**2 * over_cone(lambda cos: cos**k / (64 / cos + setback) ** 2, math.radians(30))
    assert mean(world) == approx(expected, abs=0.6)


def test_reflective_follows_the_walls_brightness():
    world = facing(44, "ukmarsbot", brightness_spread=0.5)
    brightness = world.arena.block((0, 1)).brightness
    assert abs(brightness - 1) > 0.05
    assert mean(world) == approx(brightness * mean(facing(44, "ukmarsbot")), abs=1)


@pytest.mark.parametrize(("k", "setback"), [(1, 5), (3.5, 55)])
def test_a_rough_reflective_law_keeps_the_files_reading_at_84_mm(k, setback):
    law = {"incidence_power": (k, k), "setback": (setback, setback), "front": {"scale": 1300}}
    at_84 = (1300 / 84) ** 2
    assert mean(facing(84, "ukmarsbot", **law)) == approx(at_84, abs=0.6)
    assert mean(facing(44, "ukmarsbot", **law)) == approx(
        at_84 * ((84 + setback) / (44 + setback)) ** 2, rel=0.005
    )


def test_reflective_saturates_folds_back_and_has_no_cut_off():
    assert set(samples(facing(20, "ukmarsbot"))) == {1023}
    near, peak, far = (mean(facing(mm, "ukmarsbot", front={"scale": 400})) for mm in (5, 15, 20))
    assert near / peak == approx(0.72, abs=0.01)
    assert far / peak == approx((15 / 20) ** 2, abs=0.01)
    assert set(samples(facing(280, "ukmarsbot", CORRIDOR))) == {10}  # (880 / 280)², in whole counts


@pytest.mark.parametrize(("distance", "seems"), [(100, 100), (300, 300), (30, 30), (20, 54)])
def test_triangulating_takes_near_for_far(distance, seems):
    assert mean(facing(distance, "arduino-bridge", CORRIDOR)) == approx(24500 / seems, abs=1)


def test_triangulating_has_a_thin_beam_whatever_the_files_cone():
    world = facing(300, "arduino-bridge", CORRIDOR)
    assert mean(world, "left") == approx(24500 / (64 * math.sqrt(2)), abs=1)


def test_rough_draws_every_kind_of_ranging():
    drawn = worlds("pi-zero", ROUGH)
    assert {world.sensors["left"].optics.ranging for world in drawn} == {"mean", "ray", "nearest"}


@pytest.mark.parametrize(("x", "level"), [(0, 0), (-60, 1)])
def test_a_proximity_switch_pulls_its_output_low_before_a_near_wall(x, level):
    zero = load_robot()
    world = World(hall(1, 1), with_sensors(zero, ir=digital_module()), 0, IDEAL)
    world.chassis.x = x
    world.advance_to(0.1)
    assert world.sensors["ir"].raw == level
