"""An encoder that is off centre. In each turn of its wheel it counts too fast, and then too slowly.

Its count is then ahead of the wheel by c cos(angle) + s sin(angle) mm. The pose filter learns c and s.
"""

import math

from hal.estimation.kalman import Row
from hal.estimation.states import RippleStates


class EncoderRipple:
    """Follows one wheel's angle."""

    def __init__(self, states: RippleStates, diameter: float) -> None:
        self.counted = 0.0
        """The mm that its encoder has counted in all."""
        self._states, self._radius = states, diameter / 2

    def error_at(self, counted: float) -> Row:
        """Give the mm by which the encoder is ahead at this total, for each unit of c and of s."""
        angle = counted / self._radius
        return {self._states.cosine: math.cos(angle), self._states.sine: math.sin(angle)}

    def error_since(self, counted: float) -> Row:
        """Give the mm that it has counted too many since that total, for each unit of c and of s."""
        then = self.error_at(counted)
        return {state: now - then[state] for state, now in self.error_at(self.counted).items()}
