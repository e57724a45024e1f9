"""A solver: a search in somebody's Python file, and the bounds within which it runs."""

import os
from collections.abc import Sequence
from dataclasses import astuple, dataclass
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
    """As the user has typed it: FILE, FILE:FUNCTION or FILE:CLASS."""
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

    def as_options(self) -> list[str]:
        """Write the options of a command that differ from the default."""
        given = zip(("--max-moves", "--idle", "--timeout"), astuple(self), astuple(Allowance()), strict=True)
        return [word for option, value, default in given if value != default for word in (option, str(value))]


def what_was_run(function: str, has_failed: bool) -> str:
    """Say which function of a solver has been run and, if it has failed, what has been assumed."""
    ran = f"micromouse ran {function}"
    if not has_failed:
        return f"{ran}."
    return (
        f"{ran} with our mouse's move and hasCheese; --solver FILE.py:FUNCTION runs another. Our mouse is "
        "blind, so no test for the edge and no table of a maze's size fits it: its position counts from the "
        "start and can be negative, and only move moves it."
    )


def _split(name: str) -> tuple[str, str | None]:
    """Part the file from the name of its search. A colon may also belong to the file's name or its drive."""
    file, _, entry = name.rpartition(":")
    is_name = all(word.isidentifier() for word in entry.split(".")) and not entry.lower().endswith(".py")
    return (file, entry) if file and is_name and not os.path.exists(name) else (name, None)


def read_solver(name: str) -> Solver:
    """Read the file that FILE, FILE:FUNCTION or FILE:CLASS names. Nothing of it is run yet."""
    file, entry = _split(name)
    try:
        with open(file, "rb") as opened:
            data = opened.read(_MAX_BYTES + 1)
    except OSError as error:
        raise SolverError(
            f"{file}: {error.strerror}. --solver takes FILE.py, FILE.py:FUNCTION or FILE.py:CLASS"
        ) from None
    if len(data) > _MAX_BYTES:
        raise SolverError(f"{file}: a solver has at most {_MAX_BYTES // 1_000_000} MB")
    return Solver(name, Path(file), entry, decode(data))
