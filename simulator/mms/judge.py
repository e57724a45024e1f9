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

_LONGEST_LINE, _MOST_UNREAD, _MOST_LOG, _MOST_WARNINGS = 10_000, 1_000_000, 100_000, 10
_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Bounds:
    seconds: float = 60.0
    idle_seconds: float = 10.0
    """Without a move or a turn."""
    commands: int = 1_000_000


class _GameOver(Exception):
    pass


def judge(game: Game, command: Sequence[str], bounds: Bounds, log: Callable[[str], None]) -> str:
    """Returns how the algorithm ended; "exited" is the orderly way. Its stderr, and warnings, go to `log`."""
    pipe, mark = subprocess.PIPE, uuid.uuid4().hex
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
    """On Linux, children that have left the process group are found by what they inherited."""
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if mark.encode() in environment.read_bytes():
                os.kill(int(environment.parent.name), signal.SIGKILL)


class _Conversation:
    def __init__(
        self, game: Game, process: subprocess.Popen[bytes], bounds: Bounds, log: Callable[[str], None]
    ) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._game, self._process, self._bounds, self._log = game, process, bounds, log
        self._to, self._from, self._errors = (
            f.fileno() for f in (process.stdin, process.stdout, process.stderr)
        )
        os.set_blocking(self._to, False)
        self._half_line, self._replies = b"", bytearray()
        self._commands = self._logged = 0
        self._unknown: set[str] = set()
        self._began = self._last_motion = time.monotonic()

    def run(self) -> None:
        sources = [self._from, self._errors]
        while True:
            exited = self._process.poll() is not None  # before the last look, so that no output is lost
            ready, _, _ = select.select(
                sources, [self._to] * bool(self._replies), [], 0 if exited else _POLL_SECONDS
            )
            for source in ready:
                if not (data := os.read(source, 65_536)):
                    sources.remove(source)
                elif source == self._from:
                    self._answer(data)
                elif self._logged < _MOST_LOG:
                    self._logged += len(data)
                    self._log(data.decode(errors="replace"))
            if exited and self._from not in ready:
                return
            self._send()
            self._check_clock()

    def _answer(self, data: bytes) -> None:
        *lines, self._half_line = (self._half_line + data).split(b"\n")
        if len(self._half_line) > _LONGEST_LINE:
            raise _GameOver(f"flooded: a line of over {_LONGEST_LINE:,} characters")
        for line in (line.decode(errors="replace") for line in lines):
            self._commands += 1
            if self._commands > self._bounds.commands:
                raise _GameOver(f"flooded: over {self._bounds.commands:,} commands")
            motions, began = self._game.motions, time.monotonic()
            try:
                if (reply := self._game.execute(line)) is not None:
                    self._replies += reply.encode() + b"\n"
            except UnknownCommand:
                if line not in self._unknown and len(self._unknown) < _MOST_WARNINGS:
                    self._unknown.add(line)
                    self._log(f"Warning: unknown command {line[:80]!r}; as in mms, it gets no reply.\n")
            except Refused as refusal:
                raise _GameOver(f"refused {line.strip()}: {refusal}") from None
            if self._game.motions > motions:
                self._last_motion = time.monotonic()
            self._last_motion += (time.monotonic() - began) * (self._game.motions == motions)
            self._check_clock()

    def _send(self) -> None:
        try:
            del self._replies[: os.write(self._to, self._replies) if self._replies else 0]
        except BlockingIOError:
            if len(self._replies) > _MOST_UNREAD:
                raise _GameOver("flooded: it does not read its replies") from None
        except BrokenPipeError:
            self._replies.clear()

    def _check_clock(self) -> None:
        now, bounds = time.monotonic(), self._bounds
        if now - self._last_motion > bounds.idle_seconds:
            raise _GameOver(f"hung: no move or turn for {bounds.idle_seconds:g} s")
        if now - self._began > bounds.seconds:
            raise _GameOver(f"timed out after {bounds.seconds:g} s")
