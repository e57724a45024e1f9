"""The planner's cost model: the seconds that each straight and turn takes. Lengths are in mm.

A straight's time depends on the turn before it, which fixes where it begins and at what speed. That turn at
its speed is a *gear*, and the planner knows each gear by its index.
"""

import math
from dataclasses import dataclass

from controller.profile import straight_seconds
from hal.model.race_turns import Shape
from hal.model.route import Agility


@dataclass(frozen=True, slots=True)
class Gear:
    """A turn at a speed or, without a shape, the standing start; and the straight that follows it."""

    shape: Shape | None
    speed: float
    after: float
    """From the end of the turn to the straight's first wall middle."""
    hop: float
    """The length of each hop of the straight."""
    top: float
    """The highest speed on the straight."""


@dataclass(slots=True)
class TurnCost:
    """The cost of a straight and of the turn that ends it."""

    seconds: float
    gear: int
    """That in which the turn is taken."""
    overrun: float
    """The part of `seconds` in which the curve runs on past its last wall middle."""


class RouteCosts:
    """The times of one robot's straights and turns, on a clock that starts as it leaves its first cell."""

    def __init__(self, agility: Agility) -> None:
        limits = agility.limits
        self._cell = agility.cell
        self._diagonal_top = min(limits.diagonal_speed, limits.top_speed)
        self.top = limits.top_speed
        self.acceleration = min(limits.acceleration, limits.fast_acceleration)
        self.shapes = [shape for shape in agility.shapes if self._diagonal_top or not shape.needs_diagonals]
        self.gears = [self._gear(shape, self._turn_speed(shape, agility)) for shape in self.shapes]
        """Each shape at its full speed; the standing start; then turns too near the start for full speed."""
        self.least_hop = self._least_hop_seconds()
        self.standing = len(self.gears)
        """The gear of the standing start."""
        self.gears.append(Gear(shape=None, speed=0.0, after=self._cell / 2, hop=self._cell, top=self.top))
        self._turn_costs: dict[tuple[int, int], list[TurnCost]] = {}

    def length(self, gear: int, hops: int) -> float:
        """Measure the straight from the end of a turn to the wall middle that lies so many hops on."""
        return self.gears[gear].after + hops * self.gears[gear].hop

    def stopping_length(self, gear: int, hops: int, braking_moves: int) -> float:
        """Measure the last straight, which runs on into the goal and ends at a cell's centre."""
        return self.length(gear, hops) + self._cell * (braking_moves + 0.5)

    def turn_costs(self, gear: int, hops: int) -> list[TurnCost]:
        """Time a straight of so many hops together with the turn after it, for each shape of turn."""
        costs = self._turn_costs.get((gear, hops))
        if costs is None:
            costs = [self._turn_cost(gear, hops, index) for index in range(len(self.shapes))]
            self._turn_costs[gear, hops] = costs
        return costs

    def finish_seconds(self, gear: int, hops: int, braking_moves: int) -> float:
        """Time the last straight as far as the goal's edge, at a speed that the room beyond it allows."""
        length = self.length(gear, hops)
        seconds = self.seconds(gear, self.stopping_length(gear, hops, braking_moves), last=0, until=length)
        if length < 0:  # the turn itself crosses the edge, so the rest of it is taken off
            seconds += length / self.gears[gear].speed
        return seconds

    def seconds(self, gear: int, length: float, last: float, until: float = math.inf) -> float:
        """Time a straight that ends at speed `last`, or its first `until` mm. Infinite without the room."""
        first, top = self.gears[gear].speed, self.gears[gear].top
        seconds = straight_seconds(length, first, last, top, self.acceleration, until)
        if gear == self.standing and seconds < math.inf:  # the first half cell is not on the clock
            seconds -= straight_seconds(length, first, last, top, self.acceleration, until=self._cell / 2)
        return seconds

    def _turn_cost(self, gear: int, hops: int, shape_index: int) -> TurnCost:
        shape = self.shapes[shape_index]
        straight = self.length(gear, hops) + shape.before
        turn_gear = shape_index
        speed = self.gears[turn_gear].speed
        timed_curve = shape.turn.length
        if gear == self.standing and straight > 0:
            timed_curve -= max(self._cell / 2 - straight, 0)
            reached = math.sqrt(2 * self.acceleration * straight)
            if reached < speed:  # too near the start for the turn's full speed
                speed = reached
                turn_gear = len(self.gears)
                self.gears.append(self._gear(shape, speed))
        seconds = self.seconds(gear, straight, speed) + timed_curve / speed
        overrun = max(-shape.after, 0) / speed
        return TurnCost(seconds, turn_gear, overrun)

    def _turn_speed(self, shape: Shape, agility: Agility) -> float:
        """Find the highest speed at which the robot can take this shape to either side."""
        speed = min(shape.turn.speed(agility.limits, agility.track, side) for side in (1, -1))
        if shape.needs_diagonals:
            speed = min(speed, self._diagonal_top)
        if shape is self.shapes[0]:  # the tight turn must do everywhere, even just before a goal of one cell
            speed = min(speed, math.sqrt(self.acceleration * self._cell))
        return speed

    def _gear(self, shape: Shape, speed: float) -> Gear:
        if shape.to_diagonal:
            return Gear(shape, speed, shape.after, hop=self._cell * math.sqrt(0.5), top=self._diagonal_top)
        return Gear(shape, speed, shape.after, hop=self._cell, top=self.top)

    def _least_hop_seconds(self) -> float:
        """Find a time that no hop can beat, for the search's heuristic.

        It is a straight's time, unless this robot turns so fast that it gains by cutting corners.
        """
        hop = min(gear.hop / gear.top for gear in self.gears)
        for shape, gear in zip(self.shapes, self.gears, strict=True):
            before = shape.before / (self._diagonal_top if shape.from_diagonal else self.top)
            if before + shape.turn.length / gear.speed + gear.after / gear.top < len(shape.hops) * hop:
                return self._cell / 2 / self.top
        return hop
