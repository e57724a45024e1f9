"""An I2C bus with time-of-flight sensors, down to the registers that their makers' drivers use."""

import errno
from collections.abc import Sized

from hal.hardware.inputs import vl53l0x, vl53l4cd
from simulator.optics import RangeStatus
from simulator.sensors import RangeSensor
from simulator.wire.pins import Header, VirtualPin
from simulator.world import World

_DEFAULT_ADDRESS = 0x29
_STATUS_CODES = {RangeStatus.VALID: 9, RangeStatus.NOISY: 6, RangeStatus.WEAK: 4, RangeStatus.WRAPPED: 7}
"""In a VL53L4CD's register. Its maker's driver renumbers them as 0, 1, 2 and 7."""


class Chip:
    INDEX_BYTES: int
    AT_RESET: dict[int, bytes]

    def __init__(self, sensor: RangeSensor, xshut: VirtualPin) -> None:
        self.plugged = True
        self._sensor, self._xshut = sensor, xshut
        xshut.listener = self.reset
        self.reset()

    def reset(self) -> None:
        self.address = _DEFAULT_ADDRESS if self._xshut.output else None
        self._registers, self._index = bytearray(0x200), 0
        self._ranging = self._ready = False
        self._given = 0
        for index, value in self.AT_RESET.items():
            self._put(index, value)

    def write(self, data: bytes) -> None:
        self._index, value = int.from_bytes(data[: self.INDEX_BYTES]), data[self.INDEX_BYTES :]
        if value:
            self._put(self._index, value)
            self._written(self._index, value[0])

    def read(self, size: int) -> bytearray:
        if self._ranging and self._sensor.samples > self._given:
            self._given, self._ready = self._sensor.samples, True
            raw, status = self._sensor.raw, self._sensor.reading[1]
            self._measured(round(raw) if raw <= 0xFFFF else None, status)
        self._flag()
        return self._registers[self._index : self._index + size]

    def _put(self, index: int, value: bytes) -> None:
        self._registers[index : index + len(value)] = value

    def _written(self, index: int, value: int) -> None:
        raise NotImplementedError

    def _measured(self, distance: int | None, status: RangeStatus) -> None:
        raise NotImplementedError

    def _flag(self) -> None:
        """Show whether a sample is ready."""
        raise NotImplementedError


class Vl53l4cd(Chip):
    INDEX_BYTES = 2
    AT_RESET = {0x06: b"\xbc\xcc", 0xDE: b"\x00\x25", 0xE5: b"\x03", 0x10F: b"\xeb\xaa"}  # noqa: RUF012

    def _written(self, index: int, value: int) -> None:
        if index == 0x01:
            self.address = value
        elif index == 0x86:
            # At its start the driver waits on the wall clock, so until a first real sample there is always
            # an invalid one.
            self._ready = self._ranging and not self._registers[0x89]
        elif index == 0x87:
            self._ranging = self._ready = bool(value)
            self._given = self._sensor.samples

    def _measured(self, distance: int | None, status: RangeStatus) -> None:
        self._registers[0x89] = _STATUS_CODES[status]
        self._put(0x96, (60 if distance is None else distance).to_bytes(2))  # no echo leaves a false distance

    def _flag(self) -> None:
        active_low = self._registers[0x30] >> 4 & 1
        self._registers[0x31] = 2 | (self._ready ^ active_low)


class Vl53l0x(Chip):
    INDEX_BYTES = 1
    AT_RESET = {0x92: b"\x85", 0xC0: b"\xee\xaa\x10"}  # noqa: RUF012

    def _written(self, index: int, value: int) -> None:
        if index == 0x83:
            self._registers[index] |= 0x10  # the factory data has been fetched
        elif self._registers[0xFF]:
            return  # another page of registers
        elif index == 0x8A:
            self.address = value
        elif index == 0x0B:
            self._ready = False
        elif index == 0x00:
            self._ranging, self._ready = bool(value & 2), bool(value & 1)
            self._registers[index] &= 0xFE

    def _measured(self, distance: int | None, status: RangeStatus) -> None:
        self._put(0x1E, (8190 if distance is None else distance).to_bytes(2))

    def _flag(self) -> None:
        self._registers[0x13] = 4 * self._ready


class Bus:
    """Answers as CircuitPython's `busio.I2C` does."""

    def __init__(self, world: World, header: Header) -> None:
        self.chips: dict[str, Chip] = {}
        for name, spec in world.config.sensors.named().items():
            if isinstance(spec.input, vl53l4cd.Wiring | vl53l0x.Wiring):
                kind = Vl53l4cd if isinstance(spec.input, vl53l4cd.Wiring) else Vl53l0x
                self.chips[name] = kind(world.sensors[name], header.pin(spec.input.xshut))

    def try_lock(self) -> bool:
        return True

    def unlock(self) -> None:
        """There is one master."""

    def writeto(self, address: int, buffer: bytes, *, start: int = 0, end: int | None = None) -> None:
        self._chip(address).write(bytes(buffer[start:end]))

    def readfrom_into(
        self, address: int, buffer: bytearray, *, start: int = 0, end: int | None = None
    ) -> None:
        buffer[start:end] = self._chip(address).read(_span(buffer, start, end))

    def _chip(self, address: int) -> Chip:
        answering = [chip for chip in self.chips.values() if chip.address == address and chip.plugged]
        if len(answering) != 1:  # two at one address garble each other
            raise OSError(errno.EIO, "Remote I/O error")
        return answering[0]


def _span(buffer: Sized, start: int, end: int | None) -> int:
    return (len(buffer) if end is None else end) - start
