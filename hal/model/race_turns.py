"""The turns of a fast route, each made as wide as the robot's body allows.

A route passes through the middles of open walls. It *hops* from one to the next: a whole cell straight on, or
half a cell each way on a diagonal. A shape takes it from one such middle and heading to another.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from hal.model.body import Body, MazeSection
from hal.model.curve import Turn, corner
from hal.model.grid import Site

HOPS = ((2, 0), (1, 1), (0, 2), (-1, 1), (-2, 0), (-1, -1), (0, -2), (1, -1))
"""In half cells, for each heading: eighths of a turn from +x, to the left."""

_MARGIN = 1 / 16  # of a cell, between the body and any wall or post
_DIAGONAL = math.sqrt(0.5)


@dataclass(frozen=True)
class Shape:
    """Described as a left turn."""

    name: str
    from_diagonal: bool
    hops: tuple[int, ...]
    """The headings of those that it takes, counted from the heading on the way in."""
    eighths: int
    turn: Turn
    before: float
    after: float
    """mm of straight between the curve and the middles at its ends; negative where it reaches past them."""

    @property
    def only_at_ends(self) -> bool:
        """It leaves room to speed up from the start, or to brake in the goal; elsewhere it gains nothing."""
        return self.name.startswith("short")

    @property
    def needs_diagonals(self) -> bool:
        return self.from_diagonal or self.eighths % 2 == 1


def _reaches(most: float, least: float) -> list[float]:
    return [most - (most - least) * step / 12 for step in range(13)]


# Name, from a diagonal, hops, eighths, ramp; then in cells: from the first middle to the corner that is
# rounded, from there to the last middle, and the reaches to try. No reach takes room that a neighbour needs.
_KINDS = (
    ("tight 90", False, (1,), 2, 0.35, 0.5, 0.5, _reaches(0.5, 0.05)),
    ("90", False, (1,), 2, 0.35, 0.5, 0.5, _reaches(0.95, 0.55)),
    ("45 in", False, (), 1, 0.45, 0, 0, _reaches(0.48, 0.1)),
    ("45 out", True, (), 1, 0.45, 0, 0, _reaches(0.48, 0.1)),
    ("short 45 in", False, (), 1, 0.45, 0, 0, _reaches(0.22, 0.05)),
    ("short 45 out", True, (), 1, 0.45, 0, 0, _reaches(0.22, 0.05)),
    ("135 in", False, (1, 3), 3, 0.25, 1, 2 * _DIAGONAL, _reaches(1.4, 1)),
    ("135 out", True, (0, 2), 3, 0.25, 2 * _DIAGONAL, 1, _reaches(1.4, 1)),
    ("diagonal 90", True, (), 2, 0.35, 0, 0, _reaches(0.6, 0.2)),
)


@cache
def shapes_for(body: Body, maze: MazeSection) -> tuple[Shape, ...]:
    """The first is a quarter turn within one cell, which every route can make do with."""
    margin = min(_MARGIN * maze.cell, 0.8 * (maze.room - body.radius))
    fitting = [
        next((s for s in sizes if _gap(s, body, maze) >= margin), None) for sizes in _candidates(maze.cell)
    ]
    tightest = list(next(_candidates(maze.cell)))[-1]
    return fitting[0] or tightest, *filter(None, fitting[1:])


def _candidates(cell: float) -> Iterator[Iterator[Shape]]:
    """Each kind in its sizes, widest first."""

    def sizes(
        name: str,
        diagonal: bool,
        hops: tuple[int, ...],
        eighths: int,
        ramp: float,
        before: float,
        after: float,
        reaches: list[float],
    ) -> Iterator[Shape]:
        for reach in reaches:
            turn = corner(reach * cell, eighths * math.pi / 4, ramp)
            yield Shape(name, diagonal, hops, eighths, turn, (before - reach) * cell, (after - reach) * cell)

    yield from (sizes(*kind) for kind in _KINDS)
    about = Turn(math.pi, cell / Turn(math.pi, 1, 0.2).at(1)[1], 0.2)
    lead = cell / 2 - about.at(about.length / 2)[0]  # so that it passes midway between two posts
    yield iter([Shape("180", False, (1, 3), 4, about, lead, lead)])


def _gap(shape: Shape, body: Body, maze: MazeSection) -> float:
    """Through the turn and a hop each side of it, with every wall standing that the route does not pass."""
    heading = int(shape.from_diagonal)
    start: Site = (0, 1) if heading and not shape.hops else (1, 0)
    hops = [heading, *(heading + hop for hop in shape.hops), heading + shape.eighths]
    first = start[0] - HOPS[heading][0], start[1] - HOPS[heading][1]
    passed = set(
        accumulate(hops, lambda at, h: (at[0] + HOPS[h % 8][0], at[1] + HOPS[h % 8][1]), initial=first)
    )
    sites = ((i, j) for i in range(-3, 6) for j in range(-3, 6) if (i % 2 or j % 2) and (i, j) not in passed)
    boxes = [maze.box(site) for site in sites]

    angle, least = heading * math.pi / 4, maze.cell
    cos, sin = math.cos(angle), math.sin(angle)
    for step in range(-1, 26):
        ahead, aside, turned = shape.turn.at(shape.turn.length * step / 24)
        ahead += shape.before
        x, y = (
            start[0] * maze.cell / 2 + cos * ahead - sin * aside,
            start[1] * maze.cell / 2 + sin * ahead + cos * aside,
        )
        least = body.gap(x, y, angle + turned, boxes, least)
    return least
