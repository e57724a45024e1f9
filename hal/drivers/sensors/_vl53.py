"""What the VL53L1X and the VL53L4CD share: the registers of a sample."""

import math
from typing import Any, ClassVar

from hal.drivers.sensors._registers import Polling, ReadyFlag, Registers
from hal.drivers.sensors._tof import TimeOfFlightInput

_GPIO_MUX_CONTROL = 0x30
_GPIO_STATUS = 0x31
_INTERRUPT_CLEAR = 0x86
_RANGE_STATUS = 0x89
_DISTANCE = 0x96

_ACTIVE_LOW = 0x10  # a bit of _GPIO_MUX_CONTROL
_STATUS_BITS = 0x1F
_NO_ECHO = {4, 5, 7, 23}  # too little signal, or its phase is out of bounds or wrapped: nothing is in range


class Vl53Input(TimeOfFlightInput):
    """The base of a chip that gives a status with each distance."""

    AMBIENT_RATE = 0x90
    RANGED: ClassVar[frozenset[int]]
    """The statuses that come with a good distance, as the register holds them."""

    def decode(self, data: bytes) -> float | None:
        status = data[0] & _STATUS_BITS
        if status in self.RANGED:
            return int.from_bytes(data[1:])
        return math.inf if status in _NO_ECHO else None

    def _polling(self, bus: Any) -> Polling:
        """Find where the samples are. Their flag is the chip's interrupt line, which may be active low."""
        (control,) = Registers(bus, self._address, index_bytes=2).read(_GPIO_MUX_CONTROL)
        idle = 1 if control & _ACTIVE_LOW else 0
        flag = ReadyFlag(_GPIO_STATUS, mask=1, idle=idle, clear_register=_INTERRUPT_CLEAR, clear_value=1)
        return Polling(self._address, 2, ((_RANGE_STATUS, 1), (_DISTANCE, 2)), flag)
