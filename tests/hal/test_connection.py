"""Ending a real program from outside. It drives a virtual board in another process."""

import signal
import socket
import subprocess
import sys

import pytest

from hal import RobotFault, connect, load_robot
from hal.connection import open_rig, stop_robot, with_port
from hal.drivers.host import Host
from hal.system import HANG_UP
from micromouse.bench.link import emulation
from tests.hal.runs.helpers import soak

ROBOT = "ukmarsbot"  # its volts never expire, so only our own stop can end them

# It spins on the spot without reading, and the watchdog is patient, so that a busy machine changes nothing.
SPINNER = """
import signal, sys, time
from hal import load_robot
from hal.safety import watchdog
from hal.connection import open_rig, with_port

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # even if the tests run under nohup
watchdog.PATIENCE = 1.5
try:
    with open_rig(with_port(load_robot(sys.argv[1]), sys.argv[2])) as rig:
        for _ in range(6000):
            rig.board.set_volts(-1, 1)
            time.sleep(0.05)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.fixture(scope="module")
def board():
    """A virtual board on a UART, which a program does not reset by opening the port."""
    with emulation("practice", ROBOT, "--uart") as board:
        yield board


@pytest.fixture
def program(board):
    """A program that has the board's motors on."""
    command = [sys.executable, "-c", SPINNER, ROBOT, board.port]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as program:
        try:
            board.wait_for("motors on")
            yield program
        finally:
            program.kill()


def send(number, program, board):
    """Send the program a signal, and wait for the motors to stop. Returns its last words."""
    program.send_signal(number)
    board.wait_for("motors off")
    return program.communicate(timeout=60)[1]


@pytest.mark.parametrize("name", [soak("SIGINT"), "SIGTERM", soak("SIGHUP")])
@pytest.mark.linux
def test_a_program_that_is_asked_to_end_cuts_the_motors_itself(board, program, name):
    assert send(signal.Signals[name], program, board) == ""
    assert program.returncode == 130


@pytest.mark.parametrize(("name", "message"), [soak("SIGSTOP", "loop hung"), ("SIGKILL", "was killed")])
@pytest.mark.linux
def test_the_watchdog_cuts_the_motors_of_a_program_that_cannot(board, program, name, message):
    assert message in send(signal.Signals[name], program, board)
    assert program.returncode == -signal.SIGKILL


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, HANG_UP])
def test_a_signal_to_end_raises_keyboard_interrupt_while_a_robot_is_open(mocker, tmp_path, number):
    for part in "Watchdog", "Rig":
        mocker.patch(f"hal.connection.{part}")
    before = signal.signal(number, signal.SIG_DFL)
    try:
        with open_rig(with_port(load_robot(ROBOT), str(tmp_path / "port"))):
            assert signal.getsignal(number) is signal.default_int_handler
    finally:
        signal.signal(number, before)


@pytest.mark.linux
def test_a_second_program_is_refused_and_robot_stop_ends_the_first(board, program):
    with (
        pytest.raises(RobotFault, match=f"process {program.pid}.*using this robot"),
        connect(ROBOT, board.port),
    ):
        pass
    assert stop_robot(with_port(load_robot(ROBOT), board.port)) == program.pid
    board.wait_for("motors off")
    assert program.wait(timeout=60) in (130, -signal.SIGKILL)


def test_a_board_that_is_not_on_the_network_gets_no_advice_about_usb():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # but it does not listen
        with pytest.raises(RobotFault, match="on this computer's network"):
            Host().open_port(f"socket://127.0.0.1:{closed.getsockname()[1]}", 115200)


def test_a_missing_port_is_a_fault_that_leaves_the_signals_as_they_were(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    with (
        pytest.raises(RobotFault, match="Cannot open the port"),
        connect(ROBOT, str(tmp_path / "x")),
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


@pytest.mark.linux
def test_planning_loads_no_compiled_library_once_a_robot_is_open(board):
    """No thread runs while one loads, so it would hold up the control loop."""
    command = [sys.executable, "-c", LATE_PLANNER, board.port]
    assert subprocess.check_output(command, text=True, timeout=60) == "[]\n"
