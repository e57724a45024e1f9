"""The turns of a fast route, each made as wide as the robot's body allows.

A route passes through the middles of open walls. It *hops* from one to the next: a whole cell straight on, or
half a cell each way on a diagonal. A shape takes it from one such middle and heading to another.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from hal.model.body import Box, MazeSection, Outline
from hal.model.curve import Turn, corner
from hal.model.grid import Site

HOPS = ((2, 0), (1, 1), (0, 2), (-1, 1), (-2, 0), (-1, -1), (0, -2), (1, -1))
"""A hop in half cells, for each heading: eighths of a turn from +x, to the left."""

# These are judgements, as are the ramps and reaches of `_KINDS`.
_MARGIN = 1 / 16  # of a cell, between the body and any wall or post
_MARGIN_OF_SLACK = 0.8  # a large body keeps instead this share of its room to spare in a turn on the spot
_SIZE_STEPS = 12  # from the widest size of a turn to the tightest
_CHECK_STEPS = 24  # along a turn, at each of which the body's gap is measured
_HALF_TURN_RAMP = 0.2

_DIAGONAL = math.sqrt(0.5)  # cells in a diagonal hop


@dataclass(frozen=True)
class Shape:
    """A smooth turn, and how it lies between two wall middles. It is described as a left turn."""

    name: str
    from_diagonal: bool
    hops: tuple[int, ...]
    """The headings of the hops that it takes, counted from the heading on the way in."""
    eighths: int
    """Its angle, in eighths of a whole turn."""
    turn: Turn
    before: float
    after: float
    """mm of straight between the curve and the middles at its ends; negative where it reaches past them."""

    @property
    def only_at_ends(self) -> bool:
        """Whether it is only for a route's first or last turn.

        It leaves room to speed up from the start, or to brake in the goal; elsewhere it gains nothing.
        """
        return self.name.startswith("short")

    @property
    def to_diagonal(self) -> bool:
        """Whether it ends on a diagonal."""
        heading_in = 1 if self.from_diagonal else 0
        return (heading_in + self.eighths) % 2 == 1

    @property
    def needs_diagonals(self) -> bool:
        """Whether it begins or ends on a diagonal."""
        return self.from_diagonal or self.to_diagonal


@dataclass(frozen=True)
class _TurnKind:
    """A turn that rounds one corner, before its size is chosen. Lengths are in cells."""

    name: str
    eighths: int
    ramp: float
    reach: tuple[float, float]
    """The most and the least that it may begin before the corner, and end after it."""
    from_diagonal: bool = False
    hops: tuple[int, ...] = ()
    to_corner: float = 0
    from_corner: float = 0
    """From the first wall middle to the corner, and from there to the last."""

    def sizes(self, cell: float) -> Iterator[Shape]:
        """Yield this turn in each size, widest first, for cells of `cell` mm."""
        most, least = self.reach
        for step in range(_SIZE_STEPS + 1):
            reach = most - (most - least) * step / _SIZE_STEPS
            yield Shape(
                name=self.name,
                from_diagonal=self.from_diagonal,
                hops=self.hops,
                eighths=self.eighths,
                turn=corner(reach * cell, self.eighths * math.pi / 4, self.ramp),
                before=(self.to_corner - reach) * cell,
                after=(self.from_corner - reach) * cell,
            )


# No reach takes room that a neighbouring turn needs.
_TIGHT_90 = _TurnKind(
    "tight 90", eighths=2, ramp=0.35, reach=(0.5, 0.05), hops=(1,), to_corner=0.5, from_corner=0.5
)
_KINDS = (
    _TurnKind("90", eighths=2, ramp=0.35, reach=(0.95, 0.55), hops=(1,), to_corner=0.5, from_corner=0.5),
    _TurnKind("45 in", eighths=1, ramp=0.45, reach=(0.48, 0.1)),
    _TurnKind("45 out", eighths=1, ramp=0.45, reach=(0.48, 0.1), from_diagonal=True),
    _TurnKind("short 45 in", eighths=1, ramp=0.45, reach=(0.22, 0.05)),
    _TurnKind("short 45 out", eighths=1, ramp=0.45, reach=(0.22, 0.05), from_diagonal=True),
    _TurnKind(
        "135 in", eighths=3, ramp=0.25, reach=(1.4, 1), hops=(1, 3), to_corner=1, from_corner=2 * _DIAGONAL
    ),
    _TurnKind(
        "135 out",
        eighths=3,
        ramp=0.25,
        reach=(1.4, 1),
        from_diagonal=True,
        hops=(0, 2),
        to_corner=2 * _DIAGONAL,
        from_corner=1,
    ),
    _TurnKind("diagonal 90", eighths=2, ramp=0.35, reach=(0.6, 0.2), from_diagonal=True),
)


@cache
def shapes_for(body: Outline, maze: MazeSection) -> tuple[Shape, ...]:
    """Choose the widest size of each kind of turn that this body can take, and leave out kinds with none.

    The first is a quarter turn within one cell, which every route can make do with. It is never left out.
    """
    margin = min(_MARGIN * maze.cell, _MARGIN_OF_SLACK * (maze.room - body.radius))

    def widest(sizes: Iterable[Shape]) -> Shape | None:
        return next((shape for shape in sizes if _gap(shape, body, maze) >= margin), None)

    tight_sizes = list(_TIGHT_90.sizes(maze.cell))
    shapes = [widest(tight_sizes) or tight_sizes[-1]]
    others = [widest(kind.sizes(maze.cell)) for kind in _KINDS]
    others.append(widest([_half_turn(maze.cell)]))
    shapes += [shape for shape in others if shape]
    return tuple(shapes)


def _half_turn(cell: float) -> Shape:
    """Make the 180° turn. It has one size, since it must end one cell to the side."""
    _, unit_width, _ = Turn(math.pi, 1, _HALF_TURN_RAMP).at(1)
    turn = Turn(math.pi, cell / unit_width, _HALF_TURN_RAMP)
    depth, _, _ = turn.at(turn.length / 2)
    lead = cell / 2 - depth  # so that it passes midway between two posts
    return Shape("180", from_diagonal=False, hops=(1, 3), eighths=4, turn=turn, before=lead, after=lead)


def _gap(shape: Shape, body: Outline, maze: MazeSection) -> float:
    """Measure the least mm between the body and the maze, through a turn and a step each side of it."""
    heading = 1 if shape.from_diagonal else 0
    start: Site = (0, 1) if shape.from_diagonal and not shape.hops else (1, 0)
    boxes = _obstacles(shape, start, heading, maze)
    angle = heading * math.pi / 4
    cos, sin = math.cos(angle), math.sin(angle)
    least = maze.cell
    for step in range(-1, _CHECK_STEPS + 2):
        ahead, aside, turned = shape.turn.at(shape.turn.length * step / _CHECK_STEPS)
        ahead += shape.before
        x = start[0] * maze.cell / 2 + cos * ahead - sin * aside
        y = start[1] * maze.cell / 2 + sin * ahead + cos * aside
        least = body.gap(x, y, angle + turned, boxes, least)
    return least


def _obstacles(shape: Shape, start: Site, heading: int, maze: MazeSection) -> list[Box]:
    """List every post near a turn, and every wall that it does not pass, nor a hop each side of it."""
    i, j = start[0] - HOPS[heading][0], start[1] - HOPS[heading][1]
    passed = {(i, j)}
    for hop in (0, *shape.hops, shape.eighths):
        di, dj = HOPS[(heading + hop) % 8]
        i, j = i + di, j + dj
        passed.add((i, j))
    near = range(-3, 6)  # half cells
    walls_and_posts = [(i, j) for i in near for j in near if i % 2 or j % 2]
    return [maze.box(site) for site in walls_and_posts if site not in passed]
