"""Keeping up the position that a solver's own `move` would have kept, such as `self.row` and `self.column`.

People count rows upwards or downwards, so only their own `move` knows what a step does to its variables.
It is therefore run after ours. Its maze is unknown, so it is run once for each answer that a maze could give.
A variable is kept up if it gets the same value in every run that ends as our move has ended.
"""

from collections.abc import Callable, Iterable
from contextlib import redirect_stdout, suppress
from typing import Any, NamedTuple

from micromouse.solvers.inside.unknown import Coordinate, Needed, Unknown, with_every_guess


class Variable(NamedTuple):
    """A global variable of the solver's, or an attribute of one of its objects."""

    holder: object
    name: str
    why_unknown: str
    """What the solver is told if it uses the variable after that has been forgotten."""

    def get(self) -> Any:
        """Get its value, or None if it has none."""
        return getattr(self.holder, self.name, None)

    def set(self, value: object) -> None:
        """Give it a new value."""
        setattr(self.holder, self.name, value)


def follow(own_move: Callable[[], object], moved: bool, variables: list[Variable]) -> None:
    """Change these variables as `own_move` does when it returns `moved`. Forget those that are in doubt."""
    position = [variable for variable in variables if _is_countable(variable.get())]
    before = [variable.get() for variable in position]

    def run() -> list[Any] | None:
        forget(variables)
        for variable, value in zip(position, before, strict=True):
            variable.set(_as(Coordinate, value))  # so that `row >= 0` is a question about the maze
        if bool(own_move()) != moved:
            return None
        return [_as(_kind(old), variable.get()) for variable, old in zip(position, before, strict=True)]

    runs: list[list[Any]] = []
    if position:
        with suppress(Exception, Needed), redirect_stdout(None):  # a stand-in's faults are not the search's
            runs = [values for values in with_every_guess(run) if values is not None]
            if not (runs or moved):  # it knows no walls
                runs = [before]
    forget(variables)
    for variable, *values in zip(position, *runs, strict=True):
        if values and all(value == values[0] for value in values):
            variable.set(values[0])


def forget(variables: Iterable[Variable]) -> None:
    """Make these variables unknown, apart from any that cannot be set."""
    for variable in variables:
        with suppress(AttributeError):
            variable.set(Unknown(variable.why_unknown))


def _is_countable(value: Any) -> bool:
    """Tell whether a value can be kept up: a whole number, or a pair of them."""
    numbers = value if type(value) in (tuple, list) and len(value) == 2 else [value]
    return all(type(number) in (int, Coordinate) for number in numbers)


def _kind(value: Any) -> type:
    """Get the type of a number, or of the numbers in a pair."""
    return type(value if isinstance(value, int) else value[0])


def _as(kind: type, value: Any) -> Any:
    """Copy a number or a pair, with numbers of this type."""
    return kind(value) if isinstance(value, int) else type(value)(map(kind, value))
