"""The planner's state lattice: the places that a route can pass, and the turns that join them.

A place is an index into a grid of half cells, row by row, with the outer walls included. A route hops from
the middle of one open wall to the next. A heading is in eighths of a turn from +x, so odd ones are diagonal.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from controller.wallmap import WallMap
from hal.model.grid import TOWARDS, Cell, Direction
from hal.model.race_turns import HOPS, Shape

OPEN, GOAL = 1, 2
"""The marks of an open wall and of a goal cell in `Lattice.gates`. A wall that cannot be passed has 0."""


@dataclass(slots=True)
class Primitive:
    """A motion primitive: one shape of turn, to one side, from one heading.

    `end`, `cell_ahead`, `second_gate` and `middle_cell` are offsets from the place at which it begins.
    """

    shape_index: int
    side: int
    """1 for left, -1 for right."""
    heading: int
    """On the way out."""
    hops: tuple[int, ...]
    """The heading of each hop that it takes."""
    end: int
    cell_ahead: int
    """The wall middle at which it ends, and the cell that it enters there."""
    second_gate: int
    middle_cell: int
    """With two hops, the second wall and the cell before it; otherwise 0."""


PrimitivesByGate = list[tuple[int, list[Primitive]]]
"""Turns, grouped by the offset of the first wall that they need to be open."""


@dataclass(frozen=True, slots=True)
class Crossing:
    """What lies ahead of a robot that crosses a wall's middle on some heading."""

    cell_ahead: int
    """The offset of the cell that it enters."""
    turns: PrimitivesByGate
    first_turns: PrimitivesByGate
    """Those for the first turn of a route, which include the short ones."""
    goal_turns: PrimitivesByGate
    """Those that leave a diagonal at this very wall, to enter a goal squarely. They need no other wall."""


class Lattice:
    """The geometry of routes in a maze that is `width` cells wide, for a robot that turns in these shapes."""

    def __init__(self, shapes: Sequence[Shape], width: int) -> None:
        self._shapes = shapes
        self._stride = 2 * width + 1
        self.steps = [dx + dy * self._stride for dx, dy in HOPS]
        """The offset of one hop, for each heading."""
        # By heading, and then by whether the wall runs along y:
        self._crossings = [[self._crossing(heading, along_y) for along_y in (0, 1)] for heading in range(8)]

    def place(self, cell: Cell) -> int:
        """Return the place at a cell's centre."""
        x, y = cell
        return (2 * y + 1) * self._stride + 2 * x + 1

    def crossing(self, place: int, heading: int) -> Crossing:
        """Look up what lies ahead from a wall's middle on this heading."""
        return self._crossings[heading][place // self._stride % 2]

    def gates(self, walls: WallMap, goals: Collection[Cell], optimistic: bool) -> bytearray:
        """Mark each open wall and each goal cell, by place. If `optimistic`, unseen sides are open."""
        stride = self._stride
        gates = bytearray(stride * (2 * walls.height + 1))
        if optimistic:
            for row in range(1, 2 * walls.height):
                gates[row * stride + 1 : (row + 1) * stride - 1] = bytes([OPEN]) * (stride - 2)
        for (i, j), wall in walls.seen.items():
            gates[(j + 1) * stride + i + 1] = 0 if wall else OPEN
        for goal in goals:
            gates[self.place(goal)] = GOAL
        return gates

    def _across(self, heading: int, along_y: int) -> int:
        """Return the offset from a wall's middle to the cell that a heading enters; 0 along the wall."""
        dx, dy = HOPS[heading]
        part, unit = (dx, 1) if along_y else (dy, self._stride)
        if part == 0:
            return 0
        return unit if part > 0 else -unit

    def _crossing(self, heading: int, along_y: int) -> Crossing:
        end_turns = self._turns_from(heading, along_y, at_end=True)
        squaring = [
            turn for _, turns in end_turns for turn in turns if not turn.hops and turn.heading % 2 == 0
        ]
        return Crossing(
            cell_ahead=self._across(heading, along_y),
            turns=self._turns_from(heading, along_y, at_end=False),
            first_turns=end_turns,
            goal_turns=[(0, squaring)],
        )

    def _turns_from(self, heading: int, along_y: int, at_end: bool) -> PrimitivesByGate:
        """List the turns that can begin at a wall's middle. More are offered `at_end` of a route."""
        groups: dict[int, list[Primitive]] = {}
        for index, shape in enumerate(self._shapes):
            if shape.from_diagonal != heading % 2 or (shape.only_at_ends and not at_end):
                continue
            for side in (1, -1):
                hops = tuple((heading + side * hop) % 8 for hop in shape.hops)
                heading_out = (heading + side * shape.eighths) % 8
                if self._passes_through((heading, *hops, heading_out), along_y):
                    first_gate = self.steps[hops[0] if hops else heading_out]
                    turn = self._primitive(index, side, hops, heading_out, along_y)
                    groups.setdefault(first_gate, []).append(turn)
        return list(groups.items())

    def _primitive(
        self, shape_index: int, side: int, hops: tuple[int, ...], heading_out: int, along_y: int
    ) -> Primitive:
        """Work out the offsets of a turn with these hops. `along_y` is of the wall at which it begins."""
        offsets = list(accumulate(self.steps[hop] for hop in hops))
        end = offsets[-1] if hops else 0
        ends_along_y = (along_y + len(hops)) % 2  # a turn's hops are diagonal, so the walls alternate
        second_gate = middle_cell = 0
        if len(hops) == 2:
            second_gate = offsets[1]
            middle_cell = offsets[0] + self._across(hops[0], 1 - along_y)
        return Primitive(
            shape_index=shape_index,
            side=side,
            heading=heading_out,
            hops=hops,
            end=end,
            cell_ahead=end + self._across(heading_out, ends_along_y),
            second_gate=second_gate,
            middle_cell=middle_cell,
        )

    def _passes_through(self, headings: Sequence[int], along_y: int) -> bool:
        """Tell whether these headings leave each wall on the side opposite to that on which they reach it."""
        for arriving, leaving in pairwise(headings):
            if self._across(arriving, along_y) != self._across(leaving, along_y):
                return False
            along_y = 1 - along_y
        return True


def moves_along(first_heading: int, hops: Sequence[int]) -> Iterator[Direction]:
    """Turn the headings of a route's hops into moves from cell to cell.

    A hop is half of the move before it, and half of the next.
    """
    dx, dy = HOPS[first_heading][0] // 2, HOPS[first_heading][1] // 2
    yield TOWARDS[dx, dy]
    for heading in hops:
        dx, dy = HOPS[heading][0] - dx, HOPS[heading][1] - dy
        yield TOWARDS[dx, dy]
