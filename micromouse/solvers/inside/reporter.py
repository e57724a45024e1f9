"""The solver's end of its connection to the referee.

Each message is a JSON list: a kind, the file and the line that the solver is at, and what goes with that
kind. "call" and "loaded" get a reply, and "answer" gets the next job, if there is one. "runs" names the
function that is run, unless that is a plain `find(mouse)`.
"""

import io
import json
import os
import socket
import sys
import sysconfig
import threading
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

ROOT = Path(__file__).parents[3]
"""The folder that holds our packages."""

_LIBRARIES = [
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")),
    *(ROOT / package for package in ("controller", "hal", "micromouse", "simulator")),
]
_LONGEST_TEXT, _LONGEST_ERROR = 10_000, 1000  # characters in one message, and of an exception's
_SHOWN_CALLS = 100


class Connection:
    """A socket to the referee, with a JSON value in each line. If that hangs up, this process ends."""

    def __init__(self, port: int, token: str) -> None:
        self._socket = socket.socket()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._socket.connect(("127.0.0.1", port))
        self._lines = self._socket.makefile("rb")
        self._sending = threading.RLock()
        self.send(token)

    def send(self, value: object) -> None:
        """Send a message."""
        try:
            with self._sending:
                self._socket.sendall(json.dumps(value).encode() + b"\n")
        except ConnectionError:
            os._exit(0)

    def receive(self) -> Any:
        """Wait for a message."""
        with suppress(ConnectionError):
            if line := self._lines.readline():
                return json.loads(line)
        os._exit(0)


class Reporter:
    """Tells the referee what the solver does, and at which line of its own."""

    def __init__(self, connection: Connection, file: str) -> None:
        self._connection, self._file = connection, file
        self._folder = Path(file).absolute().parent
        self._names: dict[str, str | None] = {file: file}
        self._asking = threading.Lock()
        self.place = file, 0
        """The solver's file and line, as last seen."""
        self.is_loaded = False
        """Whether the referee has been told that the solver is ready to search."""
        self.calls = 0
        """How many calls of the mouse have been passed on."""

    def own_name(self, file: str) -> str | None:
        """Name a file as its user would, if it is the solver's or lies in its folder; or else give None."""
        if file not in self._names:
            path = Path(file)
            is_own = path.is_relative_to(self._folder) and not any(map(path.is_relative_to, _LIBRARIES))
            self._names[file] = (
                str(Path(self._file).parent / path.relative_to(self._folder)) if is_own else None
            )
        return self._names[file]

    def locate(self, places: Iterable[tuple[str, int]]) -> None:
        """Note the first of these files and lines that is the solver's own."""
        for file, line in places:
            if name := self.own_name(file):
                self.place = name, line
                return

    def tell(self, kind: str, *more: object) -> None:
        """Send a message from where the solver now is."""
        self.locate(_places(traceback.walk_stack(sys._getframe())))  # noqa: SLF001 (it is documented)
        self._connection.send([kind, *self.place, *more])

    def ask(self, kind: str, *more: object) -> Any:
        """Send a message, after all that has been printed, and wait for its reply."""
        with suppress(AttributeError, ValueError):  # the solver may have closed it
            sys.stdout.flush()
        with self._asking:
            self.tell(kind, *more)
            return self._connection.receive()

    def wait_for_robot(self) -> None:
        """Say that the solver is loaded, unless that has been said, and wait until it may search."""
        if not self.is_loaded:
            self.is_loaded = True
            self.ask("loaded")

    def call(self, name: str, *arguments: object) -> Any:
        """Have the referee call the mouse. A constructor may do so, before the search has begun."""
        self.wait_for_robot()
        self.calls += 1
        return self.ask("call", name, *arguments)

    def fail(self, what: str, calls: str = "") -> NoReturn:
        """Say what has gone wrong, and wait to be ended. No `except` or `finally` of the solver's follows."""
        try:
            self.ask("failed", what[:_LONGEST_ERROR], calls[-_LONGEST_TEXT:])
        finally:
            os._exit(0)

    def fail_with(self, error: BaseException, what: str) -> NoReturn:
        """Fail where the solver has raised an error, with the part of the traceback that is its own."""
        frames = list(traceback.walk_tb(error.__traceback__))
        self.locate(_places(reversed(frames)))
        if isinstance(error, SyntaxError):
            self.locate([(error.filename or "", error.lineno or 0)])
        own = [(frame, line) for frame, line in frames if self.own_name(frame.f_code.co_filename)]
        self.fail(what, "".join(traceback.StackSummary.extract(iter(own[-_SHOWN_CALLS:])).format()))

    def answer_where(self, watch: Connection) -> None:
        """Say where the solver is, whenever the referee asks. This is a thread's task."""
        while watch.receive():
            frame = sys._current_frames()[threading.main_thread().ident or 0]  # noqa: SLF001 (documented)
            self.locate(_places(traceback.walk_stack(frame)))
            watch.send(self.place)

    def stream(self, name: str, quiet: bool) -> io.TextIOWrapper:
        """Make a `sys.stdout` or `sys.stderr` that prints through the referee."""
        printed = io.BufferedWriter(_Printed(self, name, quiet))
        return io.TextIOWrapper(printed, "utf-8", "replace", newline="\n", line_buffering=True)


class _Printed(io.RawIOBase):
    """A stream that passes what is printed to the referee; if that is `quiet`, only the first of it."""

    def __init__(self, reporter: Reporter, stream: str, quiet: bool) -> None:
        self._reporter, self._stream, self._quiet = reporter, stream, quiet
        self._used = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if not (self._quiet and self._used):
            text = bytes(data).decode(errors="replace")
            for at in range(0, len(text), _LONGEST_TEXT):
                self._reporter.tell("print", self._stream, text[at : at + _LONGEST_TEXT])
        self._used = True
        return len(data)


def _places(frames: Iterable[tuple[FrameType, int]]) -> Iterator[tuple[str, int]]:
    return ((frame.f_code.co_filename, line) for frame, line in frames)
