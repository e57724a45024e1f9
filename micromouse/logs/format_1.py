"""Reading the routes in logs of format 1, which were made of sections instead of waypoints."""

import math
from collections.abc import Iterator
from typing import Any

from hal.model.curve import Turn
from hal.model.grid import STEPS, Direction
from hal.model.route import Waypoint
from hal.model.segments import Leg, Pose

_SPACING = 20.0  # mm between the waypoints that stand for a section
_MOST_POINTS = 200  # on one section


def line_of_sections(route: dict[str, Any]) -> list[Waypoint]:
    """Make a line of a route's straights and turns. The robot sped up or braked to the speed of each."""
    moves, sections, acceleration = route["moves"], route["sections"], route["acceleration"]
    if not moves:
        return []
    dx, dy = STEPS[Direction(moves[0])]
    start = Pose(0.0, 0.0, math.atan2(dy, dx))
    line = [Waypoint(*start, 0.0, 0.0), *_along(start, sections)]
    line[-1] = line[-1]._replace(speed=0.0)
    for _ in ("forwards", "backwards"):
        for index in range(1, len(line)):
            before, point = line[index - 1 : index + 1]
            reached = math.sqrt(before.speed**2 + 2 * acceleration * math.dist(before[:2], point[:2]))
            line[index] = point._replace(speed=min(point.speed, reached))
        line.reverse()
    return line


def _along(pose: Pose, sections: list[Any]) -> Iterator[Waypoint]:
    """Lay sections end to end. Each is a length, a speed, the arguments of a `Turn` or None, and a side."""
    for length, speed, turn, side in sections:
        leg = Leg(pose, length, speed, Turn(*turn) if turn else None, side)
        points = min(math.ceil(length / _SPACING), _MOST_POINTS)
        for index in range(1, points + 1):
            along = length * index / points
            yield Waypoint(*leg.at(along), leg.curvature(along), speed)
        pose = leg.at(length)
