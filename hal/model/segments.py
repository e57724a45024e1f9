"""The pieces that a path is made of."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hal.model.curve import Turn


class Pose(NamedTuple):
    """A position in mm and a heading in radians, from +x to the left."""

    x: float
    y: float
    heading: float

    def advanced(self, forward: float, turn: float) -> "Pose":
        """Return the pose after rolling `forward` mm while turning `turn` radians, by the midpoint rule."""
        x, y, heading = self
        course = heading + turn / 2
        return Pose(x + forward * math.cos(course), y + forward * math.sin(course), heading + turn)

    def scaled(self, share: float) -> "Pose":
        """Return the pose with x and y times `share`, and the same heading."""
        return Pose(share * self.x, share * self.y, self.heading)

    def then(self, step: "Pose") -> "Pose":
        """Compose two poses: return the one at `step` as seen from this one, x ahead and y to the left."""
        x, y, heading = self
        ahead, aside, turn = step
        cos, sin = math.cos(heading), math.sin(heading)
        return Pose(x + cos * ahead - sin * aside, y + sin * ahead + cos * aside, heading + turn)

    def offset_of(self, other: "Pose") -> "Pose":
        """Return `other` as seen from this pose: the reverse of `then`."""
        dx, dy = other.x - self.x, other.y - self.y
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return Pose(cos * dx + sin * dy, cos * dy - sin * dx, other.heading - self.heading)


@dataclass
class Leg:
    """A straight line or, with `turn`, a curve to the left (`side` 1) or the right (-1)."""

    start: Pose
    length: float
    speed: float
    turn: Turn | None = None
    side: int = 1

    def at(self, along: float) -> Pose:
        """Return the pose so many mm into the leg."""
        if not self.turn:
            return self.start.advanced(along, 0)
        ahead, aside, turned = self.turn.at(along)
        return self.start.then(Pose(ahead, aside * self.side, turned * self.side))

    def curvature(self, along: float) -> float:
        """Return the curvature in radians a mm, left positive, so many mm into the leg."""
        return self.side * self.turn.curvature(along) if self.turn else 0.0


@dataclass
class Pivot:
    """A turn on the spot. Headings are never wrapped, so this one says which way round, too."""

    heading: float
    spot: tuple[float, float]
    """The x and y to which the robot keeps, or creeps, meanwhile."""
    gentle: bool = False
    """Whether it is slow, for the sensors to look round."""


@dataclass
class Shift:
    """A slow move forwards or backwards to `end`. It steers onto the line that runs through that pose."""

    end: Pose


Segment = Leg | Pivot | Shift
