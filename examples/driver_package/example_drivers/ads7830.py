"""An input: one channel of an ADS7830, an analogue converter of 8 bits on I2C."""

import math
from dataclasses import dataclass
from typing import Annotated

from hal import Host, Input, InputWiring, Range

# The command byte is SD C2 C1 C0 PD1 PD0 and two unused bits.
_SINGLE_ENDED = 0x80
_CHANNEL_BITS = 0x00, 0x40, 0x10, 0x50, 0x20, 0x60, 0x30, 0x70
_REFERENCE_PIN = 0x04  # the converter is on, and its own reference off: full scale is the REF pin's voltage


@dataclass(frozen=True)
class Ads7830Wiring(InputWiring):
    """`input = { driver = "ads7830", channel = 0 }`. The fields are its keys, checked as the file is read."""

    channel: Annotated[int, Range(0, 7)]
    address: Annotated[int, Range(0x48, 0x4B)] = 0x48
    bus = "i2c"

    def open(self, host: Host, period: float) -> Input:
        return Ads7830Channel(self, host, period)


class Ads7830Channel(Input):
    """Gives counts from 0 to 255."""

    slow = True  # a bus can hang, so a thread reads it

    def __init__(self, wiring: Ads7830Wiring, host: Host, period: float) -> None:
        self._bus, self._clock = host.i2c, host.clock
        self._address = wiring.address
        self._command = bytes([_SINGLE_ENDED | _CHANNEL_BITS[wiring.channel] | _REFERENCE_PIN])
        self._period = period
        self._due = -math.inf

    def read(self) -> float | None:
        """Convert once for each of the sensor's samples, so that one does not pass for two."""
        now = self._clock.now()
        if now < self._due:
            return None
        self._due = max(self._due + self._period, now + self._period / 2)
        reply = bytearray(1)
        self._bus.writeto_then_readfrom(self._address, self._command, reply)
        return reply[0]
