"""The sizes of the errors that are drawn, and the file that sets them."""

import math
from dataclasses import fields, replace
from functools import cache

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import Conditions, load_maze
from simulator.conditions import IDEAL, NAMED, ROUGH, STANDARD
from simulator.conditionsfile import ConditionsError, load_conditions
from simulator.physics.world import World
from tests.helpers import ROBOTS, SAMPLES, hall


@cache
def worlds(robot, conditions):
    config = load_robot(robot)
    return [World(hall(1, 3, start=(0, 1)), config, seed, NAMED[conditions]) for seed in range(300)]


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
        values = [read(world) for world in worlds(robot, name)]
        assert (min(values), max(values)) == approx((least, most), abs=0.04 * (most - least))


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_seed_gives_the_same_robot_in_any_maze(robot):
    def errors(world):
        chassis = world.chassis
        sensors = [(s.x, s.y, s.aim, s.age, vars(s.optics)) for s in world.sensors.values()]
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
    assert (tripled.post_spread, tripled.slip, tripled.long_stall_seconds) == approx((4.5, 0.06, 0.3))
    assert (*tripled.battery, *tripled.sensor_cone) == approx((0.775, 1.15, 0.1, 1.9))
    assert tripled.sensor_age == (0, 1)  # no sample comes from the future
    assert (tripled.grip, tripled.stall_every, tripled.tail_starts) == (6000, 10, 0.5)
    assert IDEAL.times(3) == IDEAL
    assert ROUGH.times(10).motor_spread < 1


def test_format_1_opens_whole():
    changes = {
        "grip": 4500,
        "heading_spread": math.radians(5),
        "triangulating_beam": (math.radians(2), math.radians(5)),
        "long_stall_seconds": 0.05,
        "long_stall_every": 2,
        "bridge_bend": (3.5, 4.4),
        "tof_ranging": ("mean", "nearest"),
    }
    assert load_conditions(str(SAMPLES / "conditions-format-1.toml")) == replace(ROUGH, **changes).times(2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_opens(tmp_path, encoding):
    (path := tmp_path / "c.toml").write_bytes("slip = 0  # ±\r\nstall_every = inf\r\n".encode(encoding))
    assert load_conditions(str(path)) == Conditions(slip=0, stall_every=math.inf)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("slips = 1", "slips: unknown key; did you mean slip"),
        ("[conditions]\nslip = 0", "conditions: unknown key"),
        ("slip = true\ngrip = 0", "slip: must be a number.*\n.*grip: must be from 100 to"),
        ("slip = nan", "slip: must be from 0 to 0.3"),
        ("slip = 1" + "0" * 400, "slip: must be from"),
        ("heading_spread = 50", "heading_spread: must be from 0 to 45, not 50"),
        ("battery = 1", "battery: must be a list of two"),
        ("battery = [1.1, 0.9]", "battery: must have the least first"),
        ('setback = [1, "2"]', "setback: must be a number"),
        ("tof_ranging = []", "tof_ranging: must be a list"),
        ('tof_ranging = ["cone"]', "tof_ranging: must be one of 'mean'"),
        ("base = [1]", "base: must be one of 'standard'"),
        ("times = -1", "times: must be from 0 to 10"),
        ("format = 2", "format: is 2"),
        ("slip: 1", "not valid TOML.*line 1"),
        pytest.param("slip = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("#" * 100_001, "at most 100 kB", id="huge"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (path := tmp_path / "c.toml").write_text(text)
    with pytest.raises(ConditionsError, match=message):
        load_conditions(str(path))


def with_delays(folder, text):
    (folder / "delays.csv").write_bytes(text.encode())
    (folder / "radio.toml").write_text('link_delays = "delays.csv"')
    return load_conditions(str(folder / "radio.toml"))


@pytest.mark.parametrize(
    "text", ["4,8\n2.5,\n", '\ufeff1024B,12B\r\n"4", 8\r\n2.5,\r\n\r\n', "ms\n4\n8\n2.5"]
)
def test_link_delays_are_milliseconds_in_a_file_beside_the_conditions(tmp_path, text):
    assert with_delays(tmp_path, text).link_delays == (0.004, 0.008, 0.0025)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("ms\n", "no delay"),
        ("4\nslow", "line 2"),
        ("a,4\nb,5\nc,lost", "line 3 must hold numbers"),
        ("host,ms\na,n/a\nb,5", "line 2 must hold numbers"),
        ("a,4\nb,5\nTotal,9", "line 3 sums up"),
        ("-1", "line 1"),
        ("ms\n4,5", "a point"),
    ],
)
def test_link_delays_that_cannot_be_read(tmp_path, text, said):
    with pytest.raises(ConditionsError, match=said):
        with_delays(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "host,ms\npico,4\npico,8\npico,2.5\npico,3",
        "4,ok\n8,ok\n2.5,\n3,late",
        "Pings\n\nat;ms\n12:00:01;4\n12:00:02;8\n12:00:03;2,5\n12:00:04;3\n",
        ",ms\n0,4\n1,8\n2,2.5\n3,3",
    ],
)
def test_link_delays_among_other_columns(tmp_path, text):
    assert with_delays(tmp_path, text).link_delays == (0.004, 0.008, 0.0025, 0.003)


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
        ({"tof_ranging": ()}, "tof_ranging: must hold at least one"),
        ({"tof_ranging": "ray"}, "tof_ranging: must be a tuple"),
        ({"sonar_habits": ("never",)}, "sonar_habits: must be one of"),
        ({"exact_bridge": "no"}, "exact_bridge: must be true or false"),
        ({"link_delays": (0.1, -1)}, "link_delays: must be from 0"),
    ],
)
def test_values_from_python_are_checked_as_a_files_are(values, said):
    with pytest.raises(ValueError, match=said):
        Conditions(**values)


def test_lists_and_numpys_numbers_will_do():
    assert Conditions(grip=np.int64(4500), battery=[0.9, 1], link_delays=np.array([0.1, 0.2])).grip == 4500
