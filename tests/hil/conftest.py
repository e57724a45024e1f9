"""Where the hardware-in-the-loop tests run: a real robot and its operator, or a virtual board."""

from contextlib import ExitStack

import pytest

from hal import load_robot
from hal.connection import open_rig, with_port
from hal.doctor.wheel_checks import check_wheels
from micromouse.setup.operator import ConsoleOperator, confirm
from simulator import Simulation, load_maze
from simulator.mazes.formats import drawing
from simulator.operator import VirtualOperator
from tests.helpers import SERIAL_ROBOTS

PRACTICE = load_maze("practice")
LONG_TESTS = {"test_one_cell", "test_turns", "test_a_refused_move", "test_cheese", "test_find"}
"""Of the shipped robots, `make test` runs these on the first alone, and `make soak` on the others."""


class VirtualBench:
    def __init__(self, config, stack, wire):
        self.config = config
        self._sim = stack.enter_context(Simulation(PRACTICE, config, wire=wire))
        self._operator = VirtualOperator(self._sim.world)

    def at_start(self):
        return self._sim.rig

    def wheel_findings(self):
        return list(check_wheels(self._sim.rig, self._operator))

    def is_cleanly_in(self, cell):
        return (self._sim.cell, self._sim.contacts) == (cell, 0)

    def has_stopped(self):
        chassis = self._sim.world.chassis
        return not (self._sim.world.powered or chassis.speed or chassis.turn_rate)


class RealBench:
    def __init__(self, config, stack, capture):
        self.config, self._stack, self._capture = config, stack, capture

    def at_start(self):
        drawn = drawing.write(PRACTICE)
        card = ", and the card on G" if self.config.target else ""
        if not self._ask(f"\n{drawn}Put the robot in the centre of S, facing up{card}. May it move?"):
            pytest.fail("The operator did not start this test.", pytrace=False)
        return self._stack.enter_context(open_rig(self.config))

    def wheel_findings(self):
        with self._terminal():
            return list(check_wheels(self._stack.enter_context(open_rig(self.config)), ConsoleOperator()))

    def is_cleanly_in(self, cell):
        return self._ask(f"\nIs the robot in cell {cell}, with S as (0, 0), and has it touched nothing?")

    def has_stopped(self):
        return self._ask("\nDid the robot drive off, and then stop at once?")

    def _ask(self, question):
        with self._terminal():
            return confirm(question)

    def _terminal(self):
        stack = ExitStack()
        self._capture.suspend_global_capture(in_=True)
        stack.callback(self._capture.resume_global_capture)
        return stack


def pytest_generate_tests(metafunc):
    if "bench" in metafunc.fixturenames:
        own = metafunc.config.getoption("--robot")
        if own:
            robots = [own]
        else:
            marks = pytest.mark.soak if metafunc.function.__name__ in LONG_TESTS else ()
            robots = ["pi-zero", *(pytest.param(name, marks=marks) for name in [*SERIAL_ROBOTS, "pico"])]
        metafunc.parametrize("bench", robots, indirect=True)


@pytest.fixture
def bench(request):
    option, config = request.config.getoption, load_robot(request.param)
    with ExitStack() as stack:
        if option("--robot") and not option("--sim"):
            capture = request.config.pluginmanager.getplugin("capturemanager")
            yield RealBench(with_port(config, option("--port")), stack, capture)
        else:
            yield VirtualBench(config, stack, wire=option("--sim") != "physics")
