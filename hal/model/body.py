"""The rectangle that holds a robot, and how near it comes to things."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from hal.model.grid import Site
from hal.model.ranges import Range

Box = tuple[float, float, float, float]
"""The centre's x and y, and half the size each way."""


@dataclass(frozen=True)
class MazeSection:
    cell: Annotated[float, Range(60, 600)]
    wall: Annotated[float, Range(2, 40)]

    @property
    def room(self) -> float:
        """The mm from a cell's centre to the face of its walls."""
        return (self.cell - self.wall) / 2

    def box(self, site: Site) -> Box:
        """Of a wall or a post."""
        (i, j), half, skin = site, self.cell / 2, self.wall / 2
        return i * half, j * half, skin if i % 2 else half - skin, skin if j % 2 else half - skin


@dataclass(frozen=True)
class Body:
    width: Annotated[float, Range(10, 500)]
    front: Annotated[float, Range(5, 300)]
    rear: Annotated[float, Range(5, 300)]

    @property
    def radius(self) -> float:
        """Of the circle that a turn on the spot sweeps."""
        return math.hypot(self.width / 2, max(self.front, self.rear))

    def gap(self, x: float, y: float, heading: float, boxes: Iterable[Box], most: float) -> float:
        """No more than `most`, nor than the gap to the nearest box; negative if they overlap."""
        cos, sin = math.cos(heading), math.sin(heading)
        length, width, shift = (self.front + self.rear) / 2, self.width / 2, (self.front - self.rear) / 2
        x, y = x + shift * cos, y + shift * sin
        c, s = abs(cos), abs(sin)
        span_x, span_y = c * length + s * width, s * length + c * width
        for box_x, box_y, half_x, half_y in boxes:
            dx, dy = box_x - x, box_y - y
            if (gap_x := abs(dx) - half_x - span_x) < most and (gap_y := abs(dy) - half_y - span_y) < most:
                gap_ahead = abs(dx * cos + dy * sin) - length - c * half_x - s * half_y
                gap_aside = abs(dy * cos - dx * sin) - width - s * half_x - c * half_y
                most = min(most, max(gap_x, gap_y, gap_ahead, gap_aside))
        return most
