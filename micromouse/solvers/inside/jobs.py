"""The work of a solver's process: load the solver, let it search, and pass on its answer."""

import random
import sys
import threading
import traceback
from typing import NoReturn

from micromouse.solvers.inside import unknown
from micromouse.solvers.inside.directions import Directions, our_direction
from micromouse.solvers.inside.loader import Loader
from micromouse.solvers.inside.mouse import mouse_for
from micromouse.solvers.inside.reporter import Connection, Reporter
from micromouse.solvers.inside.search import Search, prepare
from micromouse.solvers.inside.trail import Trail
from micromouse.solvers.source.entry import EntryError

_DEEPEST = 100_000  # calls; a recursive search makes one for each cell of its way
_RULE = "It must return True on the cheese, or else False."


def serve(port: int, token: str) -> NoReturn:
    """Do the jobs that the referee gives, until it hangs up. They are all for the same solver."""
    calls, watch = Connection(port, token), Connection(port, token)
    job = calls.receive()
    reporter = Reporter(calls, job["file"])
    unknown.fail = reporter.fail
    threading.Thread(target=reporter.answer_where, args=[watch], daemon=True).start()
    sys.setrecursionlimit(_DEEPEST)
    sys.stdout, sys.stderr = (reporter.stream(name, job["quiet"]) for name in ("stdout", "stderr"))
    our_direction()  # before the solver can import `hal`
    loader = None
    try:
        loader = Loader(reporter, job["file"], job["source"], job["entry"])
        while True:
            random.seed(job["seed"])
            job = reporter.ask("answer", _solve(reporter, loader))
    except BaseException as error:
        reporter.fail_with(error, _describe(error, loader))


def _solve(reporter: Reporter, loader: Loader) -> bool:
    """Load the solver, wait until the robot is ready, and get the solver's answer."""
    reporter.is_loaded, reporter.calls = False, 0
    loader.load()
    trail = Trail()
    mouse = mouse_for(reporter, Directions(reporter, lambda: map(vars, loader.modules)), trail)
    search = prepare(reporter, loader.modules, loader.entry, mouse)
    definition = reporter.place
    reporter.wait_for_robot()
    answer = search.run()
    reporter.place = definition
    kind = type(answer).__name__
    if type(answer) is unknown.Unknown:
        bool(answer)  # which fails, and says why
    if not (kind in ("bool", "bool_") or (kind == "int" and answer in (0, 1))):  # by name, for NumPy's too
        reporter.fail(f"{loader.entry} returned {'None' if answer is None else f'a {kind}'}. {_RULE}")
    if not answer:
        _check_giving_up(reporter, search, trail)
    if not (search.is_given_mouse or reporter.calls):
        reporter.fail(
            f"{loader.entry} has answered without a call of our mouse. "
            "It must search with move(direction) and hasCheese(), by those names."
        )
    return bool(answer)


def _check_giving_up(reporter: Reporter, search: Search, trail: Trail) -> None:
    """Fail a search whose False rests on what is true only in its own maze."""
    if search.stand_ins:
        search.stand_ins.check_position()
    if search.edge_test and trail.keeps_to_an_edge():
        reporter.locate([search.edge_test])
        reporter.fail(
            "it uses its row or column to look for the maze's edge, and has given up without trying to go "
            "further. The mouse is not told where it starts. Leave that test out: move returns False at the "
            "edge."
        )


def _describe(error: BaseException, loader: Loader | None) -> str:
    """Say what the solver has raised, and what may be done about it."""
    if isinstance(error, EntryError | unknown.Needed):
        return str(error)
    if isinstance(error, SystemExit):
        return f"it called sys.exit. {_RULE}"
    what = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, EOFError):
        return f"{what}. Nobody is there to answer input()."
    if isinstance(error, NameError) and loader and (line := loader.left_out(error.name or "")):
        return (
            f"{what}. It is set from line {line} on, in the file's demonstration, which is not run. "
            "Set it above the search, or inside it."
        )
    return what
