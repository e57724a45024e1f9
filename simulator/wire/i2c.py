"""A virtual I2C bus, with a simulated chip for each sensor whose driver uses it."""

import errno
from collections.abc import Callable
from typing import Any, Protocol

from simulator.physics.sensors import RangeSensor
from simulator.physics.world import World
from simulator.wire.gyros import Lsm6ds, Mpu6050
from simulator.wire.pins import BoardPins
from simulator.wire.time_of_flight import Vl53l0x, Vl53l1x, Vl53l4cd, Vl6180x


class Chip(Protocol):
    """A simulated device: it answers the production driver as the real one would."""

    address: int | None
    """None while it answers at none."""
    plugged: bool
    """A test sets this to False, to pull its cable."""

    def write(self, data: bytes) -> None:
        """Take the bytes that the driver sends."""

    def read(self, size: int) -> bytes | bytearray:
        """Give the bytes that the driver asks for."""


CHIPS: dict[str, Callable[[RangeSensor, Any, BoardPins], Chip]] = {
    "vl53l0x": Vl53l0x,
    "vl53l1x": Vl53l1x,
    "vl53l4cd": Vl53l4cd,
    "vl6180x": Vl6180x,
}
"""The chip for each `driver`. It is made from the simulated sensor, the driver's wiring and the pins."""
GYROS: dict[str, Callable[[World, int], Chip]] = {"mpu6050": Mpu6050, "lsm6ds": Lsm6ds}
"""The chip for each gyro's `driver`. It is made from the world and its address."""


class Bus:
    """The robot's chips on one bus. It answers as CircuitPython's `busio.I2C` does."""

    def __init__(self, world: World, header: BoardPins) -> None:
        self._world = world
        self.chips: dict[str, Chip] = {}
        for name, spec in world.config.sensors.named().items():
            if spec.input.driver in CHIPS:
                self.chips[name] = CHIPS[spec.input.driver](world.sensors[name], spec.input, header)
        gyro: Any = world.config.inputs().get("gyro")
        if gyro:
            self.chips["gyro"] = GYROS[gyro.driver](world, gyro.address)

    def try_lock(self) -> bool:
        """Grant the bus, always: there is one master."""
        return True

    def unlock(self) -> None:
        """Do nothing: there is one master."""

    def writeto(self, address: int, buffer: bytes, *, start: int = 0, end: int | None = None) -> None:
        """Send a slice of `buffer` to the chip at `address`."""
        self._chip(address).write(bytes(buffer[start:end]))

    def readfrom_into(
        self, address: int, buffer: bytearray, *, start: int = 0, end: int | None = None
    ) -> None:
        """Fill a slice of `buffer` from the chip at `address`."""
        size = (len(buffer) if end is None else end) - start
        buffer[start:end] = self._chip(address).read(size)

    def writeto_then_readfrom(
        self,
        address: int,
        out_buffer: bytes,
        in_buffer: bytearray,
        *,
        out_start: int = 0,
        out_end: int | None = None,
        in_start: int = 0,
        in_end: int | None = None,
    ) -> None:
        """Send a slice of one buffer to the chip at `address`, and fill a slice of the other from it."""
        self.writeto(address, out_buffer, start=out_start, end=out_end)
        self.readfrom_into(address, in_buffer, start=in_start, end=in_end)

    def _chip(self, address: int) -> Chip:
        """Return the one chip that answers at an address, or raise OSError."""
        answering = [chip for chip in self.chips.values() if chip.address == address and chip.plugged]
        if len(answering) != 1 or self._world.i2c_is_dead:  # two at one address garble each other
            raise OSError(errno.EIO, "Remote I/O error")
        return answering[0]
