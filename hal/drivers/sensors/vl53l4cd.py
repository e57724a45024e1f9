"""ST's VL53L4CD time-of-flight sensor."""

from dataclasses import dataclass
from typing import Any

from hal.drivers.driver import Input
from hal.drivers.host import Host, need
from hal.drivers.sensors._registers import Polling
from hal.drivers.sensors._tof import ShutdownWiring
from hal.drivers.sensors._vl53 import Vl53Input


@dataclass(frozen=True)
class Wiring(ShutdownWiring):
    """The keys of an `input` with `driver = "vl53l4cd"`."""

    def open(self, host: Host, period: float) -> Input:
        return Vl53l4cdInput(self, host, period)

    def shortest_period(self, alike: int) -> float:
        return 0.0095  # which rounds to the 10 ms of ST's datasheet


class Vl53l4cdInput(Vl53Input):
    """A VL53L4CD that ranges continuously, set up by Adafruit's driver."""

    RANGED = frozenset({9, 6})  # valid, or valid but noisier than the chip's threshold

    def _begin(self, bus: Any) -> Polling:
        chip = need("adafruit_vl53l4cd").VL53L4CD(bus)
        chip.set_address(self._address)
        chip.timing_budget = round(1000 * self._period)  # milliseconds
        chip.start_ranging()
        return self._polling(bus)
