"""The solver's own process: it runs the solver's file, and passes each call of the mouse to the referee.

It starts once for each maze, and so imports next to nothing. Each message is a JSON list: a kind, the file
and the line that the solver is at, and what goes with that kind. Only "call" and "loaded" get a reply.
"""

import importlib.util
import io
import json
import os
import random
import resource
import signal
import sys
import sysconfig
import threading
import time
import traceback
from collections.abc import Iterable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NoReturn

WHERE = signal.SIGUSR1
"""Asks the process where the solver is, before it is ended."""

_MOST_BYTES = 2_000_000_000  # of memory, so that a list which grows for ever costs nobody else theirs
_DEEPEST = 100_000  # calls; a recursive search makes one for each cell of its way
_LONGEST_TEXT, _LONGEST_ERROR = 10_000, 1000  # characters in one message, and of an exception's
_SHOWN_CALLS = 100

_ROOT = Path(__file__).parents[2]
_LIBRARIES = [
    *(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")),
    *(_ROOT / package for package in ("controller", "hal", "micromouse", "simulator")),
]
_RULE = "It must return True on the cheese, or else False."
_HINTS: dict[type, str] = {
    EOFError: ". Nobody is there to answer input().",
    MemoryError: f". A solver may use {_MOST_BYTES // 1_000_000_000} GB.",
}


def _load_directions() -> Any:
    """Load `hal.Direction` without the rest of `hal`, which takes ten times as long as all else here."""
    name, path = "hal.model.grid", _ROOT / "hal" / "model" / "grid.py"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.Direction.__repr__ = str.__repr__  # so that walls() prints as the strings that move() takes
    return module.Direction


def _places(frames: Iterable[tuple[FrameType, int]]) -> Iterator[tuple[str, int]]:
    return ((frame.f_code.co_filename, line) for frame, line in frames)


class _Referee:
    """This process's end of the connection to the referee. Each message says where the solver is."""

    def __init__(self, connection: Connection, file: str) -> None:
        self._connection, self._file = connection, file
        self._folder = Path(file).absolute().parent
        self._names: dict[str, str | None] = {file: file}
        self._asking = threading.Lock()
        self.place = file, 0
        """The solver's file and line, as last seen."""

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
        self._connection.send_bytes(json.dumps([kind, *self.place, *more]).encode())

    def ask(self, kind: str, *more: object) -> Any:
        """Send a message, after all that has been printed, and wait for its reply."""
        sys.stdout.flush()
        with self._asking:
            self.tell(kind, *more)
            return json.loads(self._connection.recv_bytes())

    def end(self, kind: str, *more: object) -> NoReturn:
        """Send the last message. No `except`, `finally` or thread of the solver's outlasts it."""
        try:
            self.tell(kind, *more)
        finally:
            os._exit(0)


class _Printed(io.RawIOBase):
    """A stream that passes what is printed to the referee; if that is `quiet`, only the first of it."""

    def __init__(self, referee: _Referee, stream: str, quiet: bool) -> None:
        self._referee, self._stream, self._quiet = referee, stream, quiet
        self._used = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if not (self._quiet and self._used):
            text = bytes(data).decode(errors="replace")
            for at in range(0, len(text), _LONGEST_TEXT):
                self._referee.tell("print", self._stream, text[at : at + _LONGEST_TEXT])
        self._used = True
        return len(data)


def _mouse_for(referee: _Referee) -> object:
    """Make the mouse that the solver is given."""
    direction_of = _load_directions()

    class Mouse:
        """Offers `move(direction)`, `hasCheese()` and `walls()`, and nothing of the maze."""

        def move(self, direction: str) -> bool:
            """Go one cell "up", "right", "down" or "left". False means a wall."""
            return bool(referee.ask("call", "move", direction_of(direction)))

        def hasCheese(self) -> bool:
            """Tell whether this cell holds the cheese."""
            return bool(referee.ask("call", "hasCheese"))

        def walls(self) -> set[str]:
            """List the blocked sides of this cell."""
            return set(map(direction_of, referee.ask("call", "walls")))

        def __getattr__(self, name: str) -> NoReturn:
            raise AttributeError(f"the mouse has move(direction), hasCheese() and walls(), but no {name}")

    for method in (Mouse.move, Mouse.hasCheese, Mouse.walls):
        method.__qualname__ = f"mouse.{method.__name__}"  # as a TypeError names it
    return Mouse()


def _load(referee: _Referee, file: str, source: str, function: str) -> Any:
    """Run the solver's file as an imported module, and get its function."""
    module = sys.modules["__solver__"] = ModuleType("__solver__")
    module.__file__ = str(Path(file).absolute())
    # After Python's own modules, so that a classmate's queue.py hides nothing.
    installed = [at for at, folder in enumerate(sys.path) if folder.endswith("-packages")]
    sys.path.insert(min(installed, default=len(sys.path)), os.path.dirname(module.__file__))
    exec(compile(source, file, "exec"), vars(module))
    solve = getattr(module, function, None)
    if not callable(solve):
        cure = "Put one outside any class, or name another with FILE.py:FUNCTION."
        referee.end("failed", f"it has no function {function}(mouse). {cure}", "")
    if code := getattr(solve, "__code__", None):
        referee.locate([(code.co_filename, code.co_firstlineno)])
    return solve


def _solve(referee: _Referee, job: dict[str, Any]) -> NoReturn:
    """Load the solver, wait until the robot is ready, and pass on the answer."""
    mouse, function = _mouse_for(referee), job["function"]
    solve = _load(referee, job["file"], job["source"], function)
    definition = referee.place
    referee.ask("loaded")
    answer = solve(mouse)
    sys.stdout.flush()
    kind = type(answer).__name__
    if kind in ("bool", "bool_") or (kind == "int" and answer in (0, 1)):  # by name, for NumPy's too
        referee.end("answer", bool(answer))
    referee.place = definition
    referee.end("failed", f"{function} returned {'None' if answer is None else f'a {kind}'}. {_RULE}", "")


def _report(referee: _Referee, error: BaseException) -> NoReturn:
    """Send what the solver has raised, with the part of the traceback that is its own."""
    frames = list(traceback.walk_tb(error.__traceback__))
    referee.locate(_places(reversed(frames)))
    what = traceback.format_exception_only(error)[-1].strip() + _HINTS.get(type(error), "")
    if isinstance(error, SyntaxError):
        referee.locate([(error.filename or "", error.lineno or 0)])
    elif isinstance(error, SystemExit):
        what = f"it called sys.exit. {_RULE}"
    own = [(frame, line) for frame, line in frames if referee.own_name(frame.f_code.co_filename)]
    calls = "".join(traceback.StackSummary.extract(iter(own[-_SHOWN_CALLS:])).format())
    referee.end("failed", what[:_LONGEST_ERROR], calls[-_LONGEST_TEXT:])


def _end_with(parent: int) -> None:
    """End this process if the referee has been killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def main() -> None:
    """Be the solver's process. The one argument is the descriptor of the connection."""
    connection = Connection(int(sys.argv.pop()))
    job = json.loads(connection.recv_bytes())
    referee = _Referee(connection, job["file"])
    threading.Thread(target=_end_with, args=(job["parent"],), daemon=True).start()
    signal.signal(WHERE, lambda *_: referee.end("stopped"))
    _, allowed = resource.getrlimit(resource.RLIMIT_DATA)
    if allowed == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, allowed))
    sys.setrecursionlimit(_DEEPEST)
    random.seed(job["seed"])
    for stream in ("stdout", "stderr"):
        printed = io.BufferedWriter(_Printed(referee, stream, job["quiet"]))
        setattr(sys, stream, io.TextIOWrapper(printed, "utf-8", "replace", line_buffering=True))
    try:
        _solve(referee, job)
    except BaseException as error:
        _report(referee, error)


if __name__ == "__main__":
    main()
