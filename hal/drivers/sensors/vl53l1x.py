"""ST's VL53L1X time-of-flight sensor."""

from dataclasses import dataclass
from typing import Any

from hal.drivers.driver import Input
from hal.drivers.host import Host, need
from hal.drivers.sensors._registers import Polling, Registers
from hal.drivers.sensors._tof import ShutdownWiring
from hal.drivers.sensors._vl53 import Vl53Input
from hal.drivers.sensors._waits import sleeping_on

# Registers.
_INTERMEASUREMENT_PERIOD = 0x6C
_OSCILLATOR_CALIBRATION = 0xDE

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


class Vl53l1xInput(Vl53Input):
    """A VL53L1X that ranges continuously, set up by Adafruit's driver."""

    # Valid; or noisy, clipped at the least range, or not yet checked for wrapping.
    RANGED = frozenset({9, 6, 8, 19})

    def _begin(self, bus: Any) -> Polling:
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
        return self._polling(bus)

    def _set_period(self, milliseconds: int) -> None:
        """Set the time between samples, which Adafruit's driver leaves at 100 ms whatever the budget."""
        ticks_per_ms = int.from_bytes(self._registers.read(_OSCILLATOR_CALIBRATION, 2)) & 0x3FF
        ticks = round(ticks_per_ms * milliseconds * _CLOCK_FACTOR)
        self._registers.write(_INTERMEASUREMENT_PERIOD, ticks.to_bytes(4))
