"""ST's VL53L4CD time-of-flight sensor."""

import math
from dataclasses import dataclass
from typing import Any

from hal.hardware.driver import Input
from hal.hardware.host import Host, need
from hal.hardware.inputs._tof import ShutdownWiring, TimeOfFlightInput

_RANGED = {0, 1}  # valid, or valid but noisier than the chip's threshold
_NO_ECHO = {2, 4, 7, 12}  # too little signal, or its phase is out of bounds or wrapped: nothing is in range


@dataclass(frozen=True)
class Wiring(ShutdownWiring):
    def open(self, host: Host, period: float) -> Input:
        return Vl53l4cdInput(self, host, period)


class Vl53l4cdInput(TimeOfFlightInput):
    def _begin(self, bus: Any) -> Any:
        chip = need("adafruit_vl53l4cd").VL53L4CD(bus)
        chip.set_address(self._address)
        chip.timing_budget = round(1000 * self._period)
        chip.start_ranging()
        return chip

    def read(self) -> float | None:
        chip = self._chip
        if not chip.data_ready:
            return None
        status, centimetres = chip.range_status, chip.distance
        chip.clear_interrupt()
        return round(10 * centimetres) if status in _RANGED else math.inf if status in _NO_ECHO else None
