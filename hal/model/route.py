"""A route that is driven without a stop, and what a planner must know of the robot to make one."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from hal.model.body import MazeSection, Outline
from hal.model.grid import Cell, Direction, cells_along
from hal.model.limits import Limits
from hal.model.line import Waypoint


@dataclass(frozen=True)
class Agility:
    """A robot's limits, its shape and its motors. See `RobotConfig.agility`."""

    limits: Limits
    maze: MazeSection
    body: Outline
    track: float
    powered_speeds: tuple[float, float]
    """The most mm/s that the volts give the left and the right wheel, with some to spare for steering."""
    time_constant: float
    """The motors'. An acceleration takes as many volts as the speed that it gains in these seconds."""
    brakes_unsteered: bool = False
    """Whether its board may have to stop it without the host."""

    @property
    def cell(self) -> float:
        """The mm from one cell's centre to the next."""
        return self.maze.cell


@dataclass(frozen=True)
class Route:
    """A planned run, from rest in one cell's centre to rest in another's."""

    moves: tuple[Direction, ...]
    braking_moves: int
    """How many of the last moves lie within the goal."""
    line: tuple[Waypoint, ...]
    """Its x and y count from the first cell's centre."""
    acceleration: float
    seconds: float
    """The time from leaving the first cell to entering the goal."""
    is_a_dash: bool = False
    """Whether it is a part of exploring: neither a speed run nor the way home from one."""

    def __repr__(self) -> str:
        return f"Route({len(self.moves) - self.braking_moves} moves, {self.seconds:.2f} s)"

    def cells(self, start: Cell) -> list[Cell]:
        """List the cells from `start` as far as the first cell of the goal."""
        return cells_along(start, self.moves[: len(self.moves) - self.braking_moves])

    def paced(self, pace: float) -> "Route":
        """Return the same route in slow motion: every speed is this share of what it was."""
        if not 0 < pace < math.inf:
            raise ValueError(f"a pace is a share of the planned speeds, such as 0.7, not {pace!r}")
        line = tuple(point._replace(speed=round(point.speed * pace, 2)) for point in self.line)
        return replace(self, line=line, acceleration=self.acceleration * pace**2, seconds=self.seconds / pace)

    def laid_from(self, x: float, y: float, heading: float | None = None) -> list[Waypoint]:
        """List the waypoints from the cell centre at `x`, `y` mm.

        `heading` is that of the first move in radians, give or take whole turns.
        """
        wound = 0.0 if heading is None else heading - self.line[0].heading
        return [
            point._replace(x=point.x + x, y=point.y + y, heading=point.heading + wound) for point in self.line
        ]


class SpeedRun(NamedTuple):
    """One timed run of a race."""

    seconds: float | None
    """From leaving the start cell to entering the goal; None if it did not arrive."""
    contacts: int | None
    """None if nobody can tell."""
    planned_seconds: float
    began: float = 0.0
    ended: float | None = None
    """By the race's clock. A log does not keep these two."""
