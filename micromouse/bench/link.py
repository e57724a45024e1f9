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
from contextlib import contextmanager, suppress
from typing import IO

from hal import RobotFault, system
from micromouse.bench.harness import Report

MICROMOUSE = (sys.executable, "-m", "micromouse")
SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGSTOP", "SIGKILL")

# Judgements, in seconds.
_PATIENCE = 120.0  # for the emulator's next line
_LONGEST_RUN = 3600
_DRIVE_BEFORE_SIGNAL = 0.3


class Emulation:
    """A running `robot emulate`: the port that it serves, and the events that it prints."""

    def __init__(self, process: subprocess.Popen[str], robot: str) -> None:
        self._robot = robot
        self._lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._queue_lines, args=(process.stdout,), daemon=True).start()
        self.port = self._next_line().strip()

    def wait_for(self, event: str) -> tuple[float, str]:
        """Wait for an event. Return its time on the monotonic clock, and what was said of the robot then."""
        while True:
            when, _, rest = self._next_line().partition(" ")
            if rest.startswith(event):
                return float(when), rest.partition(": ")[2].strip()

    @contextmanager
    def running_find(self) -> Iterator[subprocess.Popen[str]]:
        """Run `find --real` on the emulator's port, in a process of its own."""
        command = [*MICROMOUSE, "find", "--real", "--robot", self._robot, "--port", self.port, "--json"]
        command += ["--log", os.devnull]  # a real run keeps a log, and that is work too
        with _running(command, stderr=subprocess.PIPE) as process:
            yield process

    def _queue_lines(self, output: IO[str]) -> None:
        """Pass on the emulator's lines, in a thread, so that waiting for one can time out."""
        with suppress(ValueError):  # the pipe is closed when the emulation ends
            for line in output:
                self._lines.put(line)

    def _next_line(self) -> str:
        try:
            return self._lines.get(timeout=_PATIENCE)
        except queue.Empty:
            raise RobotFault(f"The emulator said nothing for {_PATIENCE:.0f} s.") from None


@contextmanager
def emulation(maze: str, robot: str, *options: str) -> Iterator[Emulation]:
    """Run `robot emulate` in a process of its own, with these further options."""
    system.need_linux("The emulator's pseudo-terminal")
    with _running([*MICROMOUSE, "robot", "emulate", maze, "--robot", robot, *options]) as process:
        yield Emulation(process, robot)


@contextmanager
def _running(command: list[str], stderr: int | None = None) -> Iterator[subprocess.Popen[str]]:
    """Start a command with its output piped, and kill it when the block ends."""
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _seconds_to_stop(number: signal.Signals, robot: str) -> float:
    """Send a driving robot a signal, and time how long its motors stay on.

    The board is on a UART, the harder case: on USB the watchdog's opening of the port would reset it.
    """
    with emulation("contest", robot, "--uart") as board, board.running_find() as run:
        board.wait_for("motors on")
        time.sleep(_DRIVE_BEFORE_SIGNAL)
        sent = time.monotonic()
        os.kill(run.pid, number)
        off, _ = board.wait_for("motors off")
    return off - sent


def measure(maze: str, robot: str, repeats: int) -> Report:
    """Run one whole search, then try each signal `repeats` times."""
    with emulation(maze, robot) as board, board.running_find() as run:
        output, _ = run.communicate(timeout=_LONGEST_RUN)
        result = json.loads(output)
        _, truth = board.wait_for("closed")
    report = Report()
    report.figures |= {**result, "truth": truth, "stop_ms": {}}
    report.add_line("The run", result["fault"] or f"found: {result['found']}; {truth}")
    report.add_line("Control period", f"{result['loop_period_ms']} ms")
    report.add_line("Worst lateness", f"{result['worst_lateness_ms']} ms")
    for name in SIGNALS:
        ms = 1000 * max(_seconds_to_stop(signal.Signals[name], robot) for _ in range(repeats))
        report.figures["stop_ms"][name] = ms
        report.add_line(f"Motors off after {name}, at worst", f"{ms:.0f} ms")
    return report
