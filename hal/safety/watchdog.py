"""A second process, which cuts the motors if the first hangs or is killed.

It hears a beat for each motor command, and a rest when the motors have been cut.
"""

import os
import pickle
import select
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from typing import BinaryIO

from hal.errors import RobotFault
from hal.hardware.driver import BoardWiring
from hal.hardware.host import Host

PATIENCE = 0.3
_BEAT, _REST = b"b", b"r"
_START_SECONDS = 30.0
_RETRY_SECONDS = 2.0


class Watchdog:
    def __init__(self, wiring: BoardWiring) -> None:
        # In a session of its own, it does not get the terminal's Ctrl-C, Ctrl-Z or hang-up.
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from hal.safety.watchdog import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert process.stdin
        assert process.stdout
        self._pipe = process.stdin
        with process.stdout, suppress(BrokenPipeError):
            pickle.dump((os.getpid(), PATIENCE, wiring), self._pipe)
            if select.select([process.stdout], [], [], _START_SECONDS)[0] and process.stdout.read(1):
                os.set_blocking(self._pipe.fileno(), False)
                return
        self.close()
        raise RobotFault("The watchdog did not start, so the robot will not move. Reinstall micromouse.")

    def beat(self) -> None:
        try:
            self._pipe.write(_BEAT)
        except BrokenPipeError:
            raise RobotFault("The watchdog has ended, so the robot stops. Check what killed it.") from None

    def rest(self) -> None:
        with suppress(BrokenPipeError, ValueError):
            self._pipe.write(_REST)

    def close(self) -> None:
        self._pipe.close()
        try:
            self._process.wait(timeout=_RETRY_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()


def cut_motors(wiring: BoardWiring) -> None:
    """A program that has just been killed may hold the pins or the port for a moment yet."""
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


def _watch(pipe: BinaryIO, guarded: int, patience: float) -> str | None:
    """Returns what went wrong, or None after an orderly end."""
    armed = False
    while select.select([pipe], [], [], patience if armed else None)[
        0
    ]:  # at rest, as long as the program lives
        if not (signs := os.read(pipe.fileno(), 4096)):
            return "The program was killed while it drove the robot." if armed else None
        armed = signs.endswith(_BEAT)
    if os.getppid() == guarded:
        os.kill(guarded, signal.SIGKILL)
    return (
        f"The control loop hung for {patience} s, so the program was ended. Check the Pi's load and supply."
    )


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # it ends when the program that it guards does
    guarded, patience, wiring = pickle.load(sys.stdin.buffer)
    wiring.prepare_to_cut()
    os.write(sys.stdout.fileno(), _REST)
    if cause := _watch(sys.stdin.buffer, guarded, patience):
        try:
            cut_motors(wiring)
        except RobotFault as fault:
            sys.exit(f"Watchdog: {cause} {fault}")
        sys.exit(f"Watchdog: {cause} The motors have been cut.")
