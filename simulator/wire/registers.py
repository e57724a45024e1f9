"""What the simulated I2C chips have in common: a bank of registers, and an index into it."""

from abc import ABC, abstractmethod
from typing import ClassVar

_REGISTER_BYTES = 0x220  # room for every register that the drivers use


class RegisterChip(ABC):
    """A chip whose driver selects a register by its index, and then writes or reads from there on."""

    INDEX_BYTES: ClassVar[int] = 1
    """The length of a register's index."""
    AT_RESET: ClassVar[dict[int, bytes]]
    """The registers that are not zero after a reset."""

    address: int | None
    plugged = True

    def reset(self) -> None:
        """Go back to the state at power-on."""
        self._registers = bytearray(_REGISTER_BYTES)
        self._index = 0
        for index, value in self.AT_RESET.items():
            self._put(index, value)

    def write(self, data: bytes) -> None:
        """Select the register that `data` begins with, and store the rest from there on."""
        self._index = int.from_bytes(data[: self.INDEX_BYTES])
        value = data[self.INDEX_BYTES :]
        if value:
            self._put(self._index, value)
            self._written(self._index, value[0])

    def read(self, size: int) -> bytearray:
        """Read `size` bytes from the selected register on, after taking in any new sample."""
        self._refresh(range(self._index, self._index + size))
        return self._registers[self._index : self._index + size]

    def _put(self, index: int, value: bytes) -> None:
        self._registers[index : index + len(value)] = value

    @abstractmethod
    def _written(self, index: int, value: int) -> None:
        """Act on a byte that has just been stored in a register."""

    @abstractmethod
    def _refresh(self, wanted: range) -> None:
        """Bring the registers up to date, before the `wanted` ones are read."""
