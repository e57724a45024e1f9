"""What is fitted for each kind of ranger."""

import math
from dataclasses import replace

import pytest

from hal import load_robot
from hal.calibration.proof import measure
from hal.calibration.rangers import ANY_SHAPE, rangers_of
from hal.calibration.unknowns import NEAREST_ONLY
from hal.config.sensors import KINDS
from hal.estimation.ranging.optical import OpticalRanger
from simulator.conditions import IDEAL
from tests.hal.calibration.helpers import Bench, calibrated, searched, with_left


@pytest.mark.parametrize("trouble", ["odd wall", "floor"])
@pytest.mark.soak
def test_unwanted_light_does_not_bend_a_reflective_sensors_curve(trouble):
    odd_walls, floor = (0.02, 0.0) if trouble == "odd wall" else (0.0, 0.3)
    light = {"maze_brightness": (0.8, 0.8), "odd_walls": odd_walls, "floor_brightness": (floor, floor)}
    bench = Bench("pico", seed=47, conditions=replace(IDEAL, **light))  # the first cell's right wall is odd
    for true in bench.world.sensors.values():
        true.tilt(math.radians(5))
    measured = bench.calibrate()
    for sensor, true in zip(measured.sensors.named().values(), bench.world.sensors.values(), strict=True):
        read = [sensor.distance(true.optics.read([(mm, 1.0, 0.8)], 0)) for mm in (50, 100, 150)]
        assert read == pytest.approx([50, 100, 150], rel=0.03)
    assert measured.wheels.diameter == pytest.approx(bench.config.wheels.diameter, rel=0.012)


class Laser(OpticalRanger):
    """A kind that the calibration has never heard of."""

    kind = "laser"
    measures = "spot"
    widest_beam = 1.0


@pytest.fixture
def laser_robot(mocker):
    mocker.patch.dict(KINDS, laser=f"{__name__}:Laser")
    return with_left(load_robot("pi-zero"), response="laser")


def fitted(config):
    """Name the unknowns that are fitted for the left sensor."""
    _, std = rangers_of(config)["left"].prior(ANY_SHAPE, period=0.02)
    return {name for name, each in std._asdict().items() if each}


CURVE = {"log_scale", "offset", "aside", "age"}
CONE = {"aim", "log_beam", "pitch", "log_height", "log_shine"}


@pytest.mark.parametrize(
    ("name", "unknowns"),
    [
        ("pi-zero", CURVE | CONE | {"log_falloff", "nearest"}),
        ("ukmarsbot", CURVE | CONE | {"lost_counts", "incidence_power"}),
        ("arduino-bridge", CURVE | {"aim", "lost_counts"}),
        ("pi-car", CURVE),
    ],
)
def test_each_kind_has_its_own_unknowns(name, unknowns):
    assert fitted(load_robot(name)) == unknowns


def test_a_new_kind_gets_its_unknowns_from_its_attributes(laser_robot):
    assert fitted(laser_robot) == CURVE | {"aim"}


@pytest.mark.soak
def test_a_new_kind_is_measured(laser_robot):
    actual = with_left(load_robot("pi-zero"), cone=1)
    believed = with_left(laser_robot, offset=actual.sensors.left.offset + 8)
    measured, _ = calibrated(believed, actual, conditions=IDEAL)
    assert measured.sensors.left.distance(70) == pytest.approx(actual.sensors.left.distance(70), abs=1.5)


@pytest.mark.parametrize(("falloff", "reports_the_nearest"), [(3.0, False), (30.0, True)])
def test_a_search_shows_how_a_cone_is_averaged(falloff, reports_the_nearest):
    config = load_robot("pi-zero")
    actual = with_left(config, falloff=falloff, offset=config.sensors.left.offset + 5)
    measured = measure(config, [searched(config, actual)], say=lambda text: None).config.sensors.left
    assert (measured.falloff >= NEAREST_ONLY) == reports_the_nearest
    assert measured.distance(80) == pytest.approx(actual.sensors.left.distance(80), abs=1)
