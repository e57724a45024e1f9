"""The rectangle or circle that holds a robot, and how near it comes to things."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from hal.model.grid import Site
from hal.model.numbers import Range

_CONTEST_CELL = 180.0

Box = tuple[float, float, float, float]
"""An axis-aligned rectangle: its centre's x and y, and half its size each way, in mm."""


@dataclass(frozen=True)
class MazeSection:
    """The maze's sizes in mm: a cell from post to post, and the thickness of walls and posts."""

    cell: Annotated[float, Range(60, 1000)]
    wall: Annotated[float, Range(2, 400)]

    @property
    def room(self) -> float:
        """The mm from a cell's centre to the face of its walls."""
        return (self.cell - self.wall) / 2

    @property
    def scale(self) -> float:
        """The share to which lengths shrink that were tuned in a contest's 180 mm cells: 1, or less."""
        return min(self.cell / _CONTEST_CELL, 1.0)

    def box(self, site: Site) -> Box:
        """Return the rectangle that the wall or post at this site fills."""
        i, j = site
        half_cell, half_wall = self.cell / 2, self.wall / 2
        half_x = half_wall if i % 2 else half_cell - half_wall
        half_y = half_wall if j % 2 else half_cell - half_wall
        return i * half_cell, j * half_cell, half_x, half_y


@dataclass(frozen=True)
class Body:
    """A robot's bounding rectangle in mm: its width, and its reach ahead of the axle and behind it."""

    width: Annotated[float, Range(10, 500)]
    front: Annotated[float, Range(5, 300)]
    rear: Annotated[float, Range(5, 300)]

    @property
    def radius(self) -> float:
        """The radius in mm of the circle that a turn on the spot sweeps."""
        return math.hypot(self.width / 2, max(self.front, self.rear))

    def gap(self, x: float, y: float, heading: float, boxes: Iterable[Box], most: float) -> float:
        """Measure the mm from the body at this pose to the nearest box, by the separating axis test.

        The result is never more than `most`, nor than the true gap. It is negative if they overlap.
        """
        cos, sin = math.cos(heading), math.sin(heading)
        half_length, half_width = (self.front + self.rear) / 2, self.width / 2
        axle_to_centre = (self.front - self.rear) / 2
        x, y = x + axle_to_centre * cos, y + axle_to_centre * sin
        abs_cos, abs_sin = abs(cos), abs(sin)
        span_x = abs_cos * half_length + abs_sin * half_width
        span_y = abs_sin * half_length + abs_cos * half_width
        for box_x, box_y, half_x, half_y in boxes:
            # The maze's axes come first, because they rule out most boxes. Then come the body's own.
            dx = box_x - x
            gap_x = abs(dx) - half_x - span_x
            if gap_x < most:
                dy = box_y - y
                gap_y = abs(dy) - half_y - span_y
                if gap_y < most:
                    gap_ahead = abs(dx * cos + dy * sin) - half_length - abs_cos * half_x - abs_sin * half_y
                    gap_aside = abs(dy * cos - dx * sin) - half_width - abs_sin * half_x - abs_cos * half_y
                    most = min(most, max(gap_x, gap_y, gap_ahead, gap_aside))
        return most


@dataclass(frozen=True)
class RoundBody:
    """A robot's bounding circle in mm, whose centre is so far `ahead` of the axle. It acts as a `Body`."""

    diameter: Annotated[float, Range(10, 500)]
    ahead: Annotated[float, Range(-200, 200)] = 0.0

    @property
    def width(self) -> float:
        """The mm from side to side."""
        return self.diameter

    @property
    def front(self) -> float:
        """The mm that it reaches ahead of the axle."""
        return self.diameter / 2 + self.ahead

    @property
    def rear(self) -> float:
        """The mm that it reaches behind the axle."""
        return self.diameter / 2 - self.ahead

    @property
    def radius(self) -> float:
        """The radius in mm of the circle that a turn on the spot sweeps."""
        return max(self.front, self.rear)

    def gap(self, x: float, y: float, heading: float, boxes: Iterable[Box], most: float) -> float:
        """Measure the mm from the body at this pose to the nearest box, but no more than `most`."""
        x, y = x + self.ahead * math.cos(heading), y + self.ahead * math.sin(heading)
        for box in boxes:
            most = min(most, distance_to(box, x, y) - self.diameter / 2)
        return most


Outline = Body | RoundBody
"""`[body]`: what holds the whole robot."""


def distance_to(box: Box, x: float, y: float) -> float:
    """Measure the mm from a point to a box."""
    box_x, box_y, half_x, half_y = box
    return math.hypot(max(abs(x - box_x) - half_x, 0), max(abs(y - box_y) - half_y, 0))
