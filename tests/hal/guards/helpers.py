"""Tools for testing one guard at a time."""

from contextlib import suppress

from hal.estimation.states import X, Y


class Localised(Exception):
    """The robot has come to rest, and would now look round."""


def trouble_of(sim, *moves):
    """What makes the robot brake to rest during these moves, or None if it makes them."""
    with suppress(Localised):
        assert all(sim.robot.move(side) for side in moves or ["up"])
        return None
    assert (abs(sim.world.chassis.speed) < 10, sim.contacts) == (True, 0)
    return sim.robot._pilot.trouble


def move_knowingly(sim, right=0, up=0):
    sim.world.chassis.x += right
    sim.world.chassis.y += up
    sim.robot._pilot.estimate.x[X] += right
    sim.robot._pilot.estimate.x[Y] += up
