"""A proximity switch votes on walls, and the known walls check it."""

import math
from dataclasses import replace

import pytest

from controller import find
from hal import RobotFault, load_robot
from simulator import IDEAL, Simulation
from tests.hal.estimation.helpers import estimator_of
from tests.hal.navigation.helpers import walls_of
from tests.helpers import digital_module, hall, skip_localisation, with_sensors

ZERO = load_robot()
WITH_A_SWITCH = with_sensors(ZERO, ir=digital_module(), front=ZERO.sensors.front, left=ZERO.sensors.left)


@pytest.mark.parametrize(
    ("active_low", "raw", "distance"), [(True, 0, 0), (True, 1, math.inf), (False, 1, 0)]
)
def test_a_tripped_switch_reads_no_distance(active_low, raw, distance):
    assert replace(digital_module(), active_low=active_low).distance(raw) == distance


def test_a_switch_is_no_ranger():
    assert [ranger.name for ranger in estimator_of(WITH_A_SWITCH).rangers] == ["front", "left"]


def test_a_proximity_switch_judges_the_walls_that_no_ranger_faces():
    """Without it the robot would stop, and turn to look at them."""
    with Simulation(hall(2, 4), WITH_A_SWITCH, conditions=IDEAL) as sim:
        skip_localisation(sim.robot)
        sim.world.sensors["ir"].covered = 10  # so that it is seen to trip
        sim.robot.pause(0.05)
        sim.world.sensors["ir"].covered = None
        assert sim.robot.move("up")
        assert sim.robot.move("up")
        assert walls_of(sim).verdicts[1, 4] is False


def test_a_proximity_switch_that_has_never_changed_its_mind_has_no_vote():
    with Simulation(hall(2, 4), WITH_A_SWITCH, conditions=IDEAL) as sim:
        sim.world.sensors["ir"].covered = 10
        assert skip_localisation(sim.robot).move("up")
    assert not walls_of(sim).verdicts.get((1, 2))


def test_a_proximity_switch_that_contradicts_known_walls_is_a_fault():
    with Simulation(hall(1, 5), WITH_A_SWITCH, conditions=IDEAL) as sim:
        skip_localisation(sim.robot).expect({(1, row): True for row in range(0, 10, 2)})
        sim.world.sensors["ir"].covered = 500
        with pytest.raises(RobotFault, match="ir module keeps contradicting"):
            find(sim.robot)
