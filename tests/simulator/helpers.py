"""Robots and worlds that several tests of the simulator use."""

import statistics
from dataclasses import replace
from functools import cache

from hal import load_robot
from simulator import IDEAL
from simulator.physics.world import World
from tests.helpers import hall

ROBOT, CAR = load_robot(), load_robot("pi-car")
GAIN, TAU, FRICTION, BATTERY = 559, 0.19, 0.34, 8  # of ROBOT
CELL, CORRIDOR = hall(1, 1), hall(1, 40)


def span(values):
    values = list(values)
    return min(values), max(values)


@cache
def worlds(name, conditions):
    """Many worlds with this robot, each from its own seed. Tests share them, and must not change them."""
    config, maze = load_robot(name), hall(1, 3, start=(0, 1))
    return [World(maze, config, seed, conditions) for seed in range(300 if name == "pi-zero" else 120)]


def driven(left, right, seconds, maze=CORRIDOR, conditions=IDEAL, seed=0):
    """A world whose motors have had these volts for so many seconds."""
    world = World(maze, ROBOT, seed, conditions)
    world.drive(left / BATTERY, right / BATTERY)
    world.advance_to(seconds)
    return world


def robot(name, **front):
    config = load_robot(name)
    return replace(config, sensors=replace(config.sensors, front=replace(config.sensors.front, **front)))


def facing(distance, name="pi-zero", maze=CELL, front=None, **conditions):
    """A world whose front sensor is this far from a square wall."""
    world = World(maze, robot(name, **front or {}), 0, replace(IDEAL, **conditions))
    world.chassis.y = 180 * maze.height - 96 - 40 - distance
    world.chassis.advance = lambda dt: None  # held still, even inside a wall
    world.chassis.trail.at = lambda time: (world.chassis.x, world.chassis.y, world.chassis.heading)
    return world


def samples(world, name="front", count=200):
    sensor, values = world.sensors[name], []
    for _ in range(count):
        sensor.sample()
        values.append(sensor.raw)
    return values


def mean(world, name="front"):
    return statistics.fmean(samples(world, name))
