"""The first line of a log: what was run, by which robot, and where."""

from dataclasses import dataclass

from hal.model.grid import Cell


@dataclass(frozen=True)
class LogHeader:
    """The first line of a log. It holds all that a page needs beside the records."""

    title: str
    subtitle: str
    level: str
    """How much was simulated, or "real"."""
    seed: int | None
    robot_file: str
    """The whole text of the robot file."""
    maze: str | None
    """A drawing of the true maze. A real run has none."""
    size: tuple[int, int] | None
    """The maze's size in cells. It is None if the robot searched a real maze that it knew nothing about."""
    start: Cell
    goals: list[Cell]
