"""A slotted disc: an encoder with one channel, which cannot tell which way its wheel turns."""

import math

from simulator.conditions import Conditions
from simulator.physics.randomness import RandomStream


class SlottedDisc:
    """Counts the edges that pass its light gate. Slots and bars are not equally wide."""

    def __init__(self, mm_per_count: float, conditions: Conditions, rng: RandomStream) -> None:
        self.edges = 0
        """How many have passed so far, either way. The gate's level changes with each."""
        self._cycle = 2 * mm_per_count  # of a slot and a bar
        self._slot = (1 + rng.error(conditions.slot_spread)) / 2  # its share of that
        self._phase = rng.random()
        self._place = self._place_at(0.0)

    def turn_to(self, travel: float) -> None:
        """Follow the wheel, whose rim has turned this many mm in all."""
        place = self._place_at(travel)
        self.edges += abs(place - self._place)
        self._place = place

    def _place_at(self, travel: float) -> int:
        """Number the slot or the bar that is in the gate."""
        cycles = travel / self._cycle + self._phase
        return 2 * math.floor(cycles) + (cycles % 1 >= self._slot)
