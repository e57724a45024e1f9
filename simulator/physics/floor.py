"""The floor: the cards that lie on it, and the light that it returns to a wall sensor."""

import math

from hal.model.grid import Cell
from simulator.conditions import Conditions
from simulator.physics.arena import Arena
from simulator.physics.block import Echo
from simulator.physics.randomness import RandomStream

_CONTEST_CELL = 180.0
_SLICES = 6  # into which the part of a cone that points down is cut. A judgement: more change little.


class Cards:
    """The cheese: a square, pale card in each goal cell."""

    def __init__(self, arena: Arena, conditions: Conditions, seed: int) -> None:
        rng, cell = RandomStream(seed, "cards"), arena.size.cell
        self.size = rng.uniform(*(min(end, cell) for end in conditions.card_size))
        """The mm along a card's side."""
        spread = conditions.card_spread * min(cell / _CONTEST_CELL, 1)
        self.offset = rng.error(spread), rng.error(spread)
        """The mm from a cell's centre to the middle of its card."""
        self._arena = arena

    def cover(self, x: float, y: float) -> bool:
        """Say whether a card lies at this point."""
        x, y = x - self.offset[0], y - self.offset[1]
        cell: Cell = self._arena.cell_at(x, y)
        off_middle = max(abs(x - cell[0] * self._arena.pitch), abs(y - cell[1] * self._arena.pitch))
        return cell in self._arena.maze.goals and off_middle <= self.size / 2


class FloorView:
    """The lower part of one sensor's cone, which meets the floor unless a wall comes first."""

    def __init__(self, cone: float, pitch: float, height: float, brightness: float) -> None:
        """The sensor is `height` mm up, and points `pitch` radians down.

        The floor returns the share `brightness` of the light that a square wall as far away would.
        """
        self._brightness = brightness
        self._slices: list[
            tuple[float, float]
        ] = []  # the mm to each, nearest first, and its share of the cone
        half = max(cone / 2, 1e-6)
        lowest, highest = pitch + half, max(pitch - half, 0.0)
        step = (lowest - highest) / _SLICES
        for index in range(_SLICES if lowest > 0 and brightness else 0):
            lower, upper = lowest - index * step, lowest - (index + 1) * step
            share = _share_below((upper - pitch) / half) - _share_below((lower - pitch) / half)
            self._slices.append((height / math.sin((lower + upper) / 2), share))

    def split(self, echoes: list[Echo | None]) -> tuple[list[Echo | None], list[Echo]]:
        """Share a fan's light between the walls that its rays meet, and the floor before them.

        Returns the echoes of each. Their shares of the cone are folded into their brightness.
        """
        slices = self._slices
        if not slices:
            return echoes, []
        rays_on = [0] * len(slices)
        walls: list[Echo | None] = []
        for echo in echoes:
            left = 1.0
            for index, (distance, share) in enumerate(slices):
                if echo and echo[0] <= distance:
                    break
                rays_on[index] += 1
                left -= share
            walls.append((echo[0], echo[1], echo[2] * left) if echo and left > 1e-9 else None)
        pairs = zip(slices, rays_on, strict=True)
        return walls, [(mm, 1.0, self._brightness * share * rays) for (mm, share), rays in pairs if rays]


def _share_below(level: float) -> float:
    """Return the share of a unit circle's area that lies more than `level` below its centre."""
    level = min(max(level, -1), 1)
    return (math.acos(level) - level * math.sqrt(1 - level * level)) / math.pi
