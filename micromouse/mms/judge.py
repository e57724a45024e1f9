"""Running somebody's algorithm against a `Game`, whatever that algorithm does."""

import os
import select
import signal
import subprocess
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from micromouse.mms.game import Game
from micromouse.mms.umpire import Bounds, GameOver, Press, Umpire
from micromouse.processes import describe_exit

# Judgements: far beyond what a sound algorithm needs, yet small enough to hold in memory.
_LONGEST_LINE = 10_000  # bytes
_MOST_UNREAD = 1_000_000  # bytes of replies
_MOST_LOG = 100_000  # bytes of stderr
_LAST_WORDS = 2000  # bytes at the end of stderr
_POLL_SECONDS = 0.05
_READ_SIZE = 65_536  # bytes: what a pipe holds on Linux


class Ending(NamedTuple):
    """How an algorithm has ended."""

    how: str
    """It is "exited" for the orderly way."""
    stderr: str
    """The last that it wrote there."""


def judge(
    game: Game,
    command: Sequence[str],
    bounds: Bounds,
    presses: Sequence[Press],
    warn: Callable[[str], None],
    show: Callable[[str], object] | None,
) -> Ending:
    """Run `command` as an mms algorithm, and say how it ended.

    Its stderr goes to `show`. It is killed at the end, with every process that it started.
    """
    pipe = subprocess.PIPE
    mark = uuid.uuid4().hex
    env = os.environ | {"MICROMOUSE_JUDGED": mark}
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True, env=env
    ) as process:
        conversation = _Conversation(Umpire(game, bounds, presses, warn), process, show)
        try:
            conversation.run()
        except GameOver as end:
            return Ending(str(end), conversation.last_words)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            _kill_marked(mark)
    return Ending(describe_exit(process.returncode), conversation.last_words)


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
        self, umpire: Umpire, process: subprocess.Popen[bytes], show: Callable[[str], object] | None
    ) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._umpire, self._process, self._show = umpire, process, show
        self._stdin = process.stdin.fileno()
        self._stdout = process.stdout.fileno()
        self._stderr = process.stderr.fileno()
        os.set_blocking(self._stdin, False)
        self._half_line = b""
        self._replies = bytearray()  # not yet sent
        self._shown = 0  # bytes
        self._end_of_stderr = b""

    @property
    def last_words(self) -> str:
        """The end of the algorithm's stderr."""
        return self._end_of_stderr.decode(errors="replace")

    def run(self) -> None:
        """Answer the algorithm until it exits. Raise GameOver if it has to be ended."""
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
                else:
                    self._hear(data)
            if exited and self._stdout not in ready:
                return
            self._send()
            self._umpire.check_clock(unfinished=self._half_line.decode(errors="replace"))

    def _answer(self, data: bytes) -> None:
        """Have each command carried out that this output completes, and queue its reply."""
        *lines, self._half_line = (self._half_line + data).split(b"\n")
        if len(self._half_line) > _LONGEST_LINE:
            raise GameOver(f"flooded: a line of over {_LONGEST_LINE:,} characters; end each command with \\n")
        for line in lines:
            if reply := self._umpire.execute(line.decode(errors="replace")):
                self._replies += reply.encode() + b"\n"

    def _hear(self, data: bytes) -> None:
        """Show the beginning of the algorithm's stderr, and keep its end."""
        self._end_of_stderr = (self._end_of_stderr + data)[-_LAST_WORDS:]
        if self._show and self._shown < _MOST_LOG:
            self._shown += len(data)
            self._show(data.decode(errors="replace"))

    def _send(self) -> None:
        """Write as much of the queued replies as the pipe takes."""
        if not self._replies:
            return
        try:
            sent = os.write(self._stdin, self._replies)
        except BlockingIOError:
            if len(self._replies) > _MOST_UNREAD:
                raise GameOver(
                    "flooded: it leaves its replies unread; read a line after each query"
                ) from None
        except BrokenPipeError:
            self._replies.clear()
        else:
            del self._replies[:sent]
