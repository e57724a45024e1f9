"""The faults that stop a calibration whose readings do not fit the corridor."""

from random import Random

import pytest

from hal import RobotFault
from simulator.mazes.generate import corridor
from tests.hal.calibration.helpers import Bench, with_range
from tests.helpers import hall


@pytest.mark.parametrize(
    ("maze", "words"),
    [
        (corridor(2), "sees a wall at .* --cells"),
        (corridor(4), "front sensor's readings miss the walls .* far end.* 3 cells"),
        (hall(2, 3), "right sensor.* corridor is closed"),
    ],
    ids=["short", "long", "open"],
)
def test_the_wrong_corridor_is_a_fault(maze, words):
    with pytest.raises(RobotFault, match=words):
        Bench(maze=maze).calibrate()


@pytest.mark.parametrize(("index", "name", "raw"), [(0, "left", None), (1, "front", 0), (2, "right", 300)])
def test_a_dead_sensor_is_named(index, name, raw):
    with pytest.raises(RobotFault, match=f"The {name} sensor gives no readings, or always the same"):
        Bench(spoil=lambda readings: with_range(readings, index, raw)).calibrate()


def test_an_input_that_floats_is_named():
    def float_right(readings):
        return with_range(readings, 2, random.randint(270, 290))

    random = Random(0)
    with pytest.raises(RobotFault, match="The right sensor"):
        Bench(spoil=float_right).calibrate()
