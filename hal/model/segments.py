"""The pieces that a path is made of."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hal.model.curve import Turn


class Pose(NamedTuple):
    x: float
    y: float
    heading: float

    def advanced(self, forward: float, turn: float) -> "Pose":
        x, y, heading = self
        course = heading + turn / 2
        return Pose(x + forward * math.cos(course), y + forward * math.sin(course), heading + turn)


@dataclass
class Leg:
    """A straight line or, with `turn`, a curve to the left (`side` 1) or the right (-1)."""

    start: Pose
    length: float
    speed: float
    turn: Turn | None = None
    side: int = 1

    def at(self, along: float) -> Pose:
        if not self.turn:
            return self.start.advanced(along, 0)
        ahead, aside, turned = self.turn.at(along)
        x, y, heading = self.start
        cos, sin, aside = math.cos(heading), math.sin(heading), aside * self.side
        return Pose(
            x + cos * ahead - sin * aside, y + sin * ahead + cos * aside, heading + turned * self.side
        )

    def curvature(self, along: float) -> float:
        return self.side * self.turn.curvature(along) if self.turn else 0.0


@dataclass
class Pivot:
    """A turn on the spot. Headings are never wrapped, so this one says which way round, too."""

    heading: float
