"""ST's VL53L0X time-of-flight sensor."""

import math
from dataclasses import dataclass
from typing import Any

from hal.drivers.driver import Input
from hal.drivers.host import Host, need
from hal.drivers.sensors._registers import Polling, ReadyFlag
from hal.drivers.sensors._tof import ShutdownWiring, TimeOfFlightInput

_DISTANCE = 0x1E  # its register
_READY = ReadyFlag(0x13, mask=0x07, idle=0, clear_register=0x0B, clear_value=1)
_NO_ECHO = 8190, 8191  # the chip gives these as if they were distances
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
    """A VL53L0X that ranges continuously, set up by Adafruit's driver."""

    AMBIENT_RATE = 0x1C

    def _begin(self, bus: Any) -> Polling:
        chip = need("adafruit_vl53l0x").VL53L0X(bus, io_timeout_s=_TIMEOUT_SECONDS)
        chip.set_address(self._address)
        chip.measurement_timing_budget = round(1e6 * self._period)  # microseconds
        chip.start_continuous()
        return Polling(self._address, 1, ((_DISTANCE, 2),), _READY)

    def decode(self, data: bytes) -> float | None:
        distance = int.from_bytes(data)
        if distance in _NO_ECHO:
            return math.inf
        return distance if 0 < distance < _FARTHEST else None
