"""The faults that can be injected into each robot."""

from dataclasses import replace

from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.config.sensors import WallSensors
from simulator import IDEAL
from simulator.faults import faults_of, strike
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
    assert world.chassis.right.size == approx(1.1)
    world.advance_to(0.11)
    assert world.chassis.left.jammed
    assert world.chassis.right.size == approx(1.1)
