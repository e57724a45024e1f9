"""Values for what a solver expects and we do not have, such as the maze that its constructor takes.

They can be stored, passed on and printed. A search whose course would depend on one is stopped, and told why.
"""

import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeVar

from micromouse.solvers.source import names

fail: Callable[[str], NoReturn] = sys.exit
"""Ends the solver with a message. The process puts its reporter here."""

BLIND = "Let the search use only move and hasCheese, and keep the cells it has visited in a set."

_ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"]
_PASSING_ON = [
    *_ARITHMETIC,
    *(f"r{name}" for name in _ARITHMETIC),
    *["neg", "abs", "eq", "ne", "lt", "le", "gt", "ge", "call", "getitem", "setitem", "delitem"],
]
_ASKING = ["bool", "len", "contains"]
_NEEDING = ["hash", "iter", "reversed", "int", "float", "fspath"]
_MOST_GUESSES = 2000  # in all the runs of one action

_Result = TypeVar("_Result")
guess: Callable[[], bool] | None = None
"""While `with_every_guess` runs, this answers any question about an unknown value."""


class Needed(BaseException):
    """A constructor or a stand-in needs an unknown value. `source.constructors` or `position` catch this."""

    def __init__(self, why: str) -> None:
        super().__init__(f"it uses {why}")
        self._why = why

    def derived(self, path: str) -> "Unknown":
        """Make the value of a variable that the statement would have set."""
        return Unknown(f"{path}, which comes from {self._why}")

    def derived_or_origin(self, path: str) -> object:
        """Do the same, unless the variable is the mouse's start, which may as well be (0, 0)."""
        start = origin(path)
        return self.derived(path) if start is None else start


class Unknown:
    """A value that we do not have. Whatever is computed from it is unknown too."""

    def __init__(self, why: str) -> None:
        """`why` completes the sentence "it uses ...", with the cause and the cure."""
        self._unknown_because = why

    def _pass_on(self, *arguments: object, **keywords: object) -> Self:
        return self

    def _ask(self, *arguments: object) -> bool:
        return guess() if guess else _refuse(self._unknown_because)

    def _need(self, *arguments: object) -> NoReturn:
        _refuse(self._unknown_because)

    def __index__(self) -> int:
        return int(self._ask())

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):  # a library wants to copy it, or to make an array of it
            self._need()
        return self

    def __format__(self, specification: str) -> str:
        return "?"

    def __repr__(self) -> str:
        return "?"

    __class__ = property(_need)  # as `isinstance(maze, list)` asks


for _name in _PASSING_ON:
    setattr(Unknown, f"__{_name}__", Unknown._pass_on)  # noqa: SLF001
for _name in _ASKING:
    setattr(Unknown, f"__{_name}__", Unknown._ask)  # noqa: SLF001
for _name in _NEEDING:
    setattr(Unknown, f"__{_name}__", Unknown._need)  # noqa: SLF001


class Coordinate(int):
    """A row or a column in a stand-in's hands. Whether it lies within a limit is a question of the maze."""

    def __add__(self, steps: Any) -> Any:
        return Coordinate(int(self) + steps) if type(steps) is int else int(self) + steps

    def __sub__(self, steps: Any) -> Any:
        return Coordinate(int(self) - steps) if type(steps) is int else int(self) - steps

    def _compare(self, limit: Any) -> Any:
        return guess() if guess else NotImplemented

    __radd__ = __add__
    __lt__ = __le__ = __gt__ = __ge__ = _compare


class Among:
    """What a stand-in looks something up in. Whether a place or its content is there, is for the maze."""

    def __init__(self, collection: Any) -> None:
        self._collection = collection

    def __contains__(self, item: Any) -> bool:
        parts = item if issubclass(type(item), tuple | list) else [item]
        if guess and any(type(part) in (Unknown, Coordinate) for part in parts):
            return guess()
        return item in self._collection


def origin(name: str) -> object | None:
    """Give the mouse's start, or one coordinate of it, if that is what this name stands for."""
    if names.is_position(name):
        return 0, 0
    return 0 if names.is_coordinate(name) else None


def with_every_guess(action: Callable[[], _Result]) -> list[_Result]:
    """Run an action once for each way in which its questions about unknown values could be answered."""
    global guess
    results = []
    untried: list[list[bool]] = [[]]  # the first answers of each run that is still to come
    allowed = iter(range(_MOST_GUESSES))

    def answer() -> bool:
        if next(allowed, None) is None:
            raise Needed("too many guesses")
        if len(given) < len(planned):
            given.append(planned[len(given)])
        else:
            untried.append([*given, False])
            given.append(True)
        return given[-1]

    guess = answer
    try:
        while untried:
            planned = untried.pop()
            given: list[bool] = []
            results.append(action())
    finally:
        guess = None
    return results


def _refuse(why: str) -> NoReturn:
    """Give up the stand-in or the statement of a constructor that is being run, or else end the solver."""
    stack = traceback.walk_stack(sys._getframe())  # noqa: SLF001 (it is documented)
    if guess or any(frame.f_code.co_name in names.CONSTRUCTORS for frame, _ in stack):
        raise Needed(why)
    fail(f"it uses {why}")
