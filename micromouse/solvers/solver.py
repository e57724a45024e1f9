"""A solver: a function in somebody's Python file, and the bounds within which it runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hal import RobotFault
from hal.text import decode

_MAX_BYTES = 1_000_000  # some twenty thousand lines
_MOVES_FOR_EACH_CELL = 20  # a backtracker needs at most 8, if it tries every side and steps back each time


class SolverError(ValueError):
    """A solver cannot be loaded. The message names the cause and its place."""

    def __init__(self, message: str, causes: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.causes = list(causes)
        """As those of a `SolverFault`."""


class SolverFault(RobotFault):
    """A solver has given no answer. The message names its file and line, and the one cause its kind."""


@dataclass(frozen=True)
class Solver:
    """A file that holds a search."""

    name: str
    """As the user has typed it: FILE or FILE:FUNCTION."""
    path: Path
    entry: str | None
    """The function or class that the user has named, if any."""
    source: str


@dataclass(frozen=True)
class Allowance:
    """What a solver or an mms algorithm may use up in one maze. Seconds are real, not simulated."""

    moves: int | None = None
    """The most moves that it may ask for. None stands for a number that suits the maze."""
    idle_seconds: float = 10.0
    """The longest that it may think without making a move."""
    seconds: float = 60.0
    """The longest that it may take in all. A solver is not charged for the robot's time."""

    def most_moves(self, cells: int, at_least: int = 0) -> int:
        """Return the moves that are allowed in a maze of so many cells. `at_least` raises the default."""
        return max(_MOVES_FOR_EACH_CELL * cells, at_least) if self.moves is None else self.moves


def _split(name: str) -> tuple[str, str | None]:
    """Part the file from the name of its search. A colon may also belong to the file's name or its drive."""
    file, _, entry = name.rpartition(":")
    is_name = all(word.isidentifier() for word in entry.split(".")) and not entry.lower().endswith(".py")
    return (file, entry) if file and is_name and not os.path.exists(name) else (name, None)


def read_solver(name: str) -> Solver:
    """Read the file that FILE or FILE:FUNCTION names. Nothing of it is run yet."""
    file, entry = _split(name)
    try:
        with open(file, "rb") as opened:
            data = opened.read(_MAX_BYTES + 1)
    except OSError as error:
        raise SolverError(f"{file}: {error.strerror}. --solver takes FILE.py or FILE.py:FUNCTION") from None
    if len(data) > _MAX_BYTES:
        raise SolverError(f"{file}: a solver has at most {_MAX_BYTES // 1_000_000} MB")
    return Solver(name, Path(file), entry, decode(data))


def read_solvers(names: list[str]) -> tuple[list[Solver], list[str]]:
    """Read each of these solvers once. A folder stands for the Python files in it.

    Also return what else in such a folder has been skipped, and why.
    """
    solvers, skipped = [], []
    for name in names:
        if not Path(name).is_dir():
            solvers.append(read_solver(name))
            continue
        for path in sorted(Path(name).iterdir()):
            if path.name.startswith((".", "__")):
                continue
            if path.is_dir():
                skipped.append(f"{path}: a folder; name the solver in it with a --solver of its own")
            elif path.suffix.lower() == ".py":
                try:
                    solvers.append(read_solver(str(path)))
                except SolverError as error:
                    skipped.append(str(error))
    if names and not solvers:
        raise SolverError("\n".join([f"{names[0]}: this folder holds no .py file", *skipped]))
    return list(dict.fromkeys(solvers)), skipped
