"""The wheel on a Windows Python, as `windows.sh` has installed it. The boards are emulated on Linux."""

import json
import os
import shutil
import socket
import subprocess
import termios
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
import serial

from hal import RobotFault
from hal.system import readable
from micromouse.bench.link import emulation
from tests.helpers import ROOT
from tests.micromouse.setup.test_flash import PretendPico

WINE, SCRIPTS = os.environ["WINE"], Path(os.environ["WINDOWS_SCRIPTS"])
PYTHON, MICROMOUSE, PYTEST = (SCRIPTS / f"{name}.exe" for name in ("python", "micromouse", "pytest"))
PATIENCE = 1800  # seconds, for any one command on a busy machine

# It spins on the spot until a file tells it how to end. The watchdog is patient with a busy machine.
SPINNER = """
import os, signal, sys, time
from pathlib import Path
from hal import load_robot
from hal.connection import open_rig, with_port
from hal.safety import watchdog

watchdog.PATIENCE = 3
try:
    with open_rig(with_port(load_robot("ukmarsbot"), sys.argv[1])) as rig:
        while not Path("ending").exists():
            rig.board.set_volts(-1, 1)
            time.sleep(0.05)
        exec(Path("ending").read_text())
except KeyboardInterrupt:
    sys.exit(130)
"""
# A job that kills its processes as it ends, and lets none leave.
IN_A_JOB = """
import os, subprocess, sys
from hal.system import ProcessGroup

job = ProcessGroup(os.getpid())
from micromouse.cli.main import main
main(["find", "--real", "--robot", sys.argv[1], "--port", "COM99", "--no-log"])
"""

# It reads a line from its console, discards the next, and waits in vain for a third.
ASKER = """
import msvcrt, time
from pathlib import Path
from hal.system import discard_typing, read_typed_line

first = read_typed_line(600)
while not msvcrt.kbhit():
    time.sleep(0.1)
time.sleep(1)
discard_typing()
try:
    read_typed_line(1)
except TimeoutError:
    Path("answer").write_text(first, "utf-8")
"""


@pytest.fixture(autouse=True)
def away_from_the_clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(*command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([WINE, *command], **pipes, encoding="utf-8", errors="replace")


def run(*command, status=0):
    """Run a Windows program, and return what it prints."""
    with start(*command) as program:
        try:
            said, _ = program.communicate("", timeout=PATIENCE)
        finally:
            program.kill()
    assert program.returncode == status, said
    return said


@contextmanager
def com_port(device):
    link = Path(os.environ["WINEPREFIX"], "port")
    link.symlink_to(device)
    try:
        yield "COM55"
    finally:
        link.unlink()


@contextmanager
def network_port(device):
    """Pass bytes between a serial device and whoever connects, as a board's Wi-Fi would."""

    def relay(server, port):
        with suppress(OSError):
            while True:
                with server.accept()[0] as client, suppress(ConnectionError):
                    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    while ready := readable([client.fileno(), port.fileno()], PATIENCE):
                        client.sendall(port.read(4096))
                        if client.fileno() in ready and not port.write(client.recv(4096)):
                            break

    with socket.create_server(("127.0.0.1", 0)) as server, serial.Serial(device, timeout=0) as port:
        threading.Thread(target=relay, args=(server, port), daemon=True).start()
        yield f"socket://127.0.0.1:{server.getsockname()[1]}"


def test_simulating_with_logs_and_pages():
    for _ in "first", "over the earlier files":
        run(MICROMOUSE, "find", "practice", "--robot", "pico", "--sim", "wire", "--log", "lauf-ü.jsonl")
        assert "ü" in run(MICROMOUSE, "replay", "lauf-ü.jsonl", "--html", "lauf-ü.html")
    assert Path("lauf-ü.html").read_bytes().startswith(b"<!doctype html>")
    assert json.loads(run(MICROMOUSE, "race", "practice", "--runs", "1", "--json"))["best_seconds"]


def test_solvers_and_grading():
    shutil.copytree(ROOT / "examples/solvers", "handed in")
    Path("mazes").mkdir()
    shutil.copy(ROOT / "simulator/mazes/shipped/open.txt", "mazes")
    solver = f"Z:{Path.cwd()}\\handed in\\flood_fill.py:find".replace("/", "\\")
    assert "Found the cheese" in run(MICROMOUSE, "find", "small", "--sim", "grid", "--solver", solver)
    graded = run(MICROMOUSE, "bench", "find", "mazes", "--solver", "handed in", "--sim", "grid", status=1)
    assert "Does it go in circles?" in graded


def test_mms_in_both_directions():
    said = run(MICROMOUSE, "mms", "judge", "contest", "--json", "--", f"Z:{MICROMOUSE}", "mms", "solve")
    assert json.loads(said.splitlines()[-1])["reached_goal"]


def test_our_suite_and_a_users_project(monkeypatch):
    assert "9 passed" in run(MICROMOUSE, "robot", "test", "--robot", "ukmarsbot", "--sim", "wire")
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/robot_project", "project"))
    assert "8 passed" in run(PYTEST, "--sim", "wire")


def test_the_quick_tests_as_the_readme_runs_them():
    shutil.copytree(ROOT, ".", ignore=shutil.ignore_patterns(".*", "__pycache__"), dirs_exist_ok=True)
    run(PYTEST, "-n", "auto", "-m", "not soak")


def test_a_console_is_read_and_not_waited_on_for_ever():
    keyboard, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (25, 80))
    console = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(["setsid", "--ctty", WINE, PYTHON, "-c", ASKER], **console) as program:
        try:
            while termios.tcgetattr(terminal)[3] & termios.ICANON and program.poll() is None:
                time.sleep(0.1)  # until Wine has taken the terminal over
            os.write(keyboard, "süd\ry\r".encode())
            assert program.wait(120) == 0
        finally:
            program.kill()
    assert Path("answer").read_text("utf-8") == "süd\n"


def test_flash():
    Path("board").mkdir()
    pico = PretendPico(Path("board").absolute())
    with closing(pico), com_port(pico.port) as port:
        assert "The firmware answers" in run(MICROMOUSE, "robot", "flash", "--robot", "pico", "--port", port)
    assert Path("board/main.py").read_bytes() == (ROOT / "firmware/main.py").read_bytes()


@contextmanager
def spinning(connecting=com_port):
    """Give a program that has a board's motors on. The board is on a UART, so no opening resets it."""
    with (
        emulation("practice", "ukmarsbot", "--uart") as board,
        connecting(board.port) as port,
        start(PYTHON, "-c", SPINNER, port) as program,
    ):
        try:
            board.wait_for("motors on")
            yield program, port
            board.wait_for("motors off")
        except RobotFault as silence:
            program.kill()
            pytest.fail(f"{silence} The program said: {program.stdout.read()}")
        finally:
            program.kill()


@pytest.mark.parametrize(
    ("ending", "last_words", "connecting"),
    [
        ("signal.raise_signal(signal.SIGINT)", "", com_port),
        ("signal.raise_signal(signal.SIGBREAK)", "", com_port),
        ("1 / 0", "ZeroDivisionError", com_port),
        (
            "os.kill(os.getpid(), signal.SIGTERM)",
            "killed while it drove",
            com_port,
        ),
        ("time.sleep(600)", "hung for 3 s", com_port),
        ("time.sleep(600)", "The motors have been cut", network_port),
    ],
)
def test_every_way_out_stops_the_motors(ending, last_words, connecting):
    with spinning(connecting) as (program, _):
        Path("draft").write_text(ending)
        Path("draft").rename("ending")
        said, _ = program.communicate(timeout=PATIENCE)
    assert last_words in said if last_words else (said, program.returncode) == ("", 130)


def test_a_second_program_is_refused_and_robot_stop_ends_the_first():
    with spinning() as (program, port):
        robot = "--robot", "ukmarsbot", "--port", port.lower()
        assert "is using this robot" in run(MICROMOUSE, "find", "--real", "--no-log", *robot, status=3)
        assert "Ended process" in run(MICROMOUSE, "robot", "stop", *robot)
        assert "could not be cut" not in program.communicate(timeout=PATIENCE)[0]


def test_only_a_board_that_needs_the_watchdog_is_refused_where_that_could_not_outlive_the_program():
    assert "outlives the program" in run(PYTHON, "-c", IN_A_JOB, "ukmarsbot", status=3)
    assert "Cannot open the port" in run(PYTHON, "-c", IN_A_JOB, "pico", status=3)
