"""What each kind of optical ranger should read."""

import math
from dataclasses import replace

import pytest
from pytest import approx  # noqa: PT013

from controller import find
from hal import load_robot
from hal.estimation.mapping.rays import Hit, RayCaster
from hal.estimation.ranging.ranger import Beam
from hal.model.segments import Pose
from simulator import STANDARD, Simulation, load_maze
from tests.hal.estimation.helpers import estimator_of
from tests.helpers import ROBOTS

TIME_OF_FLIGHT, REFLECTIVE, TRIANGULATING = (load_robot(name).sensors.left for name in ROBOTS)
AXIS = 64 * math.sqrt(2)  # mm from the left sensor of a centred robot to the wall


def model_for(spec):
    config = load_robot()
    return spec.model("left", spec, estimator_of(config).belief)


@pytest.mark.parametrize(
    ("spec", "reading"),
    [
        (TRIANGULATING, approx(AXIS)),
        (TIME_OF_FLIGHT, approx(0.98 * AXIS, rel=0.005)),
        (replace(TIME_OF_FLIGHT, falloff=40), approx(64 / math.cos(math.radians(38)), rel=0.01)),
        (REFLECTIVE, approx(AXIS * 2**0.25, rel=0.01)),
        (replace(REFLECTIVE, incidence_power=2), approx(128, rel=0.02)),
    ],
)
def test_each_kind_of_sensor_on_a_wall_at_45_degrees(spec, reading):
    model, beam = model_for(spec), Beam(-20, -40, math.radians(135), Pose(0, 0, 0))
    assert model.reading(model.cast(RayCaster(load_robot().maze, {}), beam)) == reading


@pytest.mark.parametrize("power", [1, 2])
def test_an_oblique_wall_sends_a_reflective_sensor_less_light_and_so_seems_farther(power):
    model = model_for(replace(REFLECTIVE, incidence_power=power, offset=0))
    square, at_60_degrees = (Hit(80, cosine, (0, 1), (1, 0), 50, True) for cosine in (1, 0.5))
    assert model.reading([square]) == approx(80)
    assert model.stretch(1) == approx(1)
    assert model.reading([at_60_degrees]) == approx(80 * 2 ** (power / 2))
    assert model.stretch(0.5) == approx(2 ** (power / 2))


def test_a_sensors_noise_comes_from_its_file():
    assert model_for(replace(TIME_OF_FLIGHT, noise=5)).noise(90) == approx(25 + 1 / 12)


@pytest.mark.parametrize(
    ("name", "physics"),
    [
        ("pi-zero", {"tof_ranging": ("ray",)}),
        ("pi-zero", {"tof_ranging": ("nearest",)}),
        ("ukmarsbot", {"incidence_power": (0, 0)}),
        ("ukmarsbot", {"incidence_power": (2, 2)}),
    ],
)
@pytest.mark.soak
def test_the_model_need_not_be_right(name, physics):
    maze = load_maze("small")
    with Simulation(maze, load_robot(name), conditions=replace(STANDARD, **physics)) as sim:
        assert find(sim.robot)
    assert sim.cell in maze.goals
    assert sim.contacts == 0
