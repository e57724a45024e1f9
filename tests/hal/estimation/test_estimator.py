"""The estimator uses any kind of ranger, and judges walls in time."""

from dataclasses import replace
from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from hal import Direction, Readings, load_robot
from hal.config.sensors import KINDS, Curve
from hal.estimation.ranging.optical import OpticalRanger
from hal.model.grid import cells_along
from hal.model.segments import Pose
from simulator import Simulation
from tests.hal.estimation.helpers import located
from tests.helpers import carve


class Cubic(OpticalRanger):
    """A made-up kind, whose raw value is the cube of the distance."""

    kind = "cubic"
    curve = Curve.power_law(1 / 3)


def before_a_wall(config):
    """An estimator whose front sensor has read a wall 10 mm nearer than the pose has it."""
    estimator, front = located(config, Pose(2, 8, 0.01)), config.sensors.front
    distance = config.maze.room - front.x - 10
    raw = front.model.curve.inverse((distance - front.offset) / front.scale)
    for step in range(1, 10):
        readings = Readings(0.06 * step, (0, 0), (None, raw, None))
        estimator.predict(readings, (0, 0), gap=None)
        estimator.correct(readings)
    return estimator


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("pi-zero", "time-of-flight"),
        ("ukmarsbot", "reflective"),
        ("arduino-bridge", "triangulating"),
        ("pi-car", "sonar"),
    ],
)
def test_each_kind_of_ranger_judges_a_wall_and_corrects_the_pose_by_it(name, kind):
    estimator = before_a_wall(load_robot(name))
    assert estimator.foremost.kind == kind
    assert estimator.belief.walls.verdicts == {(0, 1): True}
    assert estimator.pose_filter.pose.y == approx(10, abs=4)


def test_a_new_kind_of_ranger_is_one_class_and_one_entry(mocker):
    mocker.patch.dict(KINDS, cubic=f"{__name__}:Cubic")
    config = load_robot()
    front = replace(config.sensors.front, response="cubic")
    estimator = before_a_wall(replace(config, sensors=replace(config.sensors, front=front)))
    assert isinstance(estimator.foremost, Cubic)
    assert estimator.belief.walls.verdicts == {(0, 1): True}
    assert estimator.pose_filter.pose.y == approx(10, abs=4)


def test_walls_are_judged_in_time_to_take_every_corner_without_a_stop():
    moves = ["up", "right", "right", "up"] * 3
    way = list(pairwise(cells_along((0, 0), [Direction.UP, *map(Direction, moves)])))
    with Simulation(carve(7, 8, lambda cell, side: (cell, side.beyond(cell)) in way), seed=2) as sim:
        assert sim.robot.move("up")
        stops = sim.world.stops
        assert all(sim.robot.move(side) for side in moves[:-1])
        assert sim.world.stops == stops
