"""The sizes of the errors that are drawn, and the checks of their values."""

import math
import statistics
from dataclasses import fields, replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import IDEAL, ROUGH, STANDARD, Conditions, load_maze
from simulator.conditions import NAMED
from simulator.physics.world import World
from tests.helpers import ROBOTS, hall
from tests.simulator.helpers import CAR, span, worlds


def front(world):
    return world.sensors["front"]


DRAWN = {  # the robot, how to read it off, and its ends under standard and under rough conditions
    "pitch": ("pi-zero", lambda w: w.arena.pitch / 180, (0.995, 1.005), None),
    "wheel": ("pi-zero", lambda w: w.chassis.left.size, (0.995, 1.005), (0.947, 1.053)),
    "track": ("pi-zero", lambda w: w.chassis.track / 76, (0.98, 1.02), (0.935, 1.067)),
    "motor": ("pi-zero", lambda w: w.chassis.right.gain / 559, (0.9, 1.1), (0.7, 1.3)),
    "friction": ("pi-zero", lambda w: w.chassis.left.friction / 0.34, (1, 1), (1, 3)),
    "battery": ("pi-zero", lambda w: w.chassis.charge / 8, (0.925, 1.05), None),
    "MOSFET": ("pi-zero", lambda w: w.chassis.bridge.loss, (0, 0.2), None),
    "L298": ("arduino-bridge", lambda w: w.chassis.bridge.loss, (1.4, 2), None),
    "x": ("pi-zero", lambda w: w.chassis.x, (-15, 15), None),
    "y": ("pi-zero", lambda w: w.chassis.y - w.arena.pitch, (-15, 15), None),
    "heading": ("pi-zero", lambda w: math.degrees(w.chassis.heading), (82, 98), None),
    "sensor x": ("pi-zero", lambda w: front(w).x, (38, 42), None),
    "sensor y": ("pi-zero", lambda w: front(w).y, (-2, 2), None),
    "aim": ("pi-zero", lambda w: math.degrees(front(w).aim), (-2, 2), (-4, 4)),
    "age": ("pi-zero", lambda w: front(w).age, (0.01, 0.02), None),
    "gain": ("pi-zero", lambda w: front(w).optics.gain, (0.97, 1.03), (0.94, 1.06)),
    "offset": ("pi-zero", lambda w: front(w).optics.offset, (-2, 2), (-10, 10)),
    "falloff": ("pi-zero", lambda w: front(w).optics.falloff, (2, 4), None),
    "cone": ("ukmarsbot", lambda w: math.degrees(front(w).optics.cone) / 18, (0.7, 1.3), None),
    "analogue gain": ("ukmarsbot", lambda w: front(w).optics.gain, (0.97, 1.03), (0.7, 1.3)),
    "power": ("ukmarsbot", lambda w: front(w).optics.power, (0.5, 1.5), (1, 3.5)),
    "setback": ("ukmarsbot", lambda w: front(w).optics.setback, (-8, 8), (5, 55)),
    "beam": ("arduino-bridge", lambda w: math.degrees(front(w).optics.cone), (2, 4), None),
}


@pytest.mark.parametrize(("robot", "read", "standard", "rough"), DRAWN.values(), ids=DRAWN)
def test_the_seeds_fill_each_stated_range(robot, read, standard, rough):
    for name, (least, most) in ("standard", standard), ("rough", rough or standard):
        values = [read(world) for world in worlds(robot, NAMED[name])]
        assert span(values) == approx((least, most), abs=0.04 * (most - least))


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_seed_gives_the_same_robot_in_any_maze(robot):
    def numbers_of(part):
        return {name: value for name, value in vars(part).items() if isinstance(value, float | str)}

    def errors(world):
        chassis = world.chassis
        sensors = [[numbers_of(each), numbers_of(each.optics)] for each in world.sensors.values()]
        return vars(chassis.left), vars(chassis.right), chassis.track, chassis.bridge, sensors

    config, corridor = load_robot(robot), hall(1, 3, start=(0, 1))
    at_the_wall = World(load_maze("contest"), config, 7, replace(ROUGH, tail_starts=1))
    assert errors(at_the_wall) == errors(World(corridor, config, 7, ROUGH))
    assert errors(at_the_wall) != errors(World(corridor, config, 8, ROUGH))


def test_released_fields_keep_their_order():
    assert " ".join(field.name for field in fields(Conditions)).startswith(
        "wheel_spread track_spread slip motor_spread battery sag grip sensor_noise sensor_offset_spread "
        "sensor_gain_spread wild_readings wrong_targets stall_seconds stall_every placement_spread "
        "heading_spread reply_errors command_errors "
    )


def test_times_multiplies_errors_and_nothing_else():
    tripled = STANDARD.times(3)
    assert tripled.post_spread == approx(4.5)
    assert tripled.slip == approx(0.06)
    assert tripled.long_stall_seconds == approx(0.3)
    assert tripled.battery == approx((0.775, 1.15))
    assert tripled.sensor_cone == approx((0.1, 1.9))
    assert tripled.sensor_age == (0, 1)  # no sample comes from the future
    left_alone = "grip stall_every long_stall_every tail_starts card_size sensor_height gyro_delay"
    for name in *left_alone.split(), "sonar_square", "sonar_silence":
        assert getattr(tripled, name) == getattr(STANDARD, name)
    assert ROUGH.times(3).setback == ROUGH.setback
    assert IDEAL.times(3) == IDEAL
    assert ROUGH.times(10).motor_spread < 1


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"grip": -1}, "grip: must be from 100 to 100000, not -1"),
        ({"slip": math.nan}, "slip: must be from"),
        ({"slip": "0.1"}, "slip: must be a number"),
        ({"battery": 1}, "battery: must be a list of two"),
        ({"battery": None}, "battery: must be a list of two"),
        ({"setback": (9, 1)}, "setback: must have the least first"),
        ({"setback": (0, 999)}, "setback: must be from 0 to 200"),
        ({"tof_ranging": ()}, "tof_ranging: must be a list such as"),
        ({"tof_ranging": "ray"}, "tof_ranging: must be a list such as"),
        ({"sonar_habits": ("never",)}, "sonar_habits: must be one of"),
        ({"exact_bridge": "no"}, "exact_bridge: must be true or false"),
        ({"link_delays": (0.1, -1)}, "link_delays: must be from 0"),
    ],
)
def test_values_from_python_are_checked_as_a_files_are(values, said):
    with pytest.raises(ValueError, match=said):
        Conditions(**values)


def test_lists_and_numpys_numbers_will_do():
    given = Conditions(grip=np.int64(4500), battery=[0.9, 1], link_delays=np.array([0.1, 0.2]))
    assert given == Conditions(grip=4500, battery=(0.9, 1), link_delays=(0.1, 0.2))


def test_each_run_draws_its_card_its_light_and_its_wheels_from_the_whole_span():
    drawn = worlds("pi-zero", STANDARD)
    assert span(world.cards.size for world in drawn) == approx((76, 180), abs=3)
    assert span(mm for world in drawn for mm in world.cards.offset) == approx((-15, 15), abs=0.5)
    assert span(world.arena.brightness for world in drawn) == approx((0.6, 1.5), abs=0.03)
    floors = (world.arena.floor_brightness / world.arena.brightness for world in drawn)
    assert span(floors) == approx((0.05, 0.3), abs=0.01)
    wheels = [wheel for world in drawn for wheel in (world.chassis.left, world.chassis.right)]
    assert span(wheel.stiction for wheel in wheels) == approx((1, 3), abs=0.05)
    assert span(math.degrees(wheel.backlash / 16) for wheel in wheels) == approx((0, 3), abs=0.1)
    assert span(wheel.ripple.share for wheel in wheels) == approx((0.03, 0.15), abs=0.005)


def test_the_seeds_fill_the_gyros_and_the_sonars_stated_ranges():
    drawn = [World(hall(1, 1), CAR, seed) for seed in range(60)]
    for values, least, most in (
        ([math.degrees(world.gyro.bias) for world in drawn], -5, 5),
        ([world.gyro.scale for world in drawn], 0.97, 1.03),
        ([math.degrees(world.sensors["left"].optics.square) for world in drawn], 20, 30),
    ):
        assert span(values) == approx((least, most), abs=0.08 * (most - least))
    rest = [drawn[0].gyro.read(0) for _ in range(200)]
    assert math.degrees(statistics.stdev(rest)) == approx(0.1, rel=0.2)
