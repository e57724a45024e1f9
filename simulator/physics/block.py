"""A wall or a post as a rectangle on the floor: where a ray meets it, and how near a body comes."""

import math
from dataclasses import dataclass

from hal.model.body import Outline, RoundBody

Echo = tuple[float, float, float]
"""What a ray meets: the distance in mm, the cosine of the angle of incidence, and the brightness."""

TINY = 1e-12  # stands in for a zero that would be divided by


@dataclass(frozen=True, slots=True)
class Block:
    """A rectangle round (x, y), whose length runs along the unit vector (cos, sin). Sizes are in mm."""

    x: float
    y: float
    cos: float
    sin: float
    half_length: float
    half_width: float
    brightness: float = 1.0

    def locate(self, x: float, y: float) -> tuple[float, float]:
        """Return a point in the block's own axes: the mm from its centre along it, and across it."""
        x, y = x - self.x, y - self.y
        return x * self.cos + y * self.sin, y * self.cos - x * self.sin

    def point(self, along: float, across: float) -> tuple[float, float]:
        """Return the x and y of a point that is given in the block's own axes."""
        return self.x + along * self.cos - across * self.sin, self.y + along * self.sin + across * self.cos

    def echo(self, x: float, y: float, dx: float, dy: float) -> Echo | None:
        """Return where the ray from (x, y) along the unit vector (dx, dy) enters, or None if it misses.

        This is the slab method: the block is where the slab between its ends crosses that between its sides.
        """
        cos, sin = self.cos, self.sin
        x, y = self.x - x, self.y - y  # the block's centre, as seen from the ray's start
        along = (dx * cos + dy * sin) or TINY  # the ray's direction, in the block's axes
        across = (dy * cos - dx * sin) or TINY
        # For each slab: how far along the ray to its middle, and from there to its edge.
        to_ends = (x * cos + y * sin) / along
        in_ends = self.half_length / abs(along)
        to_sides = (y * cos - x * sin) / across
        in_sides = self.half_width / abs(across)
        # The ray is inside once it has entered both slabs, unless it has already left one.
        distance, cos_incidence = to_sides - in_sides, across
        if to_ends - in_ends > distance:
            distance, cos_incidence = to_ends - in_ends, along
        if distance < 0:
            distance = 0.0
        if distance > to_ends + in_ends or distance > to_sides + in_sides:
            return None
        return distance, abs(cos_incidence), self.brightness

    def gap(self, other: "Block") -> float:
        """Return the widest gap in mm along either block's axes: the separating axis test.

        It is at most their distance, and negative if they overlap.
        """
        x, y = other.x - self.x, other.y - self.y
        cos = abs(self.cos * other.cos + self.sin * other.sin)
        sin = abs(self.cos * other.sin - self.sin * other.cos)
        length, width = self.half_length, self.half_width
        other_length, other_width = other.half_length, other.half_width
        return max(
            abs(x * self.cos + y * self.sin) - length - cos * other_length - sin * other_width,
            abs(y * self.cos - x * self.sin) - width - sin * other_length - cos * other_width,
            abs(x * other.cos + y * other.sin) - other_length - cos * length - sin * width,
            abs(y * other.cos - x * other.sin) - other_width - sin * length - cos * width,
        )


@dataclass(frozen=True, slots=True)
class Disc:
    """A circle round (x, y). Sizes are in mm."""

    x: float
    y: float
    radius: float

    def gap(self, block: Block) -> float:
        """Return the mm to a block. It is negative if they overlap."""
        along, across = block.locate(self.x, self.y)
        beyond_end, beyond_side = abs(along) - block.half_length, abs(across) - block.half_width
        return math.hypot(max(beyond_end, 0), max(beyond_side, 0)) - self.radius


def outline(body: Outline, x: float, y: float, heading: float) -> Block | Disc:
    """Return the rectangle or the circle of a body whose axle is at (x, y)."""
    cos, sin = math.cos(heading), math.sin(heading)
    if isinstance(body, RoundBody):
        return Disc(x + body.ahead * cos, y + body.ahead * sin, body.diameter / 2)
    shift = (body.front - body.rear) / 2  # from the axle to the centre
    half_length, half_width = (body.front + body.rear) / 2, body.width / 2
    return Block(x + shift * cos, y + shift * sin, cos, sin, half_length, half_width)
