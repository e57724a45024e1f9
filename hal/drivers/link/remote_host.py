"""The microcontroller's pins and I2C bus, for drivers that were written for a Pi's."""

from contextlib import suppress
from functools import cached_property

from hal.drivers.host import Host, Output
from hal.drivers.link.channel import FirmwareChannel
from hal.drivers.link.frames import FrameKind
from hal.errors import RobotFault


class RemoteHost(Host):
    """Passes outputs and I2C through to the firmware. Each use waits for its answer."""

    def __init__(self, channel: FirmwareChannel, host: Host) -> None:
        super().__init__(host.clock)
        self._channel = channel

    def output(self, number: int) -> Output:
        return self.keep(_RemoteOutput(self._channel, number))

    @cached_property
    def i2c(self) -> "_RemoteBus":
        return _RemoteBus(self._channel)


class _RemoteOutput:
    """An output, which starts low. Only a change is sent."""

    def __init__(self, channel: FirmwareChannel, number: int) -> None:
        self._channel, self._number = channel, number
        self._level: int | None = None
        self.off()

    def on(self) -> None:
        self._set(1)

    def off(self) -> None:
        self._set(0)

    def close(self) -> None:
        """Make it low, without waiting to hear: the board may be gone."""
        with suppress(RobotFault):
            self._channel.send(FrameKind.OUTPUT, bytes([self._number, 0]))

    def _set(self, level: int) -> None:
        if level != self._level:
            self._channel.request(FrameKind.OUTPUT, bytes([self._number, level]))
            self._level = level


class _RemoteBus:
    """What Adafruit's drivers use of CircuitPython's `busio.I2C`."""

    def __init__(self, channel: FirmwareChannel) -> None:
        self._channel = channel

    def try_lock(self) -> bool:
        return True

    def unlock(self) -> None:
        pass

    def writeto(self, address: int, buffer: bytes, *, start: int = 0, end: int | None = None) -> None:
        self._transfer(address, buffer[start:end], 0)

    def readfrom_into(
        self, address: int, buffer: bytearray, *, start: int = 0, end: int | None = None
    ) -> None:
        self.writeto_then_readfrom(address, b"", buffer, in_start=start, in_end=end)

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
        wanted = len(in_buffer[in_start:in_end])
        in_buffer[in_start:in_end] = self._transfer(address, out_buffer[out_start:out_end], wanted)

    def _transfer(self, address: int, data: bytes, wanted: int) -> bytes:
        return self._channel.request(FrameKind.TRANSFER, bytes([address, wanted]) + data)
