"""Where the hardware-in-the-loop tests run: a real robot and its operator, or a virtual board."""

from contextlib import ExitStack

import pytest

from hal import load_robot
from hal.connection import open_rig, with_port
from hal.setup.doctor import check_wheels
from micromouse.operator import ConsoleOperator, confirm
from simulator import Simulation, load_maze
from simulator.formats import drawing
from simulator.operator import VirtualOperator
from tests.helpers import ROBOTS

PRACTICE = load_maze("practice")


class VirtualBench:
    def __init__(self, name, stack):
        self._sim = stack.enter_context(Simulation(PRACTICE, load_robot(name), wire=True))
        self._operator = VirtualOperator(self._sim.world)

    def at_start(self):
        return self._sim.rig

    def wheel_findings(self):
        return list(check_wheels(self._sim.rig, self._operator))

    def is_cleanly_in(self, cell):
        return (self._sim.cell, self._sim.contacts) == (cell, 0)


class RealBench:
    def __init__(self, config, stack, capture):
        self._config, self._stack, self._capture = config, stack, capture

    def at_start(self):
        drawn = drawing.write(PRACTICE)
        if not self._ask(
            f"\n{drawn}Put the robot in the centre of S, facing up, and the card on G. May it move?"
        ):
            pytest.fail("The operator did not start this test.", pytrace=False)
        return self._stack.enter_context(open_rig(self._config))

    def wheel_findings(self):
        with self._terminal():
            return list(check_wheels(self._stack.enter_context(open_rig(self._config)), ConsoleOperator()))

    def is_cleanly_in(self, cell):
        return self._ask(f"\nIs the robot in cell {cell}, with S as (0, 0), and has it touched nothing?")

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
        real = metafunc.config.getoption("--robot")
        metafunc.parametrize("bench", [real] if real else ROBOTS, indirect=True)


@pytest.fixture
def bench(request):
    options = request.config
    with ExitStack() as stack:
        if options.getoption("--robot"):
            config = with_port(load_robot(request.param), options.getoption("--port"))
            yield RealBench(config, stack, options.pluginmanager.getplugin("capturemanager"))
        else:
            yield VirtualBench(request.param, stack)
