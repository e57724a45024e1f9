"""Counting a wheel's encoder: quadrature, quadrature behind an XOR gate, or one channel."""

from array import array

import machine
import micropython
from machine import Pin
from micropython import const

from . import chip
from .numbers import difference

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .viper import ptr32

_WRAP = const(0x0FFFFFFF)  # viper code takes only its own module's constants as numbers
_LEVELS = const(16)
_TOTAL = const(17)

_QUADRATURE, _XOR, _ONE_CHANNEL = range(3)

# The levels of the two pins through one cycle forwards. An XOR gate's clock changes at every step.
_CYCLES = {_QUADRATURE: (0b00, 0b10, 0b11, 0b01), _XOR: (0b00, 0b10, 0b01, 0b11)}
_GLITCH_NS = 1000  # shorter pulses are ignored by a counter in hardware


class Encoder:
    """What every encoder has. Its handlers run in interrupts."""

    def __init__(self, pins: list[int]) -> None:
        self.direction = 1
        """The way in which the wheel is driven: 1 or -1. One channel cannot tell it."""
        self._pins = [Pin(pin, Pin.IN, Pin.PULL_UP) for pin in pins]

    def total(self) -> int:
        """Give the count of edges, which wraps round."""
        raise NotImplementedError

    def close(self) -> None:
        """Stop counting."""
        for pin in self._pins:
            chip.on_edges(pin, None)


class TwoChannels(Encoder):
    """Counts each step from one pair of levels to the next, so that a bounce cancels itself."""

    def __init__(self, pins: list[int], kind: int) -> None:
        super().__init__(pins)
        cycle = _CYCLES[kind]
        self._first, self._second = self._pins
        # The steps, by the levels before and the levels after; then the last levels, and the total.
        self._table = array("i", [0] * 16 + [self._first() << 1 | self._second(), 0])
        for place, levels in enumerate(cycle):
            before = cycle[place - 1]
            self._table[before << 2 | levels] = 1
            self._table[levels << 2 | before] = -1
        for pin in self._pins[:1] if kind == _XOR else self._pins:
            chip.on_edges(pin, self._changed)

    def total(self) -> int:
        return self._table[_TOTAL]

    @micropython.viper
    def _changed(self, pin: object) -> int:
        table = ptr32(self._table)  # type: ignore[call-overload]
        levels = int(self._first()) << 1 | int(self._second())
        table[_TOTAL] = (table[_TOTAL] + table[table[_LEVELS] << 2 | levels]) & _WRAP
        table[_LEVELS] = levels
        return 0


class PulseCounter(Encoder):
    """Quadrature that is counted in hardware, as an ESP32 can."""

    def __init__(self, pins: list[int], unit: int) -> None:
        super().__init__(pins)
        self._counter = machine.Encoder(unit, self._pins[0], self._pins[1], phases=4, filter_ns=_GLITCH_NS)

    def total(self) -> int:
        return int(self._counter.value()) & _WRAP

    def close(self) -> None:
        self._counter.deinit()


class OneChannel(Encoder):
    """Counts both edges of a slotted disc, whose light gate chatters.

    Edges within `quiet` µs of each other are one burst. It counts once if it leaves the pin at the other
    level, and otherwise not at all.
    """

    def __init__(self, pins: list[int], quiet: int) -> None:
        super().__init__(pins)
        self._quiet = quiet
        self._last_edge = chip.now()
        self._level = self._level_before = self._pins[0]()
        self._total = self._total_before = 0
        chip.on_edges(self._pins[0], self._changed)

    def total(self) -> int:
        return self._total

    def _changed(self, pin: Pin) -> None:
        now = chip.now()
        if not 0 <= difference(now, self._last_edge) < self._quiet:
            self._level_before = self._level
            self._total_before = self._total
        self._last_edge = now
        self._level = pin()
        step = self.direction if self._level != self._level_before else 0
        self._total = (self._total_before + step) & _WRAP


def open_encoder(kind: int, pins: list[int], wheel: int, quiet: int) -> Encoder:
    """Open the encoder of the left (0) or right (1) wheel."""
    if kind == _ONE_CHANNEL:
        return OneChannel(pins, quiet)
    if kind == _QUADRATURE and hasattr(machine, "Encoder"):
        return PulseCounter(pins, wheel)
    return TwoChannels(pins, kind)
