"""Whole numbers: those that wrap round, and those that must keep within bounds."""

import micropython
from micropython import const

TYPE_CHECKING = False  # MicroPython has no `typing`, and evaluates no annotation
if TYPE_CHECKING:
    from .viper import ptr8

WRAP = const(0x0FFFFFFF)
"""Times and counts have 28 bits, so that their sums and differences still need no allocation."""
_HALF = const(0x08000000)


@micropython.viper
def difference(later: int, earlier: int) -> int:
    """Subtract two numbers that wrap round, by the shorter way."""
    return ((later - earlier + _HALF) & WRAP) - _HALF


@micropython.viper
def within(value: int, least: int, most: int) -> int:
    """Keep a value between two bounds."""
    if value > most:
        return most
    return least if value < least else value


@micropython.viper
def unsigned_at(data: ptr8, place: int) -> int:
    """Read 16 bits, the low byte first. `struct.unpack_from` would allocate."""
    return data[place] | data[place + 1] << 8


@micropython.viper
def signed_at(data: ptr8, place: int) -> int:
    """Read 16 bits with a sign, the low byte first."""
    return ((data[place] | data[place + 1] << 8) ^ 0x8000) - 0x8000
