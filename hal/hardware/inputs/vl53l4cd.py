"""ST's VL53L4CD time-of-flight sensor."""

import math
from dataclasses import dataclass
from typing import Any

from hal.hardware.driver import Input
from hal.hardware.host import Host, need
from hal.hardware.inputs._tof import ShutdownWiring, TimeOfFlightInput

# A sample's statuses, as Adafruit's driver numbers them.
_RANGED = {0, 1}  # valid, or valid but noisier than the chip's threshold
_NO_ECHO = {2, 4, 7, 12}  # too little signal, or its phase is out of bounds or wrapped: nothing is in range


@dataclass(frozen=True)
class Wiring(ShutdownWiring):
    """The keys of an `input` with `driver = "vl53l4cd"`."""

    def open(self, host: Host, period: float) -> Input:
        return Vl53l4cdInput(self, host, period)

    def shortest_period(self, alike: int) -> float:
        return 0.0095  # which rounds to the 10 ms of ST's datasheet


class Vl53l4cdInput(TimeOfFlightInput):
    """A VL53L4CD that ranges continuously, through Adafruit's driver."""

    def _begin(self, bus: Any) -> Any:
        chip = need("adafruit_vl53l4cd").VL53L4CD(bus)
        chip.set_address(self._address)
        chip.timing_budget = round(1000 * self._period)  # milliseconds
        chip.start_ranging()
        return chip

    def read(self) -> float | None:
        """Return a new distance in mm, infinity if nothing is in range, or None without a good sample."""
        chip = self._chip
        if not chip.data_ready:
            return None
        status = chip.range_status
        centimetres: float = chip.distance
        chip.clear_interrupt()
        if status in _RANGED:
            return round(10 * centimetres)
        if status in _NO_ECHO:
            return math.inf
        return None
