"""A route as a log holds it, and back."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from hal.model.curve import Turn
from hal.model.grid import STEPS, Direction
from hal.model.line import Bound, Waypoint
from hal.model.route import Route
from hal.model.segments import Leg, Pose

_SPACING = 20.0  # mm between the waypoints that stand for a turn of format 1
_MOST_POINTS = 200  # on one of its sections


def route_to_json(route: Route) -> dict[str, Any]:
    """Turn a route into the first argument of a `follow`."""
    return {
        "moves": route.moves,
        "braking_moves": route.braking_moves,
        "line": route.line,
        "acceleration": route.acceleration,
        "seconds": route.seconds,
        **({"is_a_dash": True} if route.is_a_dash else {}),
    }


def route_from_json(route: dict[str, Any]) -> Route:
    """Read a route of either format. Raises LookupError, TypeError or ValueError if it is damaged."""
    moves = tuple(map(Direction, route["moves"]))
    if "sections" in route:
        line = _line_of_format_1(moves, route["sections"], route["acceleration"])
    else:
        line = list(map(_waypoint, route["line"]))
    if not all(math.isfinite(number) for point in line for number in point[:5]):
        raise ValueError("a route's line has a number that is not finite")
    if moves and (len(line) < 3 or any(first[:2] == second[:2] for first, second in pairwise(line))):
        raise ValueError("a route's line lacks points, or repeats one")
    is_a_dash = bool(route.get("is_a_dash"))
    return Route(
        moves, route["braking_moves"], tuple(line), route["acceleration"], route["seconds"], is_a_dash
    )


def _waypoint(values: list[Any]) -> Waypoint:
    x, y, heading, curvature, speed, bound = values
    return Waypoint(x, y, heading, curvature, speed, bound and Bound(bound))


def _line_of_format_1(
    moves: tuple[Direction, ...], sections: list[Any], acceleration: float
) -> list[Waypoint]:
    """Make a line of straights and turns. Each had one speed, to which the robot sped up or braked."""
    if not moves:
        return []
    dx, dy = STEPS[moves[0]]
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
