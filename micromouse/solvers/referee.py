"""The referee: it starts a solver's process, carries out its calls on a mouse, and holds it to its bounds."""

import math
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from typing import Any, NoReturn, Self

import psutil

from hal import Direction, SensingMouse
from micromouse.solvers import runner
from micromouse.solvers.channel import Channel, Listener
from micromouse.solvers.process import Process
from micromouse.solvers.solver import Allowance, Solver, SolverError, SolverFault, what_was_run

_MOST_CALLS_IN_PLACE = 1000
_MOST_BYTES = 2_000_000_000  # of memory, so that a list which grows for ever costs nobody else theirs
_GRACE_BYTES = 1_000_000_000  # more, while it is asked where it is
_GRACE_SECONDS = 2.0  # for a process to say where it is, or to end
_CHECK_SECONDS = 0.1  # of thinking, between two looks at the process and its memory
_STARTING_SECONDS = 60.0  # for Python to start and connect, on a slow and busy computer
_LEAST_LOADING_SECONDS = 10.0  # for the solver's file to run, however little time it has to think


class Referee:
    """The searches of one solver. Its `with` block loads the solver, or raises `SolverError`, and ends it."""

    def __init__(self, solver: Solver, allowance: Allowance, seed: int, show: str | None) -> None:
        """What the solver prints goes to `show`, "stdout" or "stderr". With None it has no input either."""
        self.printed_at: str | None = None
        """Where the solver has first printed something."""
        self.function: str | None = None
        """The function or the method that is run, unless it is a plain `find(mouse)`."""
        self.tries: list[tuple[Direction, bool]] = []
        """Each move that the latest search has asked for, and whether the mouse has made it."""
        self._asked_after: set[int] = set()  # the indices of the tries after which it has asked for cheese
        self._solver, self._allowance, self._seed, self._show = solver, allowance, seed, show
        self._place = str(solver.path)
        self._seconds_left = self._idle_seconds_left = math.inf  # in all, and until its next move
        self._seconds_to_check = _CHECK_SECONDS
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        try:
            self._start()
            self.load()
        except BaseException:
            self._cleanup.close()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    def load(self) -> None:
        """Have the solver's file run, or raise `SolverError`. After an answer, this readies a new search."""
        self._seconds_left = math.inf
        self._idle_seconds_left = max(self._allowance.idle_seconds, _LEAST_LOADING_SECONDS)
        solver = self._solver
        job = {"file": str(solver.path), "source": solver.source, "entry": solver.entry}
        self._calls.send(job | {"seed": self._seed, "quiet": not self._show})
        try:
            self._next()  # the first message says that the file has been run
        except SolverFault as fault:
            note = f" {what_was_run(self.function, has_failed=True)}" if self.function else ""
            raise SolverError(f"{fault}{note}", fault.causes) from None

    def search(self, mouse: SensingMouse, cells: int) -> bool:
        """Let the solver search a maze of so many cells, and return its answer, or raise `SolverFault`."""
        allowance = self._allowance
        self._seconds_left, self._idle_seconds_left = allowance.seconds, allowance.idle_seconds
        self.tries, self._asked_after = [], set()
        calls_in_place = 0
        self._calls.send(None)
        while True:
            match self._next():
                case ["answer", bool(found)]:
                    return found
                case ["call", "move", direction]:
                    if self._move(mouse, Direction(direction), allowance.most_moves(cells)):
                        calls_in_place, self._idle_seconds_left = 0, allowance.idle_seconds
                        continue
                case ["call", "hasCheese"]:
                    self._asked_after.add(len(self.tries) - 1)
                    self._calls.send(mouse.hasCheese())
                case ["call", "walls"]:
                    self._calls.send(sorted(mouse.walls()))
            calls_in_place += 1
            if calls_in_place >= _MOST_CALLS_IN_PLACE:
                self.fail(
                    "stuck",
                    f"{calls_in_place:,} calls in a row have not moved the mouse. Is this an endless loop?",
                )

    def stop(self) -> str:
        """End the solver, and say where it was."""
        self._watch.send("where")
        deadline = time.monotonic() + _GRACE_SECONDS
        with suppress(EOFError):
            while time.monotonic() < deadline and self._memory() < _MOST_BYTES + _GRACE_BYTES:
                if place := self._watch.receive(_CHECK_SECONDS):
                    self._note_place(*place)
                    break
        self._process.end()
        return self._place

    def misunderstanding(self) -> str | None:
        """Say so if the latest search seems to think that a refused move moves the mouse all the same.

        Only its first moves can show that. Once a step back has really moved the mouse, the search is lost.
        """
        undone, has_gone_back = set(), False
        tries = enumerate(self.tries)
        for _, (side, moved) in tries:
            if moved:
                continue
            index, (next_side, next_moved) = next(tries, (0, (None, False)))
            if next_side != side.opposite or (next_moved and index in self._asked_after):
                return None  # it has only tried another side
            undone.add(side)
            has_gone_back |= next_moved
            if len(undone) > 1 and has_gone_back:
                return "It seems to step back after a refused move, but a wall leaves the mouse where it is"
        return None

    def fail(self, cause: str, what: str) -> NoReturn:
        """Raise a `SolverFault` at the solver's latest place."""
        raise SolverFault(f"{self._place}: {what}", causes=[cause])

    def _start(self) -> None:
        """Start the process. It connects twice: for the solver's calls, and to be asked where it is."""
        with closing(Listener()) as listener:
            settings = {
                runner.ADDRESS: f"{listener.port} {listener.token}",
                "PYTHONHASHSEED": "0",  # so that a set has the same order in every run
            }
            self._process = Process(
                [sys.executable, "-P", runner.__file__],
                stdin=None if self._show else subprocess.DEVNULL,
                stdout=2 if self._show else subprocess.DEVNULL,  # only what bypasses `sys.stdout`
                stderr=None if self._show else subprocess.DEVNULL,
                env=os.environ | settings,
            )
            try:
                self._calls = self._accept(listener)
                self._watch = self._accept(listener)
            finally:  # so the process is ended first, while its children can still be found through it
                self._cleanup.callback(self._process.end)

    def _accept(self, listener: Listener) -> Channel:
        """Wait for the process to connect."""
        deadline = time.monotonic() + _STARTING_SECONDS
        while time.monotonic() < deadline and self._process.poll() is None:
            if channel := listener.accept(_CHECK_SECONDS):
                return self._cleanup.enter_context(closing(channel))
        raise SolverError(
            f"{self._place}: the Python that was started for it has not connected to 127.0.0.1. "
            "Does a firewall forbid that?",
            ["crash"],
        )

    def _move(self, mouse: SensingMouse, direction: Direction, most_moves: int) -> bool:
        """Make a move for the solver, if it has one left, and tell it how that has gone."""
        if len(self.tries) >= most_moves:
            moves = sum(moved for _, moved in self.tries)
            self.fail(
                "move limit",
                f"no answer after {moves:,} moves, and {len(self.tries) - moves:,} that walls refused. "
                + (f"{why}." if (why := self.misunderstanding()) else "Does it go in circles?")
                + " --max-moves allows more.",
            )
        moved = mouse.move(direction)
        self.tries.append((direction, moved))
        self._calls.send(moved)
        return moved

    def _next(self) -> list[Any]:
        """Wait for the solver's next call or its answer, and meanwhile show what it prints."""
        while True:
            left = min(self._seconds_left, self._idle_seconds_left)
            if left <= 0:
                self._time_out()
            if self._seconds_to_check <= 0:
                self._check_memory()
            began = time.monotonic()
            message = self._receive(min(left, _CHECK_SECONDS))
            match message:
                case ["print", stream, text]:
                    self._print(stream, text)
                case ["runs", function]:
                    self.function = function
                case ["failed", what, calls]:
                    if calls and self._show:
                        self._print("stderr", f"Traceback (most recent call last):\n{calls}")
                    self.fail("crash", what)
            waited = time.monotonic() - began
            self._seconds_left -= waited
            self._idle_seconds_left -= waited
            self._seconds_to_check -= waited
            if message and message[0] not in ("print", "runs"):
                return message

    def _receive(self, seconds: float) -> list[Any] | None:
        """Take the next message, and note where the solver is. Returns None if none comes in time."""
        try:
            message = self._calls.receive(seconds)
        except EOFError:
            self._died()
        if message is None:
            return None
        kind, file, line, *more = message
        self._note_place(file, line)
        return [kind, *more]

    def _died(self) -> NoReturn:
        """Fail the solver, whose process has hung up."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._process.end()
        self.fail("crash", f"after this, its process {self._process.describe_exit()} without an answer.")

    def _note_place(self, file: str, line: int) -> None:
        self._place = f"{file}, line {line}" if line else file

    def _print(self, stream: str, text: str) -> None:
        """Show what the solver has printed. A character that the terminal lacks is spelled out."""
        self.printed_at = self.printed_at or self._place
        if self._show:
            file = getattr(sys, self._show if stream == "stdout" else stream)
            encoding = file.encoding or "utf-8"
            file.write(text.encode(encoding, "backslashreplace").decode(encoding))
            file.flush()

    def _memory(self) -> int:
        """Measure the bytes that the process holds, with its children. It may be only Python's launcher."""
        used = 0
        with suppress(psutil.Error):
            started = psutil.Process(self._process.pid)
            for process in (started, *started.children(recursive=True)):
                with suppress(psutil.Error):
                    used += process.memory_info().rss
        return used

    def _check_memory(self) -> None:
        """Fail the solver if it holds too much."""
        self._seconds_to_check = _CHECK_SECONDS
        if self._memory() > _MOST_BYTES:
            self.stop()
            self.fail("crash", f"MemoryError. A solver may use {_MOST_BYTES / 1e9:g} GB.")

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
