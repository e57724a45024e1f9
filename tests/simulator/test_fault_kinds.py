from dataclasses import replace

from hal import load_robot
from hal.config.sensors import WallSensors
from simulator.faults import faults_of, strike
from simulator.physics.world import World
from tests.helpers import hall


def test_a_robot_gets_the_faults_of_its_own_parts():
    car = load_robot("pi-car")
    car = replace(car, sensors=WallSensors(nose=car.sensors.front, port=car.sensors.left))
    faults = faults_of(car)
    assert {"reversed encoder", "low battery"}.isdisjoint(faults)
    assert (faults["blind sensor"].cause, faults["bent sensor"].cause) == ("nose sensor", "port sensor")
    assert "frozen gyro" not in faults_of(load_robot())

    world = World(hall(3, 3), car)
    for fault in faults.values():
        strike(world, fault, after=0)
    assert world.gyro.scale < 0
    assert len({world.level("gyro") for _ in range(5)}) == 1
