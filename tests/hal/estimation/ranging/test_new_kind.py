"""The kind of ranger that docs/extending.md adds must work as that page says."""

import re
import sys
from dataclasses import replace
from types import ModuleType

import pytest

from hal import calibrate, load_robot
from hal.config.sensors import KINDS
from simulator import IDEAL, Simulation
from simulator.conditions import RandomStream
from simulator.mazes.generate import corridor
from simulator.physics import optics
from simulator.physics.sensors import MODELS
from tests.hal.runs.helpers import assert_finds_the_cheese, ell
from tests.helpers import ROOT, with_sensors

PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")


@pytest.fixture
def robot(mocker):
    """A robot whose three sensors are of the page's kind."""
    module = ModuleType("logarithmic")
    vars(module).update(Triangulating=optics.Triangulating)
    for code in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(code, vars(module))
    mocker.patch.dict(sys.modules, logarithmic=module)
    mocker.patch.dict(KINDS, logarithmic="logarithmic:Logarithmic")
    mocker.patch.dict(MODELS, logarithmic=module.LogarithmicSpot)
    config = load_robot("arduino-bridge")
    curve = {"response": "logarithmic", "scale": 1200, "offset": 0}
    return with_sensors(
        config, **{name: replace(each, **curve) for name, each in config.sensors.named().items()}
    )


def test_its_noise_follows_from_its_curve(robot):
    with Simulation(ell(), robot) as sim:
        front = sim.robot.step.estimator.foremost
    assert front.resolution(100) == pytest.approx(100 / 250, rel=0.001)


def test_a_robot_finds_the_cheese_with_it(robot):
    assert_finds_the_cheese(Simulation(ell(cheese=(1, 2)), robot))


@pytest.mark.soak
def test_calibrate_measures_it(robot):
    believed = replace(robot, sensors=replace(robot.sensors, front=replace(robot.sensors.front, scale=1400)))
    with Simulation(corridor(3), believed, actual=robot) as sim:
        measured = calibrate(sim.rig.board, believed, sim.rig.clock)
    raw = robot.sensors.front.model.curve.inverse(100 / 1200)
    assert measured.sensors.front.distance(raw) == pytest.approx(100, abs=6)


def test_a_simulated_thin_beam_that_meets_nothing_reads_far_whichever_way_its_law_runs():
    class Rising(optics.Triangulating):
        def nominal(self, distance):
            return distance**0.5

    spot = Rising(load_robot().sensors.front, IDEAL, RandomStream(0, "spot"))
    assert spot.read([None] * 4, noise=0) > spot.nominal(spot.sight)


def test_a_dead_band_takes_nothing_from_a_sensor_whose_raw_value_rises_with_distance():
    config = load_robot("pi-zero")
    config = replace(
        config, sensors=replace(config.sensors, front=replace(config.sensors.front, dead_band=10))
    )
    with Simulation(ell(), config) as sim:
        assert sim.robot.step.estimator.foremost.farthest > 100
