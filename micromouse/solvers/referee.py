"""The referee: it starts a solver's process, carries out its calls on a mouse, and holds it to its bounds."""

import json
import math
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any, NoReturn, Self

from hal import Direction, SensingMouse
from micromouse.solvers import runner
from micromouse.solvers.process import Process
from micromouse.solvers.solver import Allowance, Solver, SolverError, SolverFault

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
        # The seconds that it has left, in all and until its next move. These first ones are for loading.
        self._seconds_left = math.inf
        self._idle_seconds_left = max(allowance.idle_seconds, _LEAST_LOADING_SECONDS)

    def __enter__(self) -> Self:
        self._start()
        try:
            self._next()  # the first message says that the solver's file has been run
        except BaseException as error:
            self.__exit__()
            if isinstance(error, SolverFault):
                raise SolverError(str(error), error.causes) from None
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self._process.end()
        self._connection.close()

    def search(self, mouse: SensingMouse, cells: int) -> bool:
        """Let the solver search a maze of so many cells, and return its answer, or raise `SolverFault`."""
        allowance = self._allowance
        self._seconds_left, self._idle_seconds_left = allowance.seconds, allowance.idle_seconds
        moves = refused = calls_in_place = 0
        self._reply(None)
        while True:
            match self._next():
                case ["answer", bool(found)]:
                    return found
                case ["call", "move", direction]:
                    if moves + refused >= allowance.most_moves(cells):
                        self.fail(
                            "move limit",
                            f"no answer after {moves:,} moves, and {refused:,} that walls refused. "
                            "Does it go in circles? --max-moves allows more.",
                        )
                    moved = mouse.move(Direction(direction))
                    self._reply(moved)
                    if moved:
                        moves += 1
                        calls_in_place, self._idle_seconds_left = 0, allowance.idle_seconds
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

    def stop(self) -> str:
        """End the solver, and say where it was."""
        self._process.send_signal(runner.WHERE)
        deadline = time.monotonic() + _GRACE_SECONDS
        with suppress(SolverFault):
            while (left := deadline - time.monotonic()) > 0 and self._receive(left) != ["stopped"]:
                pass
        return self._place

    def fail(self, cause: str, what: str) -> NoReturn:
        """Raise a `SolverFault` at the solver's latest place."""
        raise SolverFault(f"{self._place}: {what}", causes=[cause])

    def _start(self) -> None:
        """Start the process, and give it its job."""
        self._connection, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = Process(
                [sys.executable, "-P", "-B", runner.__file__, str(theirs.fileno())],
                stdin=None if self._show else subprocess.DEVNULL,
                stdout=2 if self._show else subprocess.DEVNULL,  # only what bypasses `sys.stdout`
                stderr=None if self._show else subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONHASHSEED": "0"},  # so that a set has the same order in every run
            )
        solver = self._solver
        job = {"file": str(solver.path), "source": solver.source, "function": solver.function}
        self._reply(job | {"seed": self._seed, "quiet": not self._show, "parent": os.getpid()})

    def _next(self) -> list[Any]:
        """Wait for the solver's next call or its answer, and meanwhile show what it prints."""
        while True:
            left = min(self._seconds_left, self._idle_seconds_left)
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
            self._seconds_left -= waited
            self._idle_seconds_left -= waited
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
            self._process.end()
            self.fail("crash", f"after this, its process {self._process.describe_exit()} without an answer.")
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

    def _time_out(self) -> NoReturn:
        """Fail the solver, by the bound that it has met."""
        self.stop()
        allowance = self._allowance
        if self._seconds_left < self._idle_seconds_left:
            self.fail(
                "time limit", f"it has thought for {allowance.seconds:g} s in all. --timeout allows more."
            )
        self.fail(
            "time limit",
            f"no move for {allowance.idle_seconds:g} s. Is this an endless loop, or a wait for input? "
            "--idle allows longer.",
        )
