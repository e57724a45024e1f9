"""These tests run in the simulator, or on the floor with `pytest --robot my.toml`."""

import pytest
from patrol import patrol

from hal import RobotFault

ROUND = ["up", "right", "down"]


def test_a_clear_round(robot, operator):
    assert patrol(robot, ROUND)
    assert operator.cell() == (0, 0)


@pytest.mark.maze("blocked.txt")
def test_it_comes_home_from_a_wall(robot, operator):
    assert not patrol(robot, ROUND)
    assert operator.cell() == (0, 0)
    assert not operator.saw_contact()


# A real robot skips the rest.


@pytest.mark.simulation(seeds=range(3))
def test_it_is_not_just_lucky(robot, operator):
    assert patrol(robot, ROUND)
    assert not operator.saw_contact()


@pytest.mark.simulation(wire=True)
@pytest.mark.parametrize(
    ("fault", "cause"),
    [("dead sensor", "front sensor"), ("blocked wheel", "left wheel"), ("pulled cable", "cable")],
)
def test_a_fault_is_named(robot, simulation, fault, cause):
    simulation.inject(fault, after=1)
    with pytest.raises(RobotFault) as raised:
        patrol(robot, ROUND)
    assert cause in raised.value.causes
