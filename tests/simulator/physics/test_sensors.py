"""What all wall sensors share: their timing, their errors, the floor and the converter."""

import math
import statistics
from collections import Counter
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.errors import RobotFileError
from simulator import IDEAL, ROUGH, STANDARD, Simulation
from simulator.physics.optics import Optics
from simulator.physics.sensors import MODELS, FloorView
from simulator.physics.sonar import Sonar
from simulator.physics.world import World
from tests.helpers import hall
from tests.simulator.helpers import CELL, CORRIDOR, ROBOT, facing, mean, samples, span, worlds


def test_the_floor_takes_the_part_of_a_cone_that_meets_it_before_a_wall():
    view = FloorView(cone=math.radians(18), pitch=0, height=25, brightness=0.2)
    assert view.split([(100, 1, 1)]) == ([(100, 1, 1)], [])
    walls, floor = view.split([None])
    assert walls == [None]
    assert sum(light for _, _, light in floor) == approx(0.2 / 2)
    assert min(floor)[0] > 25 / math.sin(math.radians(9))
    (wall,), floor = view.split([(300, 1, 1)])
    assert wall[2] + sum(light for _, _, light in floor) / 0.2 == approx(1)
    assert 0.75 < wall[2] < 0.9


def test_only_rough_converters_have_a_dead_band_and_some_count_on_from_it():
    assert {world.sensors["front"].converter.dead_band for world in worlds("ukmarsbot", STANDARD)} == {0}
    converters = [world.sensors["front"].converter for world in worlds("ukmarsbot", ROUGH)]
    assert span(each.dead_band for each in converters) == approx((0, 30), abs=1)
    spec = load_robot("ukmarsbot").sensors.front
    read = {(each.read(19, spec), each.read(100, spec)) for each in converters if each.dead_band == 20}
    assert read <= {(0, 100), (0, 80)}
    assert {each.read(100, spec) == 100 for each in converters if each.dead_band} == {True, False}


@pytest.mark.parametrize("name", ["ukmarsbot", "arduino-bridge"])
def test_a_converter_has_the_flaws_that_the_file_states(name):
    (true,) = set(samples(facing(84, name, front={"beam": 1})))

    def read(drawn=0, **stated):
        world = facing(84, name, front={"beam": 1, **stated}, converter_dead_band=(drawn, drawn))
        return samples(world, count=1)[0]

    assert read(dead_band=true, lost_counts=20) == true - 20
    assert read(dead_band=true + 1) == read(dead_band=true - 5, drawn=10) == 0
    assert (read(lost_counts=2000), read(lost_counts=-2000)) == (0, 1023)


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
    seen = Counter(readings.ranges[1] for readings in sim.rig.steps(10))
    assert set(seen) == {44, math.inf, None}
    assert seen[44] == approx(400, abs=20)
    assert seen[math.inf] == approx(100, abs=20)


@pytest.mark.parametrize("noise", [2, 5])
def test_noise_scales_with_the_files(noise):
    errors = samples(facing(84, front={"noise": noise}, sensor_noise=2), count=3000)
    assert statistics.stdev(errors) == approx(noise, rel=0.05)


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


def test_a_kind_without_a_model_is_named(mocker):
    mocker.patch.dict(MODELS, {"sonar": Sonar}, clear=True)
    with pytest.raises(RobotFileError, match="no model of a time-of-flight wall sensor"):
        World(CELL, ROBOT)


def test_a_new_model_is_one_class_and_one_line(mocker):
    class Farthest(Optics):
        sight = 500

        def read(self, echoes, noise, floor=()):
            return self.nominal(max(echo[0] for echo in echoes) + noise)

    mocker.patch.dict(MODELS, {"time-of-flight": Farthest})
    assert mean(facing(100)) == approx(101, abs=0.1)
