"""Which wall sensor is which, and whether one sees the floor."""

from dataclasses import replace

import pytest

from hal import load_robot
from hal.doctor.wall_sensor_check import check_floor, check_sensors
from simulator import Simulation
from simulator.faults import faults_of
from tests.hal.doctor.helpers import problems, with_a_module
from tests.helpers import ROBOTS, hall


@pytest.mark.parametrize("name", ROBOTS)
def test_swapped_sensors_are_named(name):
    actual = load_robot(name)
    left, right = actual.sensors.left, actual.sensors.right
    sensors = replace(
        actual.sensors, left=replace(left, input=right.input), right=replace(right, input=left.input)
    )
    sim = Simulation(hall(3, 3, start=(1, 1)), replace(actual, sensors=sensors), wire=True, actual=actual)
    first, _ = problems(check_sensors, sim)
    assert first.cure == "Give [sensors.left] the `input` that [sensors.right] has now."


@pytest.mark.parametrize(
    ("active_low", "cures"), [(True, []), (False, ["Set active_low = true in [sensors.ir]."])]
)
def test_a_proximity_switch_that_is_inverted_is_named_and_no_other_sensor(active_low, cures):
    sim = Simulation(hall(3, 3), with_a_module(active_low=active_low), actual=with_a_module())
    assert [finding.cure for finding in problems(check_sensors, sim)] == cures


@pytest.mark.parametrize("conditions", ["standard", "rough"])
@pytest.mark.parametrize("name", ["pi-zero", "ukmarsbot", "arduino-bridge", "pico"])
def test_a_tilted_sensor_is_named_and_no_sound_one(name, conditions):
    for seed in range(3):
        sim = Simulation(hall(3, 3), name, seed=seed, conditions=conditions)
        assert problems(check_floor, sim) == []
        if conditions == "standard":
            faults_of(sim.config)["tilted sensor"].inject(sim.world)
            (finding,) = problems(check_floor, sim)
            assert finding.what.startswith("The front sensor sees the floor")
