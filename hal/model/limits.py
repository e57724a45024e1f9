"""How hard a robot may be driven."""

import math
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Limits:
    """In mm, seconds and radians. A board states only those that it limits."""

    search_speed: float = math.inf
    top_speed: float = math.inf
    acceleration: float = math.inf
    grip: float = math.inf
    """Acceleration at a tyre, along and across together."""
    turn_rate: float = math.inf
    left_turn_acceleration: float = math.inf
    right_turn_acceleration: float = math.inf
    diagonal_speed: float = math.inf
    """Lower than `top_speed`, because posts pass within a finger's width, and slip grows with speed."""
    fast_acceleration: float = math.inf
    """On a route that goes faster than `search_speed`."""

    @property
    def rush_speed(self) -> float:
        """Along a known straight, between moves that need all of `acceleration`."""
        return self.top_speed if self.fast_acceleration >= self.acceleration else self.search_speed

    def __and__(self, other: "Limits") -> "Limits":
        """The limits that keep to both."""
        return Limits(*map(min, astuple(self), astuple(other)))

    def turn_acceleration(self, angle: float) -> float:
        return self.left_turn_acceleration if angle > 0 else self.right_turn_acceleration
