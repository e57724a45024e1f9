"""What a link does to the bytes on it: it delays them, and spoils some."""

import errno
from abc import ABC, abstractmethod
from collections import deque

from simulator.physics.world import World

BITS_PER_BYTE = 10
"""On a UART, with the start and stop bits of 8N1."""

LATENCY = 0.001
"""The seconds in the host's adapter, each way. A judgement."""
_FLIPPED_SHARE = 0.5  # a judgement: this share of the bad bytes have a bit flipped, and the rest are lost


def noisy(data: bytes, share: float, world: World) -> bytes:
    """Spoil this share of the bytes: each is lost, or has one bit flipped."""
    if not share:
        return data
    random = world.random
    result = bytearray()
    for byte in data:
        if random.random() >= share:
            result.append(byte)
        elif random.random() < _FLIPPED_SHARE:
            result.append(byte ^ (1 << random.randrange(8)))
    return bytes(result)


def extra_delay(world: World) -> float:
    """Draw the seconds for which a write is held up on its way, as by a radio."""
    delays = world.conditions.link_delays
    return world.random.choice(delays) if delays else 0.0


class OneWay:
    """One direction of a link. Writes arrive whole and in order, so a late one holds up those behind it."""

    def __init__(self, world: World, byte_seconds: float, errors: float) -> None:
        self.arrived = bytearray()
        """What has come, and has not been read."""
        self._world, self._byte_seconds, self._errors = world, byte_seconds, errors
        self._on_the_way: deque[tuple[float, bytes]] = deque()
        self._free_at = 0.0

    def write(self, data: bytes) -> None:
        """Send bytes now."""
        world = self._world
        begins = max(self._free_at, world.time + LATENCY + extra_delay(world))
        self._free_at = begins + len(data) * self._byte_seconds
        self._on_the_way.append((self._free_at, noisy(data, self._errors, world)))

    def deliver(self) -> None:
        """Add all that is due to `arrived`."""
        while self._on_the_way and self._on_the_way[0][0] <= self._world.time:
            self.arrived += self._on_the_way.popleft()[1]

    def take(self, size: int) -> bytes:
        """Read up to `size` of the bytes that have arrived."""
        data = bytes(self.arrived[:size])
        del self.arrived[:size]
        return data

    def clear(self) -> None:
        """Lose all that has not been read."""
        self._on_the_way.clear()
        self.arrived.clear()


class SerialDevice(ABC):
    """A board at the far end of a cable, which a test may pull."""

    plugged = True
    """Whether the USB cable is in. Without it the host's port is dead."""
    connected = True
    """Whether the UART cable is in. Without it the host's port is silent."""
    key: bytes | None = None
    """The secret that a host needs to drive it over a network, if it has one."""

    @abstractmethod
    def open(self, baud: int, dtr: bool = True) -> "SerialDevice":
        """Open the port. On USB (`dtr`) that resets some boards."""

    @abstractmethod
    def write(self, data: bytes) -> int:
        """Send bytes to the board at the line's speed, and return how many were taken: all of them."""

    @abstractmethod
    def read(self, size: int) -> bytes:
        """Return up to `size` of the bytes that have reached the host, without waiting."""

    def pull(self) -> None:
        """Cut the board off, so that the host's port falls silent. The board runs on its own battery."""
        self.connected = False

    def close(self) -> None:  # noqa: B027
        """Do nothing: the board runs on."""

    def _check_cable(self) -> None:
        if not self.plugged:
            raise OSError(errno.EIO, "Input/output error")
