"""Robots in a corridor, for the tests of `calibrate`."""

from dataclasses import replace

import pytest

from controller import find
from hal import calibrate
from hal.calibration.recording import Recording
from hal.config.load import as_config
from simulator import Simulation
from simulator.conditions import IDEAL, ROUGH, STANDARD
from simulator.mazes.generate import corridor
from simulator.physics.board import PhysicsBoard
from simulator.physics.world import World

QUICK = "arduino-bridge"  # the robot that is cheapest to simulate and to fit


def known_fault(what):
    """Mark a promise that the calibration does not keep yet. Once it does, the mark fails."""
    return pytest.mark.xfail(reason=what, raises=AssertionError, strict=True)


class Bench:
    """A robot in a corridor, with only the members of `Board`. `spoil` may change each reading."""

    def __init__(self, name=QUICK, maze=None, seed=0, conditions=STANDARD, spoil=lambda readings: readings):
        self.config = as_config(name)
        self.world = World(maze or corridor(3), self.config, seed, conditions)
        self._board, self._spoil = PhysicsBoard(self.world, self.config), spoil
        self.limits, self.set_volts, self.stop = self._board.limits, self._board.set_volts, self._board.stop
        self.said = []
        self.assistant = None

    def read(self):
        return self._spoil(self._board.read())

    def close(self):
        raise AssertionError("the board is the caller's to close")

    def calibrate(self, cells=3):
        try:
            return calibrate(
                self, self.config, self.world, cells=cells, say=self.said.append, assistant=self.assistant
            )
        finally:
            self.world.advance_to(self.world.time + 1)
            assert not self.world.powered
            assert self.world.chassis.contacts == 0


def calibrated(config, actual=None, seed=0, conditions=ROUGH, cells=2):
    """Calibrate without a contact. Return the new description and the truth."""
    with Simulation(corridor(cells), config, seed=seed, conditions=conditions, actual=actual) as simulation:
        try:
            return calibrate(
                simulation.rig.board, config, simulation.rig.clock, cells=cells
            ), simulation.world
        finally:
            simulation.world.advance_to(simulation.world.time + 1)
            assert not simulation.world.powered
            assert simulation.contacts == 0


def with_range(readings, index, raw):
    return readings._replace(ranges=(*readings.ranges[:index], raw, *readings.ranges[index + 1 :]))


def with_left(config, **changes):
    return replace(config, sensors=replace(config.sensors, left=replace(config.sensors.left, **changes)))


def with_motors(config, **changes):
    return replace(config, motors=replace(config.motors, **changes))


def without_discs(config):
    board = config.board
    bare = replace(board, left=replace(board.left, disc=None), right=replace(board.right, disc=None))
    return replace(config, board=bare, wheels=replace(config.wheels, counts_per_turn=None))


def searched(config, actual=None):
    """Record a short search under ideal conditions."""
    records = []
    with Simulation("small", config, conditions=IDEAL, actual=actual) as simulation:
        simulation.rig.journal = records.append
        assert find(simulation.robot)
    return Recording(config, records)
