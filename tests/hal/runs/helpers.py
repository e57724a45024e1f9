"""Mazes, robots and checks for tests that drive a simulated robot."""

from dataclasses import replace

import pytest

from controller import find
from hal import RobotFault, load_robot
from tests.helpers import carve


def soak(*values):
    """Make a case of a parametrized test that only `make soak` runs."""
    return pytest.param(*values, marks=pytest.mark.soak)


def soak_except(quick, cases):
    """Leave all cases of a parametrized test to `make soak`, apart from the `quick` ones."""
    cases = list(cases)
    assert all(case in cases for case in quick)
    return [case if case in quick else soak(*case) if type(case) is tuple else soak(case) for case in cases]


def among_boxes():
    """Get the default robot, for a maze whose walls are 100 mm thick."""
    robot = load_robot()
    return replace(robot, maze=replace(robot.maze, cell=268, wall=100))


def ell(cheese=None):
    """Make a maze that goes up two cells, and then right two."""
    return carve(3, 3, lambda cell, side: cell[0] == 0 if side == "up" else cell[1] == 2, cheese=cheese)


def with_gaps(maze, *gaps):
    """Take these sides, each a cell and a direction, out of the outer wall."""
    return replace(maze, gaps=frozenset(gaps))


def paint(sim, site, brightness):
    """Make one wall return this multiple of the usual light."""
    object.__setattr__(sim.world.arena.block(site), "brightness", brightness)


def drive(sim, *sides):
    """Make moves that must all succeed."""
    for side in sides:
        assert sim.robot.move(side)


def assert_finds_the_cheese(sim):
    """Search, and check that the robot ends on the cheese without touching a wall."""
    with sim:
        assert find(sim.robot)
    assert sim.cell in sim.maze.goals
    assert sim.contacts == 0


def fault_of(sim):
    """Search, and return the fault that must end the search. The caller checks which fault it is."""
    with pytest.raises(RobotFault) as fault, sim:
        find(sim.robot)
    return fault.value


def jam_the_first_turn(sim):
    """Hold the body from its first turn on. Returns what tells the radians that the wheels have slid."""
    chassis, jams = sim.world.chassis, []

    def wheels_angle():
        return (chassis.right.travel - chassis.left.travel) / chassis.track

    def slid():
        return abs(wheels_angle() - jams[0][1])

    def hold():
        if not jams and abs(chassis.turn_rate) > 2:
            jams.append(((chassis.x, chassis.y, chassis.heading), wheels_angle()))
        if jams:
            chassis.x, chassis.y, chassis.heading = jams[0][0]
            chassis.turn_rate = chassis.left.floor_speed = chassis.right.floor_speed = 0.0

    sim.world.probe = hold
    return slid
