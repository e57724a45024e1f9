"""Dead bands, and the trips of proximity switches."""

import math
import statistics
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from hal import load_robot
from hal.calibration.rangers import rangers_of
from hal.calibration.reckoning import Path
from hal.calibration.thresholds import with_dead_bands, with_trips
from hal.calibration.walls import Walls
from hal.config.sensors import BoardChannel, WallSensors
from simulator.conditions import STANDARD
from tests.hal.calibration.helpers import Bench, calibrated, known_fault, with_motors
from tests.helpers import digital_module, with_sensors


@pytest.mark.parametrize(("seed", "lost_counts"), [(0, 25), (3, 0)], ids=["counts on from 0", "reads true"])
@pytest.mark.soak
def test_a_converters_dead_band_is_measured(seed, lost_counts):
    bench = Bench("pico", seed=seed, conditions=replace(STANDARD, converter_dead_band=(25, 25)))
    assert bench.world.sensors["left"].converter.lost_counts == lost_counts
    for sensor in bench.calibrate().sensors.named().values():
        assert sensor.dead_band == pytest.approx(25, abs=3)
        assert sensor.lost_counts == pytest.approx(lost_counts, abs=3)
        assert sensor.distance(0) == math.inf


@pytest.fixture(scope="module")
def odd_robot():
    """The result and the truth, for two rangers, a proximity switch and a bent power curve."""
    config = load_robot("arduino-bridge")
    left, front, right = config.sensors.named().values()
    module = replace(right, angle=-90, reach=120, response="digital", input=BoardChannel("board", "D8"))
    config = replace(config, sensors=WallSensors(module=module, nose=front, port=left))
    return calibrated(config, actual=with_motors(config, bend=4.0), seed=3, cells=3)


@pytest.mark.soak
def test_a_proximity_switch_and_a_bent_curve_are_measured(odd_robot):
    measured, world = odd_robot
    assert measured.motors.bend == pytest.approx(world.chassis.bridge.bend, abs=1)
    brightness = statistics.fmean(world.arena.block((1, 2 * row)).brightness for row in range(3))
    trip = world.sensors["module"].optics.trip * math.sqrt(brightness)
    assert abs(trip - 120) > 8
    assert measured.sensors.module.reach == pytest.approx(trip, abs=6)


@known_fault("it is 1.6° off")
@pytest.mark.soak
def test_the_angle_of_a_lone_side_ranger_is_measured(odd_robot):
    measured, world = odd_robot
    assert measured.sensors.port.angle == pytest.approx(math.degrees(world.sensors["port"].aim), abs=1)


def fit_with(config, raws, **more):
    """Stand in for a fit whose recording has these raw values."""
    recording = SimpleNamespace(raws={name: np.array(each, dtype=float) for name, each in raws.items()})
    return SimpleNamespace(config=config, rangers=rangers_of(config), recording=recording, **more)


@pytest.mark.parametrize(("dimmest", "band"), [(0, 25), (30, 0)], ids=["reached", "not reached"])
def test_a_dead_band_that_one_sensor_shows_holds_for_its_whole_converter(dimmest, band):
    config = load_robot("pico")
    fit = fit_with(config, {"left": (25, dimmest), "front": (300, 200), "right": (300, 200)})
    measured = with_dead_bands(config, [fit])
    assert [sensor.dead_band for sensor in measured.sensors.named().values()] == [band] * 3


def test_a_proximity_switch_trips_where_its_readings_change():
    config = load_robot()
    config = with_sensors(config, **config.sensors.named(), switch=replace(digital_module(), cone=1))
    distances = np.arange(50.0, 130.0)
    path = Path(1j * (distances + 30 - config.maze.room), np.zeros_like(distances))
    walls = Walls(config.maze, {(0, -1): True})
    fit = fit_with(config, {"switch": distances > 90}, walls=walls, path=lambda: path)
    assert with_trips(config, fit, print).sensors.switch.reach == pytest.approx(90, abs=1)
