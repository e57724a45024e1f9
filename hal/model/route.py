"""A route that is driven without a stop, and what a planner must know of the robot to make one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from hal.model.curve import Turn
from hal.model.grid import STEPS, Cell, Direction, cells_along
from hal.model.limits import Limits
from hal.model.race_turns import Shape
from hal.model.segments import Leg, Pose


@dataclass(frozen=True)
class Agility:
    """A robot's limits, and the turns that its body can take. See `RobotConfig.agility`."""

    limits: Limits
    cell: float
    track: float
    shapes: tuple[Shape, ...]


class RoutePiece(NamedTuple):
    """A straight, on which `speed` is the most, or a turn that is taken at `speed`."""

    length: float
    speed: float
    turn: Turn | None = None
    side: int = 1


@dataclass(frozen=True)
class Route:
    """From rest in one cell's centre to rest in another's."""

    moves: tuple[Direction, ...]
    braking_moves: int
    """How many of the last moves lie within the goal."""
    pieces: tuple[RoutePiece, ...]
    acceleration: float
    seconds: float
    """From leaving the first cell to entering the goal."""

    def cells(self, start: Cell) -> list[Cell]:
        """As far as the first cell of the goal."""
        return cells_along(start, self.moves[: len(self.moves) - self.braking_moves])

    def paced(self, pace: float) -> "Route":
        """The same, in slow motion: every speed is this share of what it was."""
        pieces = tuple(piece._replace(speed=piece.speed * pace) for piece in self.pieces)
        return replace(
            self, pieces=pieces, acceleration=self.acceleration * pace**2, seconds=self.seconds / pace
        )

    def legs(self, x: float, y: float, heading: float | None = None) -> Iterator[Leg]:
        """From the centre at `x`, `y`. `heading` is that of the first move, give or take whole turns."""
        pose = Pose(x, y, math.atan2(*reversed(STEPS[self.moves[0]])) if heading is None else heading)
        for piece in self.pieces:
            yield (leg := Leg(pose, *piece))
            pose = leg.at(leg.length)

    def points(self, x: float, y: float) -> list[tuple[float, float]]:
        """For drawing it, from the centre at `x`, `y`."""
        points = [(x, y)]
        for leg in self.legs(x, y) if self.moves else ():
            pieces = math.ceil(leg.length / (20 if leg.turn else 100))
            points += (leg.at(leg.length * (piece + 1) / pieces)[:2] for piece in range(pieces))
        return points
