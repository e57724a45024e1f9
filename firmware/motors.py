"""A motor on an H-bridge."""

import micropython
from machine import PWM
from micropython import const

from .chip import low_output

FULL = const(0xFFFF)
"""The duty of a pin that is always high."""

_TWO_INPUT, _PHASE_ENABLE, _L298N, _TB6612 = range(4)


class Motor:
    """Gives a bridge's pins the duties of its truth table. It coasts until it is first driven."""

    def __init__(self, bridge: int, pins: list[int], hertz: int, reverse: bool) -> None:
        """`pins` are forward and backward, or phase and enable, or IN1, IN2 and PWM."""
        if len(pins) != (2, 2, 3, 3)[bridge]:
            raise ValueError("wrong number of motor pins")
        self._bridge, self.pins, self._reverse = bridge, pins, reverse
        pulsed = (pins, pins[1:], pins[2:], pins[2:])[bridge]
        self._levels = [low_output(pin) for pin in pins if pin not in pulsed]
        self._pulses = [PWM(low_output(pin), freq=hertz, duty_u16=0) for pin in pulsed]

    @micropython.native
    def drive(self, duty: int) -> None:
        """Set the duty, from -FULL to FULL. Forward is positive, and 0 brakes."""
        if self._reverse:
            duty = -duty
        bridge, levels, pulses = self._bridge, self._levels, self._pulses
        if bridge == _TWO_INPUT:  # both are high between pulses, which brakes: so the speed is linear
            pulses[0].duty_u16(FULL + duty if duty < 0 else FULL)
            pulses[1].duty_u16(FULL - duty if duty > 0 else FULL)
        elif bridge == _PHASE_ENABLE:
            levels[0].value(duty < 0)
            pulses[0].duty_u16(abs(duty))
        elif duty:
            levels[0].value(duty > 0)
            levels[1].value(duty < 0)
            pulses[0].duty_u16(abs(duty))
        else:  # an L298N brakes with both inputs low and EN high, and a TB6612 with both inputs high
            levels[0].value(bridge == _TB6612)
            levels[1].value(bridge == _TB6612)
            pulses[0].duty_u16(FULL if bridge == _L298N else 0)

    def coast(self) -> None:
        """Hold every pin low, which drives no motor on any bridge."""
        for pulse in self._pulses:
            pulse.duty_u16(0)
        for level in self._levels:
            level.value(0)

    def close(self) -> None:
        """Make every pin a plain low output."""
        try:
            for pulse in self._pulses:
                pulse.deinit()
        finally:
            for pin in self.pins:
                low_output(pin)
