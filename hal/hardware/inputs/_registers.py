"""Reading and writing an I2C chip's registers, where its maker's driver offers no way."""

from typing import Any

from hal.hardware.host import need


class Registers:
    """The registers of the chip at one address. Each has an index of `index_bytes` bytes."""

    def __init__(self, bus: Any, address: int, index_bytes: int = 1) -> None:
        self._device = need("adafruit_bus_device.i2c_device").I2CDevice(bus, address)
        self._index_bytes = index_bytes

    def read(self, index: int, size: int = 1) -> bytearray:
        """Read `size` bytes from this register on."""
        data = bytearray(size)
        with self._device as device:
            if self._index_bytes == 1:
                device.write_then_readinto(bytes([index]), data)
            else:  # with a stop between, as the makers' drivers for such chips have it
                device.write(index.to_bytes(self._index_bytes))
                device.readinto(data)
        return data

    def write(self, index: int, data: bytes) -> None:
        """Store bytes from this register on."""
        with self._device as device:
            device.write(index.to_bytes(self._index_bytes) + data)
