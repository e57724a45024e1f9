"""The drive: an H-bridge that turns a duty into volts, and on each side a motor, its gears and a wheel."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hal.config.sections import L298, RobotConfig
from simulator.conditions import Conditions, RandomStream, Span

Duty = float | None
"""A motor's PWM duty from -1 to 1. At 0 the motor is shorted, and brakes. At None it is open, and coasts."""

# Judgements, not measurements.
_ROTOR_SHARE = 0.15  # of the inertia that a motor feels, the part in its own rotor, gears and wheel
_SAG_DUTY = 0.5  # the duty at which `Conditions.sag` holds; the battery gives current only during a pulse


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
    coasts: bool = False
    """Whether it leaves the motor open between pulses."""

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
        return cls(rng.uniform(*loss), rng.uniform(*dead_duty), rng.uniform(*bend), config.board.coasts())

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


class Ripple(NamedTuple):
    """An encoder that is off centre: it counts too fast by up to a `share`, and then too slowly."""

    share: float
    turn: float
    """The mm of one turn of the wheel."""
    phase: float


@dataclass
class Drivetrain:
    """A motor and its wheel. Speeds (mm/s) and travel (mm) are those of a wheel of the nominal size."""

    gain: float
    """The mm/s for each volt."""
    size: float
    """The wheel's true diameter, as a multiple of the nominal."""
    friction: float
    """The volts that friction takes."""
    stiction: float
    """The friction at rest, as a multiple of `friction`."""
    backlash: float
    """The mm that the rim can turn while the motor stands."""
    ripple: Ripple
    duty: Duty = 0.0
    rim_speed: float = 0.0
    floor_speed: float = 0.0
    """The speed over the floor: equal to the rim's, unless the wheel slides."""
    travel: float = 0.0
    """How far the motor has turned the rim."""
    play: float = 0.0
    """The mm by which the motor is ahead of the middle of the backlash."""
    slip: float = 1.0
    """A random factor on the travel over the floor."""
    jammed: bool = False

    @property
    def counted(self) -> float:
        """The travel as the encoder has it."""
        share, turn, phase = self.ripple
        angle = math.tau * self.travel / turn + phase
        return self.travel + share * turn / math.tau * (math.sin(angle) - math.sin(phase))

    def push(self, bridge: Bridge, battery: float, response: float) -> tuple[float, float]:
        """Run a first-order motor for one step, which closes the share `response` of its gap in speed.

        Return the speed that the wheel will reach if it grips, and the volts that drive its current.
        """
        pull = load = 0.0
        if self.duty is not None:
            free_speed = bridge.volts(self.duty, battery) * self.gain
            pull = free_speed - self.rim_speed
            if bridge.coasts and self.duty and pull * self.rim_speed < 0:
                # The motor outruns its volts. Only a pulse against its turning brakes it, while that lasts.
                pull = 0.0 if self.duty * self.rim_speed > 0 else free_speed - abs(self.duty) * self.rim_speed
            load = abs(pull * self.duty / self.gain) / _SAG_DUTY
        speed = _ROTOR_SHARE * self.rim_speed + (1 - _ROTOR_SHARE) * self.floor_speed + pull * response
        friction = self.friction * self.gain * response
        at_rest = not (self.rim_speed or self.floor_speed)
        if self.jammed or abs(speed) <= friction * (self.stiction if at_rest else 1):
            return 0.0, load
        return speed - math.copysign(friction, speed), load

    def roll(self, goal: float, change: float, dt: float) -> float:
        """Change the wheel's speed over the floor by `change`, and return its travel over the floor in mm.

        Momentum towards `goal` that the floor does not take stays in the wheel, which spins.
        """
        travel = self._through_the_gears((self.floor_speed + change / 2) * dt) * self.size * self.slip
        self.floor_speed += change
        rim_speed = 0.0 if self.jammed else (goal - (1 - _ROTOR_SHARE) * self.floor_speed) / _ROTOR_SHARE
        self.travel += (self.rim_speed + rim_speed) / 2 * dt
        self.rim_speed = rim_speed
        return travel

    def _through_the_gears(self, travel: float) -> float:
        """Return the part of the motor's travel that is left once it has taken up the backlash."""
        before, most = self.play, self.backlash / 2
        self.play = min(max(before + travel, -most), most)
        return travel - (self.play - before)
