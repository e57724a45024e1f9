"""A second process, which cuts the motors if the first hangs or is killed.

It hears a beat for each motor command, and a rest when the motors have been cut.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil

from hal import system
from hal.drivers.clock import ask_for_priority
from hal.drivers.driver import BoardWiring
from hal.drivers.host import Host
from hal.errors import RobotFault

PATIENCE = 0.3
"""The seconds without a beat that count as a hang: three times the longest overrun that a robot rides out."""
_BEAT, _REST = b"b", b"r"
_START_SECONDS = 30.0  # for its imports; a guess at many times what a Pi Zero needs
_RETRY_SECONDS = 2.0  # for the kernel to free a dead program's pins or port


class Watchdog:
    """The guarded program's end of the pipe."""

    def __init__(self, wiring: BoardWiring) -> None:
        """Start the process, and wait until it is ready to cut this board's motors."""
        self._process = _start()
        assert self._process.stdin
        self._pipe = self._process.stdin
        if not self._brief(wiring):
            self.close()
            raise RobotFault("The watchdog did not start, so the robot will not move. Reinstall micromouse.")
        system.never_block(self._pipe.fileno())

    def beat(self) -> None:
        """Arm the watchdog, or put its time-out off. Raises a fault if it has ended."""
        try:
            system.write_some(self._pipe.fileno(), _BEAT)
        except BrokenPipeError:
            raise RobotFault("The watchdog has ended, so the robot stops. Check what killed it.") from None

    def rest(self) -> None:
        """Disarm the watchdog, since the motors have been cut."""
        with suppress(BrokenPipeError, ValueError):
            system.write_some(self._pipe.fileno(), _REST)

    def close(self) -> None:
        """End the process. If it is still armed, it cuts the motors first."""
        self._pipe.close()
        try:
            self._process.wait(timeout=_RETRY_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _brief(self, wiring: BoardWiring) -> bool:
        """Tell the process what to guard. Returns whether it answers that it is ready."""
        assert self._process.stdout
        with self._process.stdout as answer, suppress(OSError):
            pickle.dump((os.getpid(), PATIENCE, wiring), self._pipe)
            return bool(system.readable([answer.fileno()], _START_SECONDS) and answer.read(1))
        return False


def _start() -> subprocess.Popen[bytes]:
    """Start the watchdog's process, where the terminal's Ctrl-C, Ctrl-Z or closing does not reach it."""
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", "from hal.safety.watchdog import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            **system.DETACHED,
        )
    except PermissionError:  # on Windows, whatever has started this program may forbid it
        raise RobotFault(
            "This board needs a watchdog process that outlives the program, and none may be started here. "
            "Run the command from an ordinary terminal."
        ) from None


def cut_motors(wiring: BoardWiring) -> None:
    """Cut a board's motors. This tries for a while, since a killed program may hold the pins or the port."""
    deadline = time.monotonic() + _RETRY_SECONDS
    while True:
        try:
            with closing(Host()) as host:
                wiring.cut_motors(host)
            return
        except (RobotFault, OSError) as error:
            if time.monotonic() > deadline:
                raise RobotFault(f"The motors could not be cut: switch the robot off. {error}") from error
            time.sleep(0.01)


def _watch(pipe: int, guarded: psutil.Process, patience: float) -> str | None:
    """Listen to the program until it ends, and kill it if it hangs. Returns what went wrong, if anything."""
    armed = False
    while system.readable([pipe], patience if armed else None):  # at rest, for as long as the program lives
        signs = os.read(pipe, 4096)
        if not signs:
            return "The program was killed while it drove the robot." if armed else None
        armed = signs.endswith(_BEAT)
    with suppress(psutil.Error):  # it spares another process that has taken a dead program's number
        guarded.kill()
    return (
        f"The control loop hung for {patience} s, so the program was ended. "
        "Check the computer's load and supply."
    )


def main() -> None:
    """Be the watchdog process."""
    # It ends when the program that it guards does. systemd sends SIGTERM and SIGABRT to both.
    for number in (signal.SIGINT, signal.SIGTERM, system.HANG_UP, signal.SIGABRT):
        signal.signal(number, signal.SIG_IGN)
    process, patience, wiring = pickle.load(sys.stdin.buffer)
    guarded = psutil.Process(process)
    terminal = system.Terminal(guarded)
    wiring.prepare_to_cut()
    ask_for_priority()  # or the load that hung the program would delay the cut too
    os.write(sys.stdout.fileno(), _REST)
    if cause := _watch(sys.stdin.buffer.fileno(), guarded, patience):
        outcome = "The motors have been cut."
        try:
            cut_motors(wiring)
        except RobotFault as fault:
            outcome = str(fault)
        terminal.join()
        sys.exit(f"Watchdog: {cause} {outcome}")
