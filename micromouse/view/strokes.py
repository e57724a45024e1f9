"""A route's line, cut up for drawing: one stroke for each stretch on which the same limit binds."""

from itertools import pairwise
from typing import NamedTuple

from hal.model.line import Bound
from hal.model.route import Route

_VISIBLE_TURN = 0.1  # radians; a point is left out until the line has turned so far


class Stroke(NamedTuple):
    """Some points in a row, and the limit that binds between them if that is known."""

    bound: Bound | None
    points: list[tuple[float, float]]


def strokes_of(route: Route, x: float, y: float) -> list[Stroke]:
    """Cut up the line of a route from the cell centre at `x`, `y` mm."""
    strokes: list[Stroke] = []
    heading, needed = 0.0, True  # of the last point that must stay; and whether that is the last of all
    for first, second in pairwise(route.laid_from(x, y)):
        if not strokes or strokes[-1].bound != first.bound:
            strokes.append(Stroke(first.bound, [(first.x, first.y)]))
            heading, needed = first.heading, True
        points = strokes[-1].points
        turned = abs(second.heading - heading) > _VISIBLE_TURN
        if not (needed or turned):
            points.pop()
        points.append((second.x, second.y))
        needed = turned
        if turned:
            heading = second.heading
    return strokes
