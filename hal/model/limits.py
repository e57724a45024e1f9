"""How hard a robot may be driven."""

import math
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Limits:
    """The highest speeds and accelerations, in mm, seconds and radians.

    A board states only those that it limits.
    """

    search_speed: float = math.inf
    top_speed: float = math.inf
    acceleration: float = math.inf
    grip: float = math.inf
    """Acceleration at a tyre, along and across together."""
    turn_rate: float = math.inf
    left_turn_acceleration: float = math.inf
    right_turn_acceleration: float = math.inf
    diagonal_speed: float = math.inf
    """The speed on diagonals. It is lower than `top_speed`, because posts pass within a finger's width,
    and slip grows with speed."""
    fast_acceleration: float = math.inf
    """The acceleration on a route that goes faster than `search_speed`."""

    @property
    def rush_speed(self) -> float:
        """The speed along a known straight, between moves that need all of `acceleration`."""
        return self.top_speed if self.fast_acceleration >= self.acceleration else self.search_speed

    def __and__(self, other: "Limits") -> "Limits":
        """Return the limits that keep to both."""
        return Limits(*map(min, astuple(self), astuple(other)))

    def turn_acceleration(self, angle: float) -> float:
        """Return the limit in radians/s² for a turn to the left (`angle` above 0) or to the right."""
        return self.left_turn_acceleration if angle > 0 else self.right_turn_acceleration
