"""ST's VL53L1X time-of-flight sensor."""

import math
from dataclasses import dataclass
from typing import Any

from hal.hardware.driver import Input
from hal.hardware.host import Host, need
from hal.hardware.inputs._registers import Registers
from hal.hardware.inputs._tof import ShutdownWiring, TimeOfFlightInput
from hal.hardware.inputs._waits import sleeping_on

# Registers.
_INTERMEASUREMENT_PERIOD = 0x6C
_RANGE_STATUS = 0x89
_DISTANCE = 0x96
_OSCILLATOR_CALIBRATION = 0xDE

# A sample's statuses, as the register holds them. Adafruit's driver gives no distance for any but 9.
_RANGED = {9, 6, 8, 19}  # valid; or noisy, clipped at the least range, or not yet checked for wrapping
_NO_ECHO = {4, 5, 7, 23}  # too little signal, or its phase is out of bounds or wrapped: nothing is in range

_SHORT_MODE = 1  # to 1.3 m; only it has the shortest timing budget
_OVERHEAD_MS = 4  # by which a period must exceed its timing budget
_CLOCK_FACTOR = 1.075  # from ST's own driver


@dataclass(frozen=True)
class Wiring(ShutdownWiring):
    """The keys of an `input` with `driver = "vl53l1x"`."""

    def open(self, host: Host, period: float) -> Input:
        return Vl53l1xInput(self, host, period)

    def shortest_period(self, alike: int) -> float:
        return 0.02  # from ST's datasheet


class Vl53l1xInput(TimeOfFlightInput):
    """A VL53L1X that ranges continuously, through Adafruit's driver."""

    def _begin(self, bus: Any) -> Any:
        library = need("adafruit_vl53l1x")
        with sleeping_on(self._host.clock, library):
            chip = library.VL53L1X(bus)
        chip.set_address(self._address)
        self._registers = Registers(bus, self._address, index_bytes=2)
        period = round(1000 * self._period)
        chip.distance_mode = _SHORT_MODE
        chip.timing_budget = max(ms for ms in library.TB_SHORT_DIST if ms + _OVERHEAD_MS <= period)
        self._set_period(period)
        chip.start_ranging()
        return chip

    def _set_period(self, milliseconds: int) -> None:
        """Set the time between samples, which Adafruit's driver leaves at 100 ms whatever the budget."""
        ticks_per_ms = int.from_bytes(self._registers.read(_OSCILLATOR_CALIBRATION, 2)) & 0x3FF
        ticks = round(ticks_per_ms * milliseconds * _CLOCK_FACTOR)
        self._registers.write(_INTERMEASUREMENT_PERIOD, ticks.to_bytes(4))

    def read(self) -> float | None:
        """Return a new distance in mm, infinity if nothing is in range, or None without a good sample."""
        if not self._chip.data_ready:
            return None
        status = self._registers.read(_RANGE_STATUS)[0] & 0x1F
        distance = int.from_bytes(self._registers.read(_DISTANCE, 2))
        self._chip.clear_interrupt()
        if status in _RANGED:
            return distance
        return math.inf if status in _NO_ECHO else None
