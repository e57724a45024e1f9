"""Tools for trying one safeguard at a time on a simulated robot."""

import math
from contextlib import suppress
from dataclasses import replace

from hal.estimation.filter.wheel_errors import X, Y
from hal.relocalise.recovery import Recovery
from hal.safety.monitor import Reason
from simulator import STANDARD, Simulation
from tests.helpers import exact_start, hall, skip_localisation


class Stopped(Exception):
    """The robot has come to rest, and would now localise itself."""


def well_placed(maze):
    """A simulation under the standard conditions, whose robot knows that it is in its cell's centre."""
    conditions = replace(STANDARD, tail_starts=0, placement_spread=0, heading_spread=0)
    sim = Simulation(maze, conditions=conditions)
    skip_localisation(sim.robot)
    return sim


def at_speed(mocker):
    """A robot that has just entered the second cell of a corridor. Its first recovery raises `Stopped`."""
    sim = exact_start(hall(1, 6))
    assert sim.robot.move("up")
    mocker.patch.object(Recovery, "run", side_effect=Stopped)
    return sim


def alarm_of(sim, *moves):
    """What makes the robot brake to rest during these moves, or None if it makes them."""
    with suppress(Stopped):
        assert all(sim.robot.move(side) for side in moves or ["up"])
        return None
    assert abs(sim.world.chassis.speed) < 10
    assert sim.contacts == 0
    return sim.robot.step.monitor.alarm


def give_up(sim, reason=Reason.MISPLACED):
    """Have the robot give up its path."""
    sim.robot.step.monitor.raise_alarm("A test.", reason)


def move_knowingly(sim, right=0, up=0):
    """Move the robot by so many mm, and its belief with it."""
    chassis, pose_filter = sim.world.chassis, sim.robot.step.estimator.pose_filter
    chassis.x += right
    chassis.y += up
    pose_filter.x[X] += right
    pose_filter.x[Y] += up


def believe(mocker, kind, name, value):
    """Fix what a property of this class gives."""
    mocker.patch.object(kind, name, new_callable=mocker.PropertyMock, return_value=value)


def walls_of(sim):
    """The robot's votes on walls."""
    return sim.robot.step.estimator.belief.walls


def forget(sim, site):
    """Leave one side unjudged: turn its verdict round at the end of time, and retract that."""
    walls = walls_of(sim)
    opposite = not walls.verdicts.get(site)
    while walls.verdicts.get(site) != opposite:
        walls.cast(site, opposite, now=math.inf)
    walls.retract(since=math.inf)


def hurry(mocker, sim, seconds):
    """End each of the robot's waits after so many seconds. Returns a spy on what was asked for."""
    loop = sim.robot.supervisor.loop
    wait = loop.wait
    return mocker.patch.object(
        loop, "wait", side_effect=lambda done, timeout: wait(done, min(timeout, seconds))
    )
