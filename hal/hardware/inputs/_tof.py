"""What ST's time-of-flight sensors share. All wake at one address, so they are woken one at a time."""

from dataclasses import dataclass
from typing import Any

from hal.config.schema import Pin
from hal.errors import RobotFault
from hal.hardware.driver import Input, InputWiring
from hal.hardware.host import Host, need

WAKING_ADDRESS = 0x29
_BOOT_SECONDS = 0.01  # a judgement: how long a sensor is held in reset, and then given to boot
_FIRST_ADDRESS = 0x30  # plus its XSHUT pin's number: an I2C address of its own, clear of the waking one


@dataclass(frozen=True)
class ShutdownWiring(InputWiring):
    """The keys of an I2C sensor that is held in reset by its shutdown pin, XSHUT."""

    xshut: Pin
    bus = "i2c"

    def pins(self) -> tuple[int, ...]:
        return (self.xshut,)


class TimeOfFlightInput(Input):
    """The base of a time-of-flight sensor. A subclass offers `_begin` and `read`."""

    slow = True

    def __init__(self, wiring: ShutdownWiring, host: Host, period: float) -> None:
        """Hold the sensor in reset, which also clears an address left from the last run."""
        if not period:
            raise RobotFault(f"A {wiring.driver} can only be a wall sensor. Use another kind of input.")
        self._host = host
        self._period = period
        self._address = _FIRST_ADDRESS + wiring.xshut
        self._awake = host.keep(need("gpiozero").OutputDevice(wiring.xshut, pin_factory=host.pins))

    def start(self) -> None:
        clock = self._host.clock
        clock.sleep_until(clock.now() + _BOOT_SECONDS)
        self._awake.on()
        clock.sleep_until(clock.now() + _BOOT_SECONDS)
        self._chip = self._begin(self._host.i2c)

    def _begin(self, bus: Any) -> Any:
        """Move the chip to `_address`, start it ranging, and return the maker's driver for it."""
        raise NotImplementedError
