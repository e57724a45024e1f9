"""A wheel: its motor, its encoder and the state of its loop."""

import struct

import micropython

from . import wheel_loop
from .encoders import open_encoder
from .motors import Motor
from .numbers import WRAP, difference

_MOTOR, _ENCODER, _LOOP = "<B3BBH", "<B2BBH", "<8I"  # the parts of a WHEEL request, after its side
_NO_PIN = 0xFF


class Wheel:
    """What a WHEEL request describes."""

    def __init__(self, payload: bytes) -> None:
        encoder_at = 1 + struct.calcsize(_MOTOR)
        loop_at = encoder_at + struct.calcsize(_ENCODER)
        bridge, *motor_pins, reverse_motor, hertz = struct.unpack_from(_MOTOR, payload, 1)
        kind, *encoder_pins, reverse_encoder, quiet = struct.unpack_from(_ENCODER, payload, encoder_at)
        self.loop = wheel_loop.new_loop(struct.unpack_from(_LOOP, payload, loop_at))
        self.encoder = open_encoder(kind, _fitted(encoder_pins), payload[0], quiet)
        self.motor = Motor(bridge, _fitted(motor_pins), hertz, bool(reverse_motor))
        self.total = 0
        """The count, which wraps round. Forward is positive."""
        self._sign = -1 if reverse_encoder else 1
        self._last_reading = self.encoder.total()

    @micropython.native
    def count(self, elapsed: int) -> bool:
        """Read the encoder, `elapsed` µs after the last time. Tells whether the wheel has stalled."""
        reading = self.encoder.total()
        counts = self._sign * difference(reading, self._last_reading)
        self._last_reading = reading
        self.total = (self.total + counts) & WRAP
        return wheel_loop.observe(self.loop, counts, elapsed)

    def close(self) -> None:
        """Make the motor's pins low outputs, and stop counting."""
        self.motor.close()
        self.encoder.close()


def _fitted(pins: list[int]) -> list[int]:
    return [pin for pin in pins if pin != _NO_PIN]
