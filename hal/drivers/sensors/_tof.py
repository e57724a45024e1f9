"""What ST's time-of-flight sensors share. All wake at one address, so they are woken one at a time."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from hal.config.schema import Pin
from hal.drivers.dazzle import DAZZLED
from hal.drivers.driver import InputWiring
from hal.drivers.host import Host
from hal.drivers.sensors._registers import PolledInput, Polling, Registers
from hal.errors import RobotFault

WAKING_ADDRESS = 0x29
_BOOT_SECONDS = 0.01  # a judgement: how long a sensor is held in reset, and then given to boot
_FIRST_ADDRESS = 0x30  # plus its XSHUT pin's number: an I2C address of its own, clear of the waking one
_AMBIENT_STEPS = 128  # in a million counts a second: ST's drivers read the ambient rate as 9.7 fixed point
_SUNLIT = 5.0  # million counts a second. A judgement: a quarter of the 20 that the chips aim for from a wall.


@dataclass(frozen=True)
class ShutdownWiring(InputWiring):
    """The keys of an I2C sensor that is held in reset by its shutdown pin, XSHUT."""

    xshut: Pin
    bus = "i2c"

    def pins(self) -> tuple[int, ...]:
        return (self.xshut,)


class TimeOfFlightInput(PolledInput):
    """The base of a time-of-flight sensor. A subclass offers `_begin` and `decode`."""

    AMBIENT_RATE: ClassVar[int | None] = None
    """The first of the two registers that hold the ambient light of the last sample, if it has them."""

    def __init__(self, wiring: ShutdownWiring, host: Host, period: float) -> None:
        """Hold the sensor in reset, which also clears an address left from the last run."""
        if not period:
            raise RobotFault(f"A {wiring.driver} can only be a wall sensor. Use another kind of input.")
        self._host = host
        self._period = period
        self._address = _FIRST_ADDRESS + wiring.xshut
        self._awake = host.output(wiring.xshut)

    def start(self) -> None:
        clock = self._host.clock
        clock.sleep_until(clock.now() + _BOOT_SECONDS)
        self._awake.on()
        clock.sleep_until(clock.now() + _BOOT_SECONDS)
        try:
            self.polling = self._begin(self._host.i2c)
        except Exception:
            self._awake.off()  # or it might garble the next one, at the waking address
            raise
        self._registers = Registers(self._host.i2c, self._address, self.polling.index_bytes)

    def read(self) -> float | None:
        """Return new mm, infinity if nothing is in range, `DAZZLED`, or None without a good sample."""
        data = self._registers.fetch(self.polling)
        distance = None if data is None else self.decode(data)
        return DAZZLED if distance == math.inf and self._is_sunlit() else distance

    def _is_sunlit(self) -> bool:
        """Ask the chip whether the ambient light is enough to drown an echo."""
        if self.AMBIENT_RATE is None:
            return False
        return int.from_bytes(self._registers.read(self.AMBIENT_RATE, 2)) / _AMBIENT_STEPS > _SUNLIT

    def _begin(self, bus: Any) -> Polling:
        """Move the chip to `_address`, start it ranging, and say where its samples are."""
        raise NotImplementedError
