"""What ST's time-of-flight sensors share. All wake at one address, so they are woken one at a time."""

from dataclasses import dataclass
from typing import Any

from hal.config.schema import Pin
from hal.hardware.driver import Input, InputWiring
from hal.hardware.host import Host, need

_BOOT_SECONDS = 0.01
_FIRST_ADDRESS = 0x30


@dataclass(frozen=True)
class ShutdownWiring(InputWiring):
    xshut: Pin
    bus = "i2c"

    def pins(self) -> tuple[int, ...]:
        return (self.xshut,)


class TimeOfFlightInput(Input):
    slow = True

    def __init__(self, wiring: ShutdownWiring, host: Host, period: float) -> None:
        """Holds the sensor in reset, which also clears an address left from the last run."""
        self._host, self._period, self._address = host, period, _FIRST_ADDRESS + wiring.xshut
        self._awake = host.keep(need("gpiozero").OutputDevice(wiring.xshut, pin_factory=host.pins))

    def start(self) -> None:
        clock = self._host.clock
        clock.sleep_until(clock.now() + _BOOT_SECONDS)
        self._awake.on()
        clock.sleep_until(clock.now() + _BOOT_SECONDS)
        self._chip = self._begin(self._host.i2c)

    def _begin(self, bus: Any) -> Any:
        """The maker's driver, moved to `_address` and ranging."""
        raise NotImplementedError
