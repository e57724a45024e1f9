"""What the gyros share. A maker's driver sets the chip up; then only its z axis is read, to spare the bus."""

import math
import struct
import sys
from abc import abstractmethod
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar

from hal.config.sensors import Signal
from hal.drivers.driver import InputWiring
from hal.drivers.host import Host, need
from hal.drivers.sensors._registers import PolledInput, Polling, Registers


@dataclass(frozen=True)
class GyroWiring(InputWiring):
    """The keys of a gyro on the I2C bus."""

    bus = "i2c"

    @property
    def signal(self) -> Signal:
        return "turn rate"


class GyroInput(PolledInput):
    """The base of a gyro. A subclass names its registers, and offers `_begin`."""

    continuous = True

    IDENTITY: ClassVar[int]
    """The register that says which chip it is."""
    RANGE: ClassVar[int]
    """The register that holds the full scale. A reset clears it."""
    RATE_Z: ClassVar[int]
    """The first of the two registers that hold the turn rate."""
    RATE_FORMAT: ClassVar[str]
    """Their layout, as `struct` writes it."""
    DEGREES_PER_COUNT: ClassVar[float]
    """A second, at the full scale that `_begin` sets."""

    def __init__(self, address: int, host: Host) -> None:
        self._address = address
        self._host = host
        self.polling = Polling(address, 1, ((self.RATE_Z, 2), (self.RANGE, 1)))

    def start(self) -> None:
        self._registers = Registers(self._host.i2c, self._address)
        (identity,) = self._registers.read(self.IDENTITY)
        self._begin(self._host.i2c, identity)

    def read(self) -> float | None:
        """Return the newest turn rate. The full scale is read only if it matters, to spare the bus."""
        rate = bytes(self._registers.read(self.RATE_Z, 2))
        return self.decode(rate if any(rate) else rate + self._registers.read(self.RANGE))

    def decode(self, data: bytes) -> float | None:
        """Turn the rate's registers into radians a second, left positive for a chip that faces up.

        A chip that has lost its power for a moment wakes up idle, with no full scale, and reads 0.
        """
        (counts,) = struct.unpack_from(self.RATE_FORMAT, data)
        return math.radians(counts * self.DEGREES_PER_COUNT) if any(data) else None

    @abstractmethod
    def _begin(self, bus: Any, identity: int) -> None:
        """Set the chip's full scale and its filter, and start it. Raise ValueError for an unknown chip."""


def gyro_library(name: str) -> ModuleType:
    """Import one of Adafruit's gyro drivers, without Blinka's `digitalio`.

    They import that for a type annotation alone, and on a Pi it fails without a second GPIO library.
    """
    stand_in = ModuleType("digitalio")
    vars(stand_in)["DigitalInOut"] = object
    sys.modules.setdefault("digitalio", stand_in)
    try:
        return need(name)
    finally:
        if sys.modules["digitalio"] is stand_in:
            del sys.modules["digitalio"]
