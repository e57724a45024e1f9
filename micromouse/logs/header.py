"""The first line of a log: what was run, by which robot, and where."""

from dataclasses import asdict, dataclass
from typing import Any, Self

from hal.model.grid import Cell, as_cell
from micromouse.logs.encoding import of_type

FORMAT = 2
"""Format 1 differs only in its routes, which `route_encoding` still reads."""


@dataclass(frozen=True)
class LogHeader:
    """All that a page needs beside the records."""

    title: str
    subtitle: str
    level: str
    """How much was simulated, or "real"."""
    seed: int | None
    robot_file: str
    """Its whole text."""
    maze: str | None
    """A drawing of the true maze. A real run has none."""
    size: tuple[int, int] | None
    """In cells, unless the robot searched blind in a real maze."""
    start: Cell
    goals: list[Cell]

    def to_json(self) -> dict[str, Any]:
        """Give what the first line holds."""
        return {"kind": "header", "format": FORMAT, **asdict(self)}

    @classmethod
    def from_json(cls, line: dict[str, Any]) -> Self:
        """Read the first line. Raises LookupError, TypeError or ValueError if it is damaged."""
        return cls(
            **{key: of_type(line[key], str) for key in ("title", "subtitle", "level", "robot_file")},
            seed=line["seed"],
            maze=line["maze"] and of_type(line["maze"], str),
            size=line["size"] and as_cell(line["size"], "size"),
            start=as_cell(line["start"], "start"),
            goals=[as_cell(goal, "goal") for goal in line["goals"]],
        )
