"""An error that the simulator shared with the robot would cancel here, and appear on the floor."""

import copy
from dataclasses import replace

import pytest

from hal import load_robot
from hal.config.sensors import WallSensor
from hal.model.body import Body, MazeSection
from simulator import ROUGH
from simulator.physics.world import World
from tests.helpers import ROBOTS, hall


class Numbers:
    """A section of a robot file that has its numbers and its kind, and no other method or property."""

    def __init__(self, section):
        vars(self).update(vars(section), kind=getattr(section, "kind", None))


def stripped(section):
    for name, part in vars(section).items():
        if isinstance(part, WallSensor | Body | MazeSection):
            vars(section)[name] = Numbers(part)
    return section


@pytest.mark.parametrize("name", ROBOTS)
def test_the_simulator_calls_no_sensor_curve_or_geometry_of_the_robot(name):
    config = stripped(copy.deepcopy(load_robot(name)))
    for name, sensor in config.sensors.named().items():
        config.sensors.named()[name] = Numbers(sensor)
    assert not hasattr(config.sensors.front, "distance")
    assert not hasattr(config.body, "radius")
    world = World(hall(1, 2), config, 0, replace(ROUGH, wild_readings=0.2))
    world.drive(0.5, 0.5)
    readings = set()
    while world.time < 2:
        world.advance_to(world.time + 0.02)
        readings.update(sensor.raw for sensor in world.sensors.values())
    assert world.chassis.contacts
    assert len(readings) > 20
