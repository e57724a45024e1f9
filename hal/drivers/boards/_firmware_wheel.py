"""Describing a wheel to our firmware: its pins, and the constants that docs/motion.md derives."""

import struct
from collections.abc import Sequence

from hal.config.sections import RobotConfig
from hal.drivers.boards._bridge import BridgeWiring
from hal.drivers.boards._encoders import quiet_seconds
from hal.drivers.link.limits import TICK_SECONDS

_BRIDGES = "two-input", "phase-enable", "l298n", "tb6612"
_QUADRATURE, _XOR, _ONE_CHANNEL = range(3)
_NO_PIN = 0xFF

# Tuned in simulation.
_BANDWIDTH = 19.0  # radians a second
_COARSE_BANDWIDTH = 10.0
_DAMPING = 1.0

# Judgements. A wheel that gives no count has stalled if it has more than both of these, or nearly all.
_STALL_SHARE = 0.5  # of the most volts
_STALL_FRICTIONS = 3.5  # times the file's friction, which may be a third of the true one


def wheel_request(side: int, wiring: BridgeWiring, hertz: float, xor: bool, config: RobotConfig) -> bytes:
    """Describe the left (0) or right (1) wheel: its motor, its encoder and its loop."""
    wheel = (wiring.left, wiring.right)[side]
    motor = _BRIDGES.index(wiring.bridge), *_padded(wheel.bridge_pins, 3), wheel.reverse_motor, round(hertz)
    if wheel.encoder:
        encoder = _XOR if xor else _QUADRATURE, *wheel.encoder, wheel.reverse_encoder, 0
    else:
        encoder = _ONE_CHANNEL, wheel.disc or 0, _NO_PIN, False, round(1e6 * quiet_seconds(config))
    loop = [round(1e6 * constant) for constant in _loop_constants(side, config)]
    return struct.pack("<BB3BBHB2BBH8I", side, *motor, *encoder, *loop)


def _loop_constants(side: int, config: RobotConfig) -> list[float]:
    """List a wheel's constants in mm and volts, in the order of the WHEEL request."""
    gain, motor = config.motors.each()[side]
    omega = _COARSE_BANDWIDTH if config.has_coarse_encoders else _BANDWIDTH
    inertia = motor.time_constant / gain  # volts for each mm/s²
    stall_volts = max(_STALL_SHARE * config.most_volts, _STALL_FRICTIONS * motor.friction)
    return [
        config.wheels.mm_per_count,
        1 / gain,
        inertia / TICK_SECONDS,
        omega**2 * inertia / 1000,  # for each µm of lag
        max(2 * _DAMPING * omega * inertia - 1 / gain, 0),
        motor.friction,
        motor.max_volts,
        min(stall_volts, 0.9 * config.most_volts),
    ]


def _padded(pins: Sequence[int], size: int) -> list[int]:
    return [*pins, *[_NO_PIN] * (size - len(pins))]
