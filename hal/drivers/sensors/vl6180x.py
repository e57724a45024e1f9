"""ST's VL6180X time-of-flight sensor, which reaches 100 to 200 mm."""

import math
from dataclasses import dataclass
from typing import Any

from hal.drivers.driver import Input
from hal.drivers.host import Host, need
from hal.drivers.sensors._registers import Polling, ReadyFlag, Registers
from hal.drivers.sensors._tof import WAKING_ADDRESS, ShutdownWiring, TimeOfFlightInput

# Registers.
_INTERRUPT_CLEAR = 0x15
_LONGEST_CONVERGENCE = 0x1C
_OFFSET = 0x24
_RANGE_STATUS = 0x4D
_INTERRUPT_STATUS = 0x4F
_DISTANCE = 0x62
_DEVICE_ADDRESS = 0x212

_SAMPLE_READY = 0x04  # a bit of _INTERRUPT_STATUS
_ALL_INTERRUPTS = 0x07
_NO_DISTANCE = 255

# A sample's statuses.
_VALID = 0
_UNDERFLOW = {12, 14}  # nearer than its offset
_NO_ECHO = {6, 7, 8, 11, 13, 15}  # too little signal, or too far

# The datasheet's rule for ranging continuously: convergence and overhead fit in a share of the period.
_OVERHEAD_MS, _USABLE_SHARE, _MOST_CONVERGENCE_MS = 5, 0.9, 63

# Judgements: it is about to touch a wall below the first, until it reads the second. At 0 it may read 23.
_TOUCHING_MM, _CLEAR_MM = 15, 25


@dataclass(frozen=True)
class Wiring(ShutdownWiring):
    """The keys of an `input` with `driver = "vl6180x"`."""

    def open(self, host: Host, period: float) -> Input:
        return Vl6180xInput(self, host, period)

    def shortest_period(self, alike: int) -> float:
        return 0.02  # the least that Adafruit's driver takes

    def longest_reach(self) -> float:
        return 180.0  # a judgement, for white walls: ST promises 100


class Vl6180xInput(TimeOfFlightInput):
    """A VL6180X that ranges continuously. Adafruit's driver sets it up, but its `range` may spin for ever."""

    _is_touching = False

    def _begin(self, bus: Any) -> Polling:
        Registers(bus, WAKING_ADDRESS, index_bytes=2).write(_DEVICE_ADDRESS, bytes([self._address]))
        self._registers = Registers(bus, self._address, index_bytes=2)
        factory_offset = int.from_bytes(self._registers.read(_OFFSET), signed=True)
        chip = need("adafruit_vl6180x").VL6180X(bus, self._address, offset=factory_offset)  # or it writes 0
        period = round(1000 * self._period) // 10 * 10  # milliseconds, in the chip's steps
        convergence = min(int(_USABLE_SHARE * period) - _OVERHEAD_MS, _MOST_CONVERGENCE_MS)
        self._registers.write(_LONGEST_CONVERGENCE, bytes([convergence]))
        chip.start_range_continuous(period)
        flag = ReadyFlag(_INTERRUPT_STATUS, _SAMPLE_READY, 0, _INTERRUPT_CLEAR, _ALL_INTERRUPTS)
        return Polling(self._address, 2, ((_RANGE_STATUS, 1), (_DISTANCE, 1)), flag)

    def decode(self, data: bytes) -> float | None:
        """Turn a sample into mm, infinity if nothing is in range, or None if it is no good.

        A covered chip reports just what a far wall does. So straight after a very near wall that is None.
        """
        distance = _distance(status=data[0] >> 4, distance=data[1])
        if distance == math.inf:
            return None if self._is_touching else distance
        if distance is not None:
            self._is_touching = distance < (_CLEAR_MM if self._is_touching else _TOUCHING_MM)
        return distance


def _distance(status: int, distance: int) -> float | None:
    if status == _VALID:
        return math.inf if distance == _NO_DISTANCE else distance
    if status in _UNDERFLOW:
        return 0
    return math.inf if status in _NO_ECHO else None
