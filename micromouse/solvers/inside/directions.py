"""Reading a direction as people write it: "UP", "north", `Direction.LEFT`, or a step such as (0, 1)."""

import importlib.util
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, StrEnum
from functools import cache
from typing import Any

from micromouse.solvers.inside.reporter import ROOT, Reporter

_SIDES = ("up", "right", "down", "left")
_NOTATIONS: dict[str, tuple[object, ...]] = {
    "words": _SIDES,
    "compass points": ("north", "east", "south", "west"),
    "the letters U, R, D and L": tuple("urdl"),
    "the letters N, E, S and W": tuple("nesw"),
    "steps": ((-1, 0), (0, 1), (1, 0), (0, -1)),  # as (row, column)
}
_MEANINGS = {
    value: (side, notation)
    for notation, values in _NOTATIONS.items()
    for side, value in zip(_SIDES, values, strict=True)
}
_UNMISTAKABLE = {"words", "compass points"}


@cache
def our_direction() -> Any:
    """Load `hal.Direction` without the rest of `hal`, which takes ten times as long as all else here."""
    name, path = "hal.model.grid", ROOT / "hal" / "model" / "grid.py"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.Direction.__repr__ = str.__repr__  # so that walls() prints as the strings that move() takes
    return module.Direction


def given_direction() -> Any:
    """Make the `Direction` that the interview question takes as given, with `UP`, `up` and so on."""
    spellings = [(spell(side), side) for spell in (str.upper, str.lower, str.title) for side in _SIDES]
    return StrEnum("Direction", spellings)


class Directions:
    """Reads the directions of one search.

    A step may be meant as (row, column) or as (x, y). The one is the other in a turned maze, in which a
    right search is still right. That holds only while it keeps to steps, so they may not be mixed with
    names. Nor may letters be, since "w" and "d" are also keys for up and right.
    """

    def __init__(self, reporter: Reporter, namespaces: Callable[[], Iterable[Mapping[str, Any]]]) -> None:
        """`namespaces` gives the global variables of each of the solver's files."""
        self._reporter, self._namespaces = reporter, namespaces
        self._notations: set[str] = set()
        self._constants: list[dict[object, str]] | None = None

    def read(self, value: Any) -> Any:
        """Get the `hal.Direction` that a solver means. If that is not certain, the solver fails."""
        meaning = self._meaning(value)
        if not meaning:
            number = value.value if isinstance(value, Enum) else value
            if hasattr(type(number), "__index__"):
                self._reporter.fail(
                    f"the direction {value!r} is ambiguous, since people number the four differently. "
                    'Map your numbers to names, as in move(["up", "right", "down", "left"][number]), or use '
                    "an enum whose members are UP, RIGHT, DOWN and LEFT."
                )
            return our_direction()(value)  # which raises a ValueError that lists the four
        side, notation = meaning
        self._note(notation)
        return our_direction()(side)

    def _note(self, notation: str) -> None:
        """Take note that the search uses this notation, and fail it if it also uses one that may disagree."""
        self._notations.add(notation)
        doubtful = self._notations - _UNMISTAKABLE
        if len(doubtful) > 1 or ("steps" in doubtful and doubtful != self._notations):
            mixed = " and as ".join(sorted(self._notations))
            self._reporter.fail(
                f"it has directions as {mixed}, which is ambiguous. "
                'Write them all as "up", "right", "down" and "left", as walls() does.'
            )

    def _meaning(self, value: Any) -> tuple[str, str] | None:
        """Find the side and the notation: by the value's own name, by a constant's, or by the value."""
        name = getattr(value, "name", None)
        if isinstance(name, str) and name.lower() in _MEANINGS:
            return _MEANINGS[name.lower()][0], "words"
        if isinstance(value, Enum):
            value = value.value
        if isinstance(value, str) and (meaning := _MEANINGS.get(value.strip().lower())):
            return meaning
        if self._constants is None:
            self._constants = list(_tables(self._namespaces()))
        try:
            value = tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else value
            hash(value)
        except TypeError:
            return None
        sides = {table[value] for table in self._constants if value in table}
        return (sides.pop(), "words") if len(sides) == 1 else _MEANINGS.get(value)


def _tables(namespaces: Iterable[Mapping[str, Any]]) -> Iterator[dict[object, str]]:
    """Find each file or class that names all four directions, as in `UP, RIGHT, DOWN, LEFT = range(4)`."""
    for variables in namespaces:
        classes = [value for value in variables.values() if issubclass(type(value), type)]
        for scope in (variables, *map(_constants_of, classes)):
            constants = {
                name.lower(): value for name, value in scope.items() if type(value) in (int, str, tuple)
            }
            for names in _NOTATIONS.values():
                table = {constants.get(str(name)): side for name, side in zip(names, _SIDES, strict=True)}
                if len(table) == len(_SIDES) and None not in table:
                    yield table


def _constants_of(cls: type) -> Mapping[str, Any]:
    return {member.name: member.value for member in cls} if issubclass(cls, Enum) else vars(cls)
