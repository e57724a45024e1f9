"""Exchanging commands and replies with an mms algorithm over its pipes, whatever that algorithm does."""

import os
import sys
from collections.abc import Sequence
from subprocess import PIPE

from hal import system
from micromouse.mms.umpire import GameOver, Umpire
from micromouse.solvers.process import Process

# These are far beyond what a sound algorithm needs, yet small enough to hold in memory.
_LONGEST_LINE = 10_000  # bytes
_MOST_UNREAD = 1_000_000  # bytes of replies
_MOST_SHOWN = 100_000  # bytes at the beginning of stderr
_MOST_KEPT = 2000  # bytes at the end of stderr

_POLL_SECONDS = 0.05
_RETRY_SECONDS = 0.001  # to send replies that a full pipe has refused
_READ_SIZE = 65_536  # bytes: what a pipe holds on Linux


class Conversation:
    """Passes an algorithm's lines to the umpire, and the replies back. It never blocks on a pipe."""

    def __init__(self, umpire: Umpire, show_stderr: bool) -> None:
        self.end_of_stderr = b""
        self._umpire = umpire
        self._left_to_show = _MOST_SHOWN if show_stderr else 0
        self._half_line = b""
        self._replies = bytearray()  # not yet sent

    def run(self, command: Sequence[str]) -> str:
        """Run the algorithm until it exits or has to be ended, and say how it ended."""
        with Process(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
            try:
                self._serve(process)
            except GameOver as ending:
                return str(ending)
        return process.describe_exit()

    def _serve(self, process: Process) -> None:
        stdin, stdout, stderr = (
            pipe.fileno() for pipe in (process.stdin, process.stdout, process.stderr) if pipe
        )
        system.never_block(stdin)
        sources = [stdout, stderr]
        while True:
            exited = process.poll() is not None  # before the last read, so that no output is lost
            patience = _RETRY_SECONDS if self._replies else _POLL_SECONDS
            ready = system.readable(sources, 0 if exited else patience)
            for source in ready:
                data = os.read(source, _READ_SIZE)
                if not data:
                    sources.remove(source)
                elif source == stdout:
                    self._take_commands(data)
                else:
                    self._take_stderr(data)
            if exited and stdout not in ready:
                return
            if self._replies:
                self._send_replies(stdin)
            self._umpire.check_clock(unfinished=self._half_line.decode(errors="replace"))

    def _take_commands(self, data: bytes) -> None:
        """Have each command carried out that this output completes, and queue its reply."""
        *lines, self._half_line = (self._half_line + data).split(b"\n")
        if len(self._half_line) > _LONGEST_LINE:
            raise GameOver(f"flooded: a line of over {_LONGEST_LINE:,} characters; end each command with \\n")
        for line in lines:
            if reply := self._umpire.execute(line.decode(errors="replace")):
                self._replies += reply.encode() + b"\n"

    def _take_stderr(self, data: bytes) -> None:
        """Show the beginning of the algorithm's stderr, and keep its end."""
        self.end_of_stderr = (self.end_of_stderr + data)[-_MOST_KEPT:]
        if self._left_to_show > 0:
            self._left_to_show -= len(data)
            sys.stderr.write(data.decode(errors="replace"))

    def _send_replies(self, stdin: int) -> None:
        """Write as much of the queued replies as the pipe takes."""
        try:
            sent = system.write_some(stdin, self._replies)
        except BrokenPipeError:
            sent = len(self._replies)
        del self._replies[:sent]
        if not sent and len(self._replies) > _MOST_UNREAD:
            raise GameOver("flooded: it leaves its replies unread; read a line after each query")
