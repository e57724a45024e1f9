"""One channel of an MCP3008 analogue converter, on SPI 0 with chip select 0."""

import math
import warnings
from dataclasses import dataclass
from typing import Annotated

from hal.hardware.driver import Input, InputWiring
from hal.hardware.host import Host, failing_as, need
from hal.model.ranges import Range


@dataclass(frozen=True)
class Wiring(InputWiring):
    channel: Annotated[int, Range(0, 7)]
    bus = "spi"

    def open(self, host: Host, period: float) -> Input:
        return Channel(self.channel, host, period)


class Channel(Input):
    def __init__(self, channel: int, host: Host, period: float) -> None:
        gpiozero, pins = need("gpiozero"), host.pins
        cure = "Enable SPI with raspi-config, and join the group spi."
        with failing_as("Cannot open the SPI bus", cure), warnings.catch_warnings():
            warnings.simplefilter("error", gpiozero.SPISoftwareFallback)  # bit-banging would hold up the loop
            self._converter = host.keep(gpiozero.MCP3008(channel, pin_factory=pins))
        self._clock, self._period, self._due = host.clock, period, -math.inf

    def read(self) -> float | None:
        """No more often than the sensor samples, so that one sample does not pass for two."""
        now = self._clock.now()
        if now < self._due:
            return None
        self._due = max(self._due + self._period, now + self._period / 2)
        return float(self._converter.raw_value)
