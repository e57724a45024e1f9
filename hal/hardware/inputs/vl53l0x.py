"""ST's VL53L0X time-of-flight sensor."""

import math
from dataclasses import dataclass
from typing import Any

from hal.hardware.driver import Input
from hal.hardware.host import Host, need
from hal.hardware.inputs._tof import ShutdownWiring, TimeOfFlightInput

_NO_ECHO = 8190, 8191  # the driver passes these on as if they were distances
_FARTHEST = 2500


@dataclass(frozen=True)
class Wiring(ShutdownWiring):
    def open(self, host: Host, period: float) -> Input:
        return Vl53l0xInput(self, host, period)


class Vl53l0xInput(TimeOfFlightInput):
    def _begin(self, bus: Any) -> Any:
        if self._period < 0.02:
            raise ValueError("a VL53L0X needs a period of 0.02 or more")
        chip = need("adafruit_vl53l0x").VL53L0X(bus, io_timeout_s=0.5)  # by default it waits for ever
        chip.set_address(self._address)
        chip.measurement_timing_budget = round(1e6 * self._period)
        chip.start_continuous()
        return chip

    def read(self) -> float | None:
        if not self._chip.data_ready:
            return None
        distance = self._chip.read_range()
        return math.inf if distance in _NO_ECHO else distance if 0 < distance < _FARTHEST else None
