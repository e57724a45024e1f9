"""Keeping up the position that a solver's own `move` would have kept, such as `self.row` and `self.column`.

People count rows upwards or downwards, so only their own `move` knows what a step does to its variables.
It is therefore run after ours. Its maze is unknown, so it is run once for each answer that a maze could give.
A variable is kept up if it gets the same value in every run that ends as our move has ended.
"""

import traceback
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout, suppress
from typing import Any, NamedTuple

from micromouse.solvers.inside.unknown import Coordinate, Needed, Unknown, with_every_guess

KEEP_TRACK = (
    "Let the search keep track itself. It can count its position from (0, 0), and pass it along, as in "
    "search(row + 1, column)."
)


class Variable(NamedTuple):
    """A global variable of the solver's, or an attribute of one of its objects."""

    holder: object
    name: str
    path: str
    why_unknown: str
    """What the solver is told, after the path, if it uses the variable after that has been forgotten."""

    def get(self) -> Any:
        """Get its value, or None if it has none."""
        return getattr(self.holder, self.name, None)

    def set(self, value: object) -> None:
        """Give it a new value."""
        setattr(self.holder, self.name, value)

    def numbers(self) -> tuple[int, ...] | None:
        """Get its value if that can be kept up, as a whole number or a pair of them can."""
        value = self.get()
        numbers = tuple(value) if issubclass(type(value), tuple | list) and len(value) == 2 else (value,)
        return numbers if all(type(number) in (int, Coordinate) for number in numbers) else None


class _Outcome(NamedTuple):
    """What a move has made of a variable."""

    value: Any
    is_same_object: bool


def follow(own_move: Callable[[], object], file: str, moved: bool, variables: list[Variable]) -> None:
    """Change these variables as `own_move` in `file` does if it returns `moved`. Forget any in doubt."""
    position = [variable for variable in variables if variable.numbers()]
    before = [variable.get() for variable in position]

    def run() -> list[_Outcome] | None:
        forget(variables)
        copies = [_as(Coordinate, value) for value in before]  # so that `row >= 0` asks about the maze
        for variable, copy in zip(position, copies, strict=True):
            variable.set(copy)
        if bool(own_move()) != moved:
            return None
        after = [variable.get() for variable in position]
        return [_Outcome(_as(int, new), new is copy) for new, copy in zip(after, copies, strict=True)]

    runs: list[list[_Outcome]] = []
    try:
        with redirect_stdout(None):
            runs = list(filter(None, with_every_guess(run))) if position else []
        if not (runs or moved):  # it knows no walls
            runs = [[_Outcome(value, is_same_object=True) for value in before]]
    except (Exception, Needed) as error:  # a stand-in's faults are not the search's
        forget(variable._replace(why_unknown=_why_not_followed(error, file)) for variable in position)
    forget(variables)
    for variable, old, *outcomes in zip(position, before, *runs, strict=True):
        if outcomes and all(outcome.value == outcomes[0].value for outcome in outcomes):
            new, is_same_object = outcomes[0]
            if is_same_object and isinstance(old, list):  # which the search may know by another name
                old[:] = new
                new = old
            variable.set(new)


def forget(variables: Iterable[Variable]) -> None:
    """Make these variables unknown, apart from any that cannot be set. The first reason for that stays."""
    for variable in variables:
        if type(variable.get()) is not Unknown:
            with suppress(AttributeError):
                variable.set(Unknown(f"{variable.path}, {variable.why_unknown}"))


def _why_not_followed(error: BaseException, file: str) -> str:
    """Name the line at which a `move` has failed without its maze."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    where = f", because of line {lines[-1]}" if lines else ""
    return f"which its own move keeps up to date, but that cannot run without its maze{where}. {KEEP_TRACK}"


def _as(kind: type, value: Any) -> Any:
    """Copy a number or a pair, with numbers of this type."""
    if isinstance(value, int):
        return kind(value)
    make = getattr(value, "_make", type(value))  # a named tuple has its own way
    return make(map(kind, value))
