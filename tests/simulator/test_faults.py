"""The faults that can be injected into each robot."""

from dataclasses import replace

import pytest

from controller import find
from hal import RobotFault, load_robot
from hal.config.sensors import WallSensors
from simulator import IDEAL, Simulation
from simulator.faults import NothingToBreak, faults_of, strike
from simulator.physics.world import World
from tests.helpers import hall
from tests.simulator.helpers import ROBOT


def test_a_robot_gets_the_faults_of_its_own_parts():
    car = load_robot("pi-car")
    car = replace(car, sensors=WallSensors(nose=car.sensors.front, port=car.sensors.left))
    faults = faults_of(car)
    assert {"reversed encoder", "low battery"}.isdisjoint(faults)
    assert faults["blind sensor"].cause == "nose sensor"
    assert faults["bent sensor"].cause == "port sensor"
    assert "frozen gyro" not in faults_of(load_robot())

    world = World(hall(3, 3), car)
    for fault in faults.values():
        strike(world, fault, after=0)
    assert world.gyro.scale < 0
    assert len({world.level("gyro") for _ in range(5)}) == 1


def test_a_fault_strikes_when_it_is_due_unless_the_robot_was_built_with_it():
    world, faults = World(hall(1, 1), ROBOT, 0, IDEAL), faults_of(ROBOT)
    strike(world, faults["one large wheel"], after=0.1)
    strike(world, faults["blocked wheel"], after=0.1)
    world.advance_to(0.05)
    assert not world.chassis.left.jammed
    assert world.chassis.right.size == pytest.approx(1.1)
    world.advance_to(0.11)
    assert world.chassis.left.jammed
    assert world.chassis.right.size == pytest.approx(1.1)


@pytest.mark.parametrize("wire", [False, True], ids=["physics", "wire"])
@pytest.mark.parametrize(("robot", "sensor"), [("pi-zero", "left"), ("ukmarsbot", None)])
def test_a_dead_sensor_is_injected_and_named(robot, sensor, wire):
    with Simulation("practice", robot, wire=wire) as sim:
        sim.inject("dead sensor", sensor=sensor, after=0.5)
        with pytest.raises(RobotFault) as fault:
            find(sim.robot)
    assert fault.value.causes[0] == f"{sensor or 'front'} sensor"
    assert fault.value.time > 0.4


@pytest.mark.parametrize(
    ("robot", "fault", "more", "error", "message"),
    [
        ("pi-zero", "flat tyre", {}, ValueError, "the faults are bent sensor, "),
        ("pi-zero", "dead sensor", {"sensor": "rear"}, ValueError, "it has left, front, right"),
        ("pi-zero", "blocked wheel", {"sensor": "right"}, ValueError, "takes no sensor"),
        ("pi-zero", "lifted", {"after": -1}, ValueError, "from 0"),
        ("pi-zero", "frozen gyro", {}, NothingToBreak, "lacks the part"),
        ("ukmarsbot", "pulled cable", {}, NothingToBreak, "--sim wire"),
    ],
)
def test_a_fault_that_cannot_be_injected_says_why(robot, fault, more, error, message):
    with pytest.raises(ValueError, match=message) as raised:
        Simulation("practice", robot).inject(fault, **more)
    assert raised.type is error
