"""The work of a solver's process: load the solver, let it search, and pass on its answer."""

import importlib.util
import os
import random
import sys
import threading
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from micromouse.solvers.inside.reporter import ROOT, Connection, Reporter

_DEEPEST = 100_000  # calls; a recursive search makes one for each cell of its way
_RULE = "It must return True on the cheese, or else False."


def _load_directions() -> Any:
    """Load `hal.Direction` without the rest of `hal`, which takes ten times as long as all else here."""
    name, path = "hal.model.grid", ROOT / "hal" / "model" / "grid.py"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.Direction.__repr__ = str.__repr__  # so that walls() prints as the strings that move() takes
    return module.Direction


def _mouse_for(reporter: Reporter) -> object:
    """Make the mouse that the solver is given."""
    direction_of = _load_directions()

    class Mouse:
        """Offers `move(direction)`, `hasCheese()` and `walls()`, and nothing of the maze."""

        def move(self, direction: str) -> bool:
            """Go one cell "up", "right", "down" or "left". False means a wall."""
            return bool(reporter.call("move", direction_of(direction)))

        def hasCheese(self) -> bool:
            """Tell whether this cell holds the cheese."""
            return bool(reporter.call("hasCheese"))

        def walls(self) -> set[str]:
            """List the blocked sides of this cell."""
            return set(map(direction_of, reporter.call("walls")))

        def __getattr__(self, name: str) -> NoReturn:
            raise AttributeError(f"the mouse has move(direction), hasCheese() and walls(), but no {name}")

    for method in (Mouse.move, Mouse.hasCheese, Mouse.walls):
        method.__qualname__ = f"mouse.{method.__name__}"  # as a TypeError names it
    return Mouse()


def _load(reporter: Reporter, file: str, source: str, function: str) -> Any:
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
        reporter.fail(f"it has no function {function}(mouse). {cure}")
    if code := getattr(solve, "__code__", None):
        reporter.locate([(code.co_filename, code.co_firstlineno)])
    return solve


def _solve(reporter: Reporter, job: dict[str, Any]) -> bool:
    """Load the solver, wait until the robot is ready, and get the solver's answer."""
    random.seed(job["seed"])
    reporter.is_loaded = False
    mouse, function = _mouse_for(reporter), job["entry"] or "find"
    solve = _load(reporter, job["file"], job["source"], function)
    definition = reporter.place
    reporter.wait_for_robot()
    answer = solve(mouse)
    kind = type(answer).__name__
    if not (kind in ("bool", "bool_") or (kind == "int" and answer in (0, 1))):  # by name, for NumPy's too
        reporter.place = definition
        reporter.fail(f"{function} returned {'None' if answer is None else f'a {kind}'}. {_RULE}")
    return bool(answer)


def _describe(error: BaseException) -> str:
    """Say what the solver has raised."""
    if isinstance(error, SystemExit):
        return f"it called sys.exit. {_RULE}"
    what = traceback.format_exception_only(error)[-1].strip()
    return f"{what}. Nobody is there to answer input()." if isinstance(error, EOFError) else what


def serve(port: int, token: str) -> NoReturn:
    """Do the jobs that the referee gives, until it hangs up."""
    calls, watch = Connection(port, token), Connection(port, token)
    job = calls.receive()
    reporter = Reporter(calls, job["file"])
    threading.Thread(target=reporter.answer_where, args=[watch], daemon=True).start()
    sys.setrecursionlimit(_DEEPEST)
    sys.stdout, sys.stderr = (reporter.stream(name, job["quiet"]) for name in ("stdout", "stderr"))
    try:
        while True:
            job = reporter.ask("answer", _solve(reporter, job))
    except BaseException as error:
        reporter.fail_with(error, _describe(error))
