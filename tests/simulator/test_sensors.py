"""Each kind of wall sensor against closed forms."""

import math
import statistics
from collections import Counter
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import Simulation
from simulator.conditions import IDEAL, ROUGH
from simulator.physics.world import World
from tests.helpers import hall

CELL, CORRIDOR = hall(1, 1), hall(1, 12)
HALF_CONE = math.radians(9)


def robot(name, **front):
    config = load_robot(name)
    return replace(config, sensors=replace(config.sensors, front=replace(config.sensors.front, **front)))


def facing(distance, name="pi-zero", maze=CELL, front=None, **conditions):
    """A world whose front sensor is this far from a square wall."""
    world = World(maze, robot(name, **front or {}), 0, replace(IDEAL, **conditions))
    world.chassis.y = 180 * maze.height - 96 - 40 - distance
    world.chassis.advance = lambda dt: None  # held still, even inside a wall
    world.chassis.trail.at = lambda time: (world.chassis.x, world.chassis.y, world.chassis.heading)
    return world


def samples(world, name="front", count=200):
    sensor, values = world.sensors[name], []
    for _ in range(count):
        sensor.sample()
        values.append(sensor.raw)
    return values


def mean(world, name="front"):
    return statistics.fmean(samples(world, name))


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


def test_the_fan_moves_so_that_an_edge_is_met_at_any_angle():
    world = facing(300, maze=hall(2, 3))
    world.chassis.x, world.chassis.y = 69, -70  # the lone post ahead lies at the cone's rim
    assert len(set(samples(world))) > 5


def test_time_of_flight_sees_beyond_reach_until_too_little_light_returns():
    thin = {"maze": CORRIDOR, "tof_ranging": ("ray",)}
    assert set(samples(facing(1100, **thin))) == {1100}
    assert set(samples(facing(1250, **thin))) == {math.inf}


@pytest.mark.parametrize("age", [0.5, 1])
def test_a_sample_is_of_the_middle_of_its_window(age):
    conditions = replace(IDEAL, sensor_age=(age, age), tof_ranging=("ray",), tof_falloff=(0, 0))
    world = World(hall(1, 16), load_robot(), 0, conditions)
    chassis, sensor, ages = world.chassis, world.sensors["front"], []
    world.drive(0.22, 0.22)
    world.advance_to(2.6)
    for _ in range(30):
        world.advance_to(sensor.due)
        ages.append((sensor.raw - (15 * 180 + 44 - chassis.y)) / chassis.speed)
    assert ages == approx([0.02 * age] * 30, abs=0.0007)


def test_a_sample_blends_all_that_passed_in_its_window():
    world = facing(44, tof_ranging=("ray",), tof_falloff=(2, 2))
    sensor = world.sensors["front"]
    middle = sensor.due - 0.02
    world.chassis.trail.at = lambda time: (0, -20 + 40 * (time - middle) / 0.02, math.pi / 2)
    sensor.sample()
    assert sensor.raw == approx(math.log(84 / 44) / (1 / 44 - 1 / 84), abs=0.7)  # 60, where the middle is 64


@pytest.mark.parametrize("wire", [False, True])
def test_warnings_reach_the_robot_as_a_distance_or_as_no_echo(wire):
    sim = Simulation(CELL, conditions=replace(IDEAL, tof_warnings=0.4), wire=wire)
    seen = Counter(readings.ranges[1] for readings in sim.rig.steps(20))
    assert set(seen) == {44, math.inf, None}
    assert (seen[44], seen[math.inf]) == approx((800, 200), abs=40)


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
    assert (near / peak, far / peak) == approx((0.72, (15 / 20) ** 2), abs=0.01)
    assert set(samples(facing(280, "ukmarsbot", CORRIDOR))) == {10}  # (880 / 280)², in whole counts


@pytest.mark.parametrize(("distance", "seems"), [(100, 100), (300, 300), (30, 30), (20, 54)])
def test_triangulating_takes_near_for_far(distance, seems):
    assert mean(facing(distance, "arduino-bridge", CORRIDOR)) == approx(24500 / seems, abs=1)


def test_triangulating_has_a_thin_beam_whatever_the_files_cone():
    world = facing(300, "arduino-bridge", CORRIDOR)
    assert mean(world, "left") == approx(24500 / (64 * math.sqrt(2)), abs=1)


@pytest.mark.parametrize("noise", [2, 5])
def test_noise_scales_with_the_files_and_its_beliefs_are_ignored(noise):
    front = {"noise": noise, "beam": 60, "falloff": 40}
    errors = samples(facing(84, front=front, sensor_noise=2), count=3000)
    assert statistics.stdev(errors) == approx(noise, rel=0.05)
    assert samples(facing(84, front=front)) == samples(facing(84))


def test_wild_readings():
    values = samples(facing(44, wild_readings=0.005), count=8000)
    assert len(values) - values.count(44) == approx(40, abs=20)


def test_a_sensor_reads_from_where_it_really_is_with_its_gain_and_offset():
    conditions = replace(IDEAL, tof_ranging=("ray",), sensor_position_spread=2, sensor_aim_spread=0.07)
    conditions = replace(conditions, sensor_gain_spread=0.06, sensor_offset_spread=10)
    for seed in range(20):
        world = World(CORRIDOR, load_robot(), seed, conditions)
        world.advance_to(0.1)
        left = world.sensors["left"]
        assert left.raw == round((84 - left.y) / math.sin(left.aim) * left.optics.gain + left.optics.offset)


def test_rough_draws_every_kind_of_ranging():
    worlds = [World(CELL, load_robot(), seed, ROUGH) for seed in range(20)]
    assert {world.sensors["left"].optics.ranging for world in worlds} == {"mean", "ray", "nearest"}
