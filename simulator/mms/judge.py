"""Running somebody's algorithm against a `Game`, whatever that algorithm does."""

import os
import select
import signal
import subprocess
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from simulator.mms.game import Game, Refused, UnknownCommand

# Judgements: far beyond what a sound algorithm needs, yet small enough to hold in memory.
_LONGEST_LINE = 10_000  # bytes
_MOST_UNREAD = 1_000_000  # bytes of replies
_MOST_LOG = 100_000  # bytes of stderr
_MOST_WARNINGS = 10
_POLL_SECONDS = 0.05
_READ_SIZE = 65_536  # bytes: what a pipe holds on Linux


@dataclass(frozen=True)
class Bounds:
    """The limits at which the judge ends an algorithm. Seconds are real, not simulated."""

    seconds: float = 60.0
    idle_seconds: float = 10.0
    """The longest that it may go without a move or a turn."""
    commands: int = 1_000_000


class _GameOver(Exception):
    """The judge ends the game. The message says why."""


def judge(game: Game, command: Sequence[str], bounds: Bounds, log: Callable[[str], None]) -> str:
    """Run `command` as an mms algorithm, and return how it ended; "exited" is the orderly way.

    Its stderr, and warnings, go to `log`. It is killed at the end, with every process that it started.
    """
    pipe = subprocess.PIPE
    mark = uuid.uuid4().hex
    env = os.environ | {"MICROMOUSE_JUDGED": mark}
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True, env=env
    ) as process:
        try:
            _Conversation(game, process, bounds, log).run()
        except _GameOver as end:
            return str(end)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            _kill_marked(mark)
    if process.returncode < 0:
        return f"died of {signal.strsignal(-process.returncode)}".lower()
    return "exited" if process.returncode == 0 else f"died with status {process.returncode}"


def _kill_marked(mark: str) -> None:
    """Kill each process that inherited `mark` in its environment.

    On Linux, this finds children that have left the process group.
    """
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark.encode() in environment.read_bytes():
                os.kill(int(environment.parent.name), signal.SIGKILL)


class _Conversation:
    """The exchange of commands and replies over an algorithm's pipes. It never blocks on them."""

    def __init__(
        self, game: Game, process: subprocess.Popen[bytes], bounds: Bounds, log: Callable[[str], None]
    ) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._game = game
        self._process = process
        self._bounds = bounds
        self._log = log
        self._stdin = process.stdin.fileno()
        self._stdout = process.stdout.fileno()
        self._stderr = process.stderr.fileno()
        os.set_blocking(self._stdin, False)
        self._half_line = b""
        self._replies = bytearray()  # not yet sent
        self._commands = 0
        self._logged = 0  # bytes
        self._unknown: set[str] = set()
        self._began = self._last_motion = time.monotonic()

    def run(self) -> None:
        """Answer the algorithm until it exits. Raise _GameOver if it has to be ended."""
        sources = [self._stdout, self._stderr]
        while True:
            exited = self._process.poll() is not None  # before the last look, so that no output is lost
            sinks = [self._stdin] if self._replies else []
            ready, _, _ = select.select(sources, sinks, [], 0 if exited else _POLL_SECONDS)
            for source in ready:
                data = os.read(source, _READ_SIZE)
                if not data:
                    sources.remove(source)
                elif source == self._stdout:
                    self._answer(data)
                elif self._logged < _MOST_LOG:
                    self._logged += len(data)
                    self._log(data.decode(errors="replace"))
            if exited and self._stdout not in ready:
                return
            self._send()
            self._check_clock()

    def _answer(self, data: bytes) -> None:
        """Carry out each command that this output completes, within the bounds."""
        *lines, self._half_line = (self._half_line + data).split(b"\n")
        if len(self._half_line) > _LONGEST_LINE:
            raise _GameOver(f"flooded: a line of over {_LONGEST_LINE:,} characters")
        for line in lines:
            self._commands += 1
            if self._commands > self._bounds.commands:
                raise _GameOver(f"flooded: over {self._bounds.commands:,} commands")
            motions = self._game.motions
            began = time.monotonic()
            self._execute(line.decode(errors="replace"))
            if self._game.motions > motions:
                self._last_motion = time.monotonic()
            else:
                self._last_motion += time.monotonic() - began  # the game's own time is not idleness
            self._check_clock()

    def _execute(self, line: str) -> None:
        """Give the game one command, and queue its reply."""
        try:
            reply = self._game.execute(line)
        except UnknownCommand:
            if line not in self._unknown and len(self._unknown) < _MOST_WARNINGS:
                self._unknown.add(line)
                self._log(f"Warning: unknown command {line[:80]!r}; as in mms, it gets no reply.\n")
            return
        except Refused as refusal:
            raise _GameOver(f"refused {line.strip()}: {refusal}") from None
        if reply is not None:
            self._replies += reply.encode() + b"\n"

    def _send(self) -> None:
        """Write as much of the queued replies as the pipe takes."""
        if not self._replies:
            return
        try:
            sent = os.write(self._stdin, self._replies)
        except BlockingIOError:
            if len(self._replies) > _MOST_UNREAD:
                raise _GameOver("flooded: it does not read its replies") from None
        except BrokenPipeError:
            self._replies.clear()
        else:
            del self._replies[:sent]

    def _check_clock(self) -> None:
        """Raise _GameOver if the algorithm has idled or run for too long."""
        now = time.monotonic()
        bounds = self._bounds
        if now - self._last_motion > bounds.idle_seconds:
            raise _GameOver(f"hung: no move or turn for {bounds.idle_seconds:g} s")
        if now - self._began > bounds.seconds:
            raise _GameOver(f"timed out after {bounds.seconds:g} s")
