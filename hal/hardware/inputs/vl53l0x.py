"""ST's VL53L0X time-of-flight sensor."""

import math
from dataclasses import dataclass
from typing import Any

from hal.hardware.driver import Input
from hal.hardware.host import Host, need
from hal.hardware.inputs._tof import ShutdownWiring, TimeOfFlightInput

_NO_ECHO = 8190, 8191  # the driver passes these on as if they were distances
_FARTHEST = 2500  # mm; a judgement: well beyond the chip's range
_TIMEOUT_SECONDS = 0.5  # a judgement; by default the driver waits for ever


@dataclass(frozen=True)
class Wiring(ShutdownWiring):
    """The keys of an `input` with `driver = "vl53l0x"`."""

    def open(self, host: Host, period: float) -> Input:
        return Vl53l0xInput(self, host, period)

    def shortest_period(self, alike: int) -> float:
        return 0.02  # from ST's datasheet


class Vl53l0xInput(TimeOfFlightInput):
    """A VL53L0X that ranges continuously, through Adafruit's driver."""

    def _begin(self, bus: Any) -> Any:
        chip = need("adafruit_vl53l0x").VL53L0X(bus, io_timeout_s=_TIMEOUT_SECONDS)
        chip.set_address(self._address)
        chip.measurement_timing_budget = round(1e6 * self._period)  # microseconds
        chip.start_continuous()
        return chip

    def read(self) -> float | None:
        """Return a new distance in mm, infinity if nothing is in range, or None without a good sample."""
        if not self._chip.data_ready:
            return None
        distance = self._chip.read_range()
        if distance in _NO_ECHO:
            return math.inf
        return distance if 0 < distance < _FARTHEST else None
