"""An H-bridge: the volts that a duty puts across a motor."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hal.config.sections import L298, RobotConfig
from simulator.conditions import Conditions, Span
from simulator.physics.randomness import RandomStream


class _BridgeSpans(NamedTuple):
    """The spans from which each field of a `Bridge` is drawn, for one kind of chip."""

    loss: Span
    dead_duty: Span
    bend: Span


# ArminJo/PWMMotorControl measured a MOSFET bridge as straight with almost no loss, and an L298 as concave
# with a loss of about 2 V. The spans round those findings are judgements.
_MOSFET = _BridgeSpans(loss=(0.0, 0.2), dead_duty=(0.0, 0.005), bend=(0.0, 0.05))
_L298 = _BridgeSpans(loss=(1.4, 2.0), dead_duty=(0.02, 0.04), bend=(0.15, 0.3))
_LOSS_SPREAD, _BEND_SPREAD = 0.2, 0.2  # shares of what a file states of its own bridge


@dataclass(frozen=True)
class Bridge:
    """The curve of one H-bridge, from duty to volts."""

    loss: float
    """Volts lost in its transistors."""
    dead_duty: float
    """Pulses shorter than this share of the period do nothing."""
    bend: float
    """How concave its curve is; 0 is straight."""

    @classmethod
    def drawn(cls, config: RobotConfig, conditions: Conditions, rng: RandomStream) -> "Bridge":
        """Draw a robot's bridge: round what its file states, or as the conditions say of its kind."""
        usual = _L298 if config.board.power_curve() == L298 else _MOSFET
        motors, exact = config.motors, config.power_curve
        loss = _span(usual.loss, motors.loss, _LOSS_SPREAD)
        bend = _span(usual.bend, motors.bend, _BEND_SPREAD)
        dead_duty = usual.dead_duty
        if conditions.exact_bridge:
            loss, dead_duty, bend = (exact.loss, exact.loss), (0.0, 0.0), (exact.bend, exact.bend)
        loss = conditions.bridge_loss or loss
        dead_duty = conditions.bridge_dead_duty or dead_duty
        bend = conditions.bridge_bend or bend
        return cls(rng.uniform(*loss), rng.uniform(*dead_duty), rng.uniform(*bend))

    def volts(self, duty: float, battery: float) -> float:
        """Return the mean volts across the motor, for a duty from -1 to 1 and the battery's volts."""
        share = (abs(duty) - self.dead_duty) / (1 - self.dead_duty)
        if share <= 0 or battery <= self.loss:
            return 0.0
        if self.bend:
            share = math.expm1(-self.bend * share) / math.expm1(-self.bend)
        return math.copysign(share * (battery - self.loss), duty)


def _span(usual: Span, stated: float | None, spread: float) -> Span:
    """Return the span round a value that a robot's file states, if it does."""
    return usual if stated is None else (stated * (1 - spread), stated * (1 + spread))
