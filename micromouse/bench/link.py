"""A real run in one process against `robot emulate` in another: the loop's timing, and how fast it stops."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hal import RobotFault

MICROMOUSE = (sys.executable, "-m", "micromouse")
SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGSTOP", "SIGKILL")
_PATIENCE = 120.0


class Emulation:
    def __init__(self, process: subprocess.Popen[str], robot: str) -> None:
        self._robot = robot
        self._lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=lambda: list(map(self._lines.put, process.stdout or ())), daemon=True).start()
        self.port = self._next().strip()

    def wait_for(self, event: str) -> tuple[float, str]:
        """When it happened, on the monotonic clock, and what the emulator said of the robot then."""
        while True:
            when, _, rest = self._next().partition(" ")
            if rest.startswith(event):
                return float(when), rest.partition(": ")[2].strip()

    @contextmanager
    def finding(self) -> Iterator[subprocess.Popen[str]]:
        command = [*MICROMOUSE, "find", "--real", "--robot", self._robot, "--port", self.port, "--json"]
        command += "--log", os.devnull  # a real run keeps a log, and that is work too
        with _running(command, stderr=subprocess.PIPE) as process:
            yield process

    def _next(self) -> str:
        try:
            return self._lines.get(timeout=_PATIENCE)
        except queue.Empty:
            raise RobotFault(f"The emulator said nothing for {_PATIENCE:.0f} s.") from None


@contextmanager
def emulation(maze: str, robot: str, *options: str) -> Iterator[Emulation]:
    with _running([*MICROMOUSE, "robot", "emulate", maze, "--robot", robot, *options]) as process:
        yield Emulation(process, robot)


@contextmanager
def _running(command: list[str], stderr: int | None = None) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _seconds_to_stop(number: signal.Signals, robot: str) -> float:
    """From a signal to a driving robot until its motors are off.

    The board is on a UART, the harder case: on USB the watchdog's opening of the port would reset it.
    """
    with emulation("contest", robot, "--uart") as board, board.finding() as run:
        board.wait_for("motors on")
        time.sleep(0.3)
        sent = time.monotonic()
        os.kill(run.pid, number)
        off, _ = board.wait_for("motors off")
        run.communicate(timeout=_PATIENCE)
    return off - sent


def measure(maze: str, robot: str, repeats: int) -> dict[str, object]:
    with emulation(maze, robot) as board, board.finding() as run:
        result = json.loads(run.communicate(timeout=3600)[0])
        _, truth = board.wait_for("closed")
    stops = {
        name: 1000 * max(_seconds_to_stop(signal.Signals[name], robot) for _ in range(repeats))
        for name in SIGNALS
    }
    return {**result, "truth": truth, "stop_ms": stops}
