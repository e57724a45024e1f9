"""The referee: it starts a solver's process, carries out its calls on a mouse, and holds it to its bounds."""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import suppress
from signal import SIGKILL
from types import TracebackType
from typing import Any, NoReturn, Self

from hal import Direction, SensingMouse
from micromouse.processes import describe_exit
from micromouse.solvers import runner
from micromouse.solvers.solver import Allowance, Solver, SolverError, SolverFault

# Judgements.
_MOVES_FOR_EACH_CELL = 20  # a backtracker needs at most 8, if it tries every side and steps back each time
_MOST_CALLS_IN_PLACE = 1000
_GRACE_SECONDS = 2.0  # for a process to say where it is, or to end
_LEAST_LOADING_SECONDS = 10.0  # for Python to start, however little time a solver has to think
_LONGEST_MESSAGE = 1_000_000  # bytes


class Referee:
    """One search by a solver. Its `with` block loads the solver, or raises `SolverError`, and ends it."""

    def __init__(self, solver: Solver, allowance: Allowance, seed: int, show: str | None) -> None:
        """What the solver prints goes to `show`, "stdout" or "stderr". With None it has no input either."""
        self.printed_at: str | None = None
        """Where the solver has first printed something."""
        self._solver, self._allowance, self._seed, self._show = solver, allowance, seed, show
        self._place = str(solver.path)
        self._seconds = self._idle_seconds = 0.0  # used, in all and since the last move

    def __enter__(self) -> Self:
        self._start()
        try:
            self._load()
        except BaseException:
            self._kill()
            raise
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._kill()

    def search(self, mouse: SensingMouse, cells: int) -> bool:
        """Let the solver search a maze of so many cells, and return its answer, or raise `SolverFault`."""
        most_moves = self._allowance.moves
        if most_moves is None:
            most_moves = _MOVES_FOR_EACH_CELL * cells
        moves = refused = calls_in_place = 0
        self._reply(None)
        while True:
            match self._next():
                case ["answer", bool(found)]:
                    return found
                case ["call", "move", direction]:
                    if moves + refused >= most_moves:
                        self.fail(
                            "move limit",
                            f"no answer after {moves:,} moves, and {refused:,} that walls refused. "
                            "Does it go in circles? --max-moves allows more.",
                        )
                    moved = mouse.move(Direction(direction))
                    self._reply(moved)
                    if moved:
                        moves += 1
                        calls_in_place, self._idle_seconds = 0, 0.0
                        continue
                    refused += 1
                case ["call", "hasCheese"]:
                    self._reply(mouse.hasCheese())
                case ["call", "walls"]:
                    self._reply(sorted(mouse.walls()))
            calls_in_place += 1
            if calls_in_place >= _MOST_CALLS_IN_PLACE:
                self.fail(
                    "stuck",
                    f"{calls_in_place:,} calls in a row have not moved the mouse. Is this an endless loop?",
                )

    def _start(self) -> None:
        """Start the process, in a session of its own, and give it its job."""
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-B", runner.__file__, str(theirs.fileno())],
                stdin=None if self._show else subprocess.DEVNULL,
                stdout=2 if self._show else subprocess.DEVNULL,  # only what bypasses `sys.stdout`
                stderr=None if self._show else subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env=os.environ | {"PYTHONHASHSEED": "0"},  # so that a set has the same order in every run
            )
        solver = self._solver
        job = {"file": str(solver.path), "source": solver.source, "function": solver.function}
        self._reply(job | {"seed": self._seed, "quiet": not self._show, "parent": os.getpid()})

    def _load(self) -> None:
        """Wait until the solver's file has been run. That time is not charged to its search."""
        self._seconds = -max(self._allowance.idle_seconds, _LEAST_LOADING_SECONDS)
        self._idle_seconds = min(self._allowance.idle_seconds - _LEAST_LOADING_SECONDS, 0)
        try:
            self._next()
        except SolverFault as fault:
            raise SolverError(str(fault), fault.causes) from None
        self._seconds = self._idle_seconds = 0.0

    def _next(self) -> list[Any]:
        """Wait for the solver's next call or its answer, and meanwhile show what it prints."""
        allowance = self._allowance
        while True:
            left = min(allowance.seconds - self._seconds, allowance.idle_seconds - self._idle_seconds)
            began = time.monotonic()
            message = self._receive(left) if left > 0 else None
            match message:
                case None:
                    self._time_out()
                case ["print", stream, text]:
                    self._print(stream, text)
                case ["failed", what, calls]:
                    if calls and self._show:
                        self._print("stderr", f"Traceback (most recent call last):\n{calls}")
                    self.fail("crash", what)
            waited = time.monotonic() - began
            self._seconds += waited
            self._idle_seconds += waited
            if message[0] != "print":
                return message

    def _receive(self, seconds: float) -> list[Any] | None:
        """Take the next message, and note where the solver is. Returns None if none comes in time."""
        try:
            if not self._connection.poll(seconds):
                return None
            kind, file, line, *more = json.loads(self._connection.recv_bytes(_LONGEST_MESSAGE))
        except (EOFError, OSError, ValueError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(_GRACE_SECONDS)
            self._kill()
            ending = describe_exit(self._process.returncode)
            self.fail("crash", f"after this, its process {ending} without an answer.")
        self._place = f"{file}, line {line}" if line else str(file)
        return [kind, *more]

    def _reply(self, value: object) -> None:
        with suppress(OSError):  # a process that has ended is noticed at its next message
            self._connection.send_bytes(json.dumps(value).encode())

    def _print(self, stream: str, text: str) -> None:
        self.printed_at = self.printed_at or self._place
        if self._show:
            file = getattr(sys, self._show if stream == "stdout" else stream)
            file.write(text)
            file.flush()

    def stop(self) -> str:
        """End the solver, and say where it was."""
        self._process.send_signal(runner.WHERE)
        deadline = time.monotonic() + _GRACE_SECONDS
        with suppress(SolverFault):
            while (left := deadline - time.monotonic()) > 0 and self._receive(left) != ["stopped"]:
                pass
        return self._place

    def _time_out(self) -> NoReturn:
        """Fail the solver, by the bound that it has met."""
        self.stop()
        allowance = self._allowance
        if allowance.seconds - self._seconds < allowance.idle_seconds - self._idle_seconds:
            self.fail(
                "time limit", f"it has thought for {allowance.seconds:g} s in all. --timeout allows more."
            )
        self.fail(
            "time limit",
            f"no move for {allowance.idle_seconds:g} s. Is this an endless loop, or a wait for input? "
            "--idle allows longer.",
        )

    def fail(self, cause: str, what: str) -> NoReturn:
        """Raise a `SolverFault` at the solver's latest place."""
        raise SolverFault(f"{self._place}: {what}", causes=[cause])

    def _kill(self) -> None:
        """End the process, and any that it has started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, SIGKILL)
        self._process.wait()
        self._connection.close()
