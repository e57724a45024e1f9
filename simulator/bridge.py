"""An H-bridge: the volts that a duty puts across a motor."""

import math
from dataclasses import dataclass

from simulator.conditions import Conditions, Span
from simulator.dice import Dice

# The spans of the loss, the dead duty and the bend.
_MOSFET = (0.0, 0.2), (0.0, 0.005), (0.0, 0.05)
_L298 = (1.4, 2.0), (0.02, 0.04), (0.15, 0.3)
_BY_BOARD: dict[str, tuple[Span, Span, Span]] = {"arduino-bridge": _L298}


@dataclass(frozen=True)
class Bridge:
    loss: float
    """Volts lost in its transistors."""
    dead_duty: float
    """Pulses shorter than this share of the period do nothing."""
    bend: float
    """How concave its curve is; 0 is straight."""

    @classmethod
    def drawn(cls, board: str, conditions: Conditions, dice: Dice) -> "Bridge":
        """The bridge of the board with this driver's name, unless the conditions describe another."""
        loss, dead_duty, bend = _BY_BOARD.get(board, _MOSFET)
        return cls(
            dice.uniform(*conditions.bridge_loss or loss),
            dice.uniform(*conditions.bridge_dead_duty or dead_duty),
            dice.uniform(*conditions.bridge_bend or bend),
        )

    def volts(self, duty: float, battery: float) -> float:
        """The mean volts across the motor, for a duty from -1 to 1."""
        share = (abs(duty) - self.dead_duty) / (1 - self.dead_duty)
        if share <= 0 or battery <= self.loss:
            return 0.0
        if self.bend:
            share = math.expm1(-self.bend * share) / math.expm1(-self.bend)
        return math.copysign(share * (battery - self.loss), duty)
