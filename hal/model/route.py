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

_CURVE_SPACING, _STRAIGHT_SPACING = 20, 100  # the most mm between the points of a drawing; a judgement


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
    """A planned run, from rest in one cell's centre to rest in another's."""

    moves: tuple[Direction, ...]
    braking_moves: int
    """How many of the last moves lie within the goal."""
    pieces: tuple[RoutePiece, ...]
    acceleration: float
    seconds: float
    """The time from leaving the first cell to entering the goal."""

    def cells(self, start: Cell) -> list[Cell]:
        """List the cells from `start` as far as the first cell of the goal."""
        return cells_along(start, self.moves[: len(self.moves) - self.braking_moves])

    def paced(self, pace: float) -> "Route":
        """Return the same route in slow motion: every speed is this share of what it was."""
        pieces = tuple(piece._replace(speed=piece.speed * pace) for piece in self.pieces)
        return replace(
            self, pieces=pieces, acceleration=self.acceleration * pace**2, seconds=self.seconds / pace
        )

    def legs(self, x: float, y: float, heading: float | None = None) -> Iterator[Leg]:
        """Lay the pieces end to end, from the cell centre at `x`, `y` mm.

        `heading` is that of the first move in radians, give or take whole turns.
        """
        if heading is None:
            dx, dy = STEPS[self.moves[0]]
            heading = math.atan2(dy, dx)
        pose = Pose(x, y, heading)
        for piece in self.pieces:
            leg = Leg(pose, piece.length, piece.speed, piece.turn, piece.side)
            yield leg
            pose = leg.at(leg.length)

    def points(self, x: float, y: float) -> list[tuple[float, float]]:
        """List points along the route for drawing it, from the cell centre at `x`, `y` mm."""
        points = [(x, y)]
        if not self.moves:
            return points
        for leg in self.legs(x, y):
            count = math.ceil(leg.length / (_CURVE_SPACING if leg.turn else _STRAIGHT_SPACING))
            for index in range(1, count + 1):
                pose = leg.at(leg.length * index / count)
                points.append((pose.x, pose.y))
        return points
