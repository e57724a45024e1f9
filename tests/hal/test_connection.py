"""Ending a real program from outside. It drives a virtual board in another process."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from hal import RobotFault, connect, load_robot
from hal.connection import stop_robot, with_port
from micromouse.bench.link import emulation

# It spins on the spot without feedback, and the watchdog is patient, so that a busy machine changes nothing.
SPINNER = """
import sys
from hal import load_robot
from hal.safety import watchdog
from hal.drivers.boards import _serial
from hal.connection import open_rig, with_port

_serial._MISSES_DRIVING = 1000
watchdog.PATIENCE = 1.5
try:
    with open_rig(with_port(load_robot(sys.argv[1]), sys.argv[2])) as rig:
        for _ in rig.steps(300):
            rig.board.set_volts(-1, 1)
except KeyboardInterrupt:
    sys.exit(130)
"""


@contextmanager
def spinning(name="ukmarsbot"):
    """ukmarsey's volts never expire, so only our own stop can end them."""
    with emulation("practice", name, "--uart") as board:
        command = [sys.executable, "-c", SPINNER, name, board.port]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as program:
            try:
                board.wait_for("motors on")
                yield board, program
            finally:
                program.kill()


@pytest.mark.parametrize(
    ("number", "status", "message"),
    [
        (signal.SIGINT, 130, ""),
        (signal.SIGTERM, 130, ""),
        (signal.SIGHUP, 130, ""),
        (signal.SIGSTOP, -signal.SIGKILL, "control loop hung"),
        (signal.SIGKILL, -signal.SIGKILL, "was killed"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_signals_cut_the_motors(number, status, message):
    with spinning() as (board, program):
        program.send_signal(number)
        board.wait_for("motors off")
        said = program.communicate(timeout=60)[1]
    assert program.returncode == status
    assert message in said if message else not said


def test_a_second_program_is_refused_and_robot_stop_ends_the_first():
    with spinning() as (board, program):
        with (
            pytest.raises(RobotFault, match=f"process {program.pid}.*using this robot"),
            connect(load_robot("ukmarsbot"), board.port),
        ):
            pass
        assert stop_robot(with_port(load_robot("ukmarsbot"), board.port)) == program.pid
        board.wait_for("motors off")
        assert program.wait(timeout=60) in (130, -signal.SIGKILL)


def test_a_missing_port_is_a_fault_that_leaves_the_signals_as_they_were(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    with (
        pytest.raises(RobotFault, match="Cannot open the port"),
        connect(load_robot("ukmarsbot"), str(tmp_path / "x")),
    ):
        pass
    assert signal.getsignal(signal.SIGTERM) == before


LATE_PLANNER = """
import sys
from hal import Direction, load_robot
from hal.connection import open_rig, with_port

def libraries():
    files = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return {file for file in files if file.endswith(".so")}

config = load_robot("ukmarsbot")
with open_rig(with_port(config, sys.argv[1])):
    before = libraries()
    from controller import WallMap, explore, plan
    walls = WallMap(1, 2, goals=(0, 1))
    walls.record((0, 0), Direction.UP, False)
    assert plan(walls, config.agility)
    print(sorted(libraries() - before))
"""


def test_planning_loads_no_compiled_library_once_a_robot_is_open():
    """No thread runs while one loads, so it would hold up the control loop."""
    with emulation("practice", "ukmarsbot", "--uart") as board:
        command = [sys.executable, "-c", LATE_PLANNER, board.port]
        assert subprocess.check_output(command, text=True, timeout=60) == "[]\n"
