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
    """The keys of an `input` with `driver = "mcp3008"`."""

    channel: Annotated[int, Range(0, 7)]
    bus = "spi"

    def open(self, host: Host, period: float) -> Input:
        return Channel(self.channel, host, period)


class Channel(Input):
    """An analogue input, whose raw value runs from 0 to 1023."""

    def __init__(self, channel: int, host: Host, period: float) -> None:
        gpiozero = need("gpiozero")
        pins = host.pins  # taken here, so that its failure is not blamed on SPI
        cure = "Enable SPI with raspi-config, and join the group spi."
        with failing_as("Cannot open the SPI bus", cure), warnings.catch_warnings():
            warnings.simplefilter("error", gpiozero.SPISoftwareFallback)  # bit-banging would hold up the loop
            self._converter = host.keep(gpiozero.MCP3008(channel, pin_factory=pins))
        self._clock = host.clock
        self._period = period
        self._due = -math.inf  # when the next sample may be taken

    def read(self) -> float | None:
        """Convert no more often than the sensor samples, so that one sample does not pass for two."""
        now = self._clock.now()
        if now < self._due:
            return None
        # Keep to the sensor's beat, but after a late read leave at least half a period.
        self._due = max(self._due + self._period, now + self._period / 2)
        return float(self._converter.raw_value)
