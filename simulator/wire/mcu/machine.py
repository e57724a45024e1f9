"""MicroPython's `machine` module, over a virtual circuit. It refuses what the chip's own port would."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, ClassVar, Literal

from simulator.physics.optics import FULL_SCALE
from simulator.wire.mcu.gpio import Circuit

Platform = Literal["rp2", "esp32"]

_FULL = 0xFFFF
_ANALOGUE_PINS = {"rp2": {*range(26, 30), *range(40, 48)}, "esp32": {*range(1, 11), *range(32, 40)}}
_QUARTERS = {(False, False): 0, (True, False): 1, (True, True): 2, (False, True): 3}  # of a quadrature cycle


class MachinePin:
    """`machine.Pin`. `machine_module` makes a subclass that knows its board."""

    IN, OUT = 0, 1
    PULL_UP, PULL_DOWN = 1, 2
    IRQ_FALLING, IRQ_RISING = 4, 8

    circuit: ClassVar[Circuit]
    platform: ClassVar[Platform]

    def __init__(self, number: int, mode: int | None = None, pull: int | None = None, *, value: int = 0):
        if not 0 <= number < len(self.circuit.pads):
            raise ValueError("invalid pin")
        self.number, self.pad = number, self.circuit.pin(number)
        self._mode, self._pull = mode, pull
        if mode is not None:
            self.pad.drive(1.0 if value and mode == self.OUT else 0.0)

    def __call__(self) -> int:
        """Read the level."""
        source = self.pad.source
        return (1 if source() else 0) if source else int(self._pull == self.PULL_UP)

    def value(self, level: int) -> None:
        """Set the level of an output."""
        if self._mode == self.OUT:
            self.pad.drive(1.0 if level else 0.0)

    def irq(self, handler: Callable[[Any], None] | None, trigger: int, **hard: bool) -> None:
        """Have `handler` called at both edges, or at none."""
        if hard and self.platform == "esp32":
            raise TypeError("extra keyword arguments given")
        if trigger != self.IRQ_FALLING | self.IRQ_RISING:
            raise NotImplementedError("a virtual pin interrupts at both edges")
        self.pad.interrupt = handler and partial(handler, self)


class _Pwm:
    def __init__(self, pin: MachinePin, *, freq: int, duty_u16: int) -> None:
        self._pad = pin.pad
        self.duty_u16(duty_u16)

    def duty_u16(self, duty: int) -> None:
        if not 0 <= duty <= _FULL:
            raise ValueError("duty_u16 must be from 0 to 65535")
        self._pad.drive(duty / _FULL)

    def deinit(self) -> None:
        """Freeze the pin, at the worse of the levels at which an RP2040 may leave it."""
        self._pad.drive(1.0)


class _Adc:
    ATTN_11DB = 3

    def __init__(self, pin: MachinePin, atten: int | None = None) -> None:
        if pin.number not in _ANALOGUE_PINS[pin.platform]:
            raise ValueError("Pin doesn't have ADC capabilities")
        if (atten is None) != (pin.platform == "rp2"):
            raise TypeError("only an ESP32 takes an attenuation, and it needs one to reach 3.3 V")
        self._pad = pin.pad

    def read_u16(self) -> int:
        level = self._pad.source() if self._pad.source else 0
        return min(round(64 * min(level, FULL_SCALE + 1)), _FULL)


class _I2c:
    def __init__(self, controller: int, *, sda: MachinePin, scl: MachinePin, freq: int, timeout: int) -> None:
        is_paired = (sda.number % 4, scl.number % 4) == (2 * controller, 2 * controller + 1)
        if sda.platform == "rp2" and not is_paired:
            raise ValueError("bad SCL pin")
        self._circuit, self._pins = sda.circuit, (sda.number, scl.number)

    def writeto(self, address: int, data: bytes, stop: bool = True) -> None:
        self._check_wires()
        self._circuit.bus.writeto(address, data)

    def readfrom_into(self, address: int, data: bytearray) -> None:
        self._check_wires()
        self._circuit.bus.readfrom_into(address, data)

    def readfrom(self, address: int, size: int) -> bytes:
        data = bytearray(size)
        self.readfrom_into(address, data)
        return bytes(data)

    def _check_wires(self) -> None:
        if self._pins != self._circuit.i2c_pins:
            raise OSError(5, "EIO")


class _Pcnt:
    """An ESP32's `machine.Encoder`, which counts one of four edges unless it is told otherwise."""

    def __init__(self, unit: int, a: MachinePin, b: MachinePin, *, phases: int = 1, filter_ns: int = 0):
        self._pins, self._phases = (a, b), phases
        self._quarters, self._place = 0, self._read()
        a.pad.interrupt = b.pad.interrupt = self._count

    def value(self) -> int:
        return self._quarters * self._phases // 4

    def deinit(self) -> None:
        for pin in self._pins:
            pin.pad.interrupt = None

    def _read(self) -> int:
        a, b = self._pins
        return _QUARTERS[bool(a()), bool(b())]

    def _count(self) -> None:
        place = self._read()
        self._quarters += (place - self._place + 1) % 4 - 1
        self._place = place


def machine_module(circuit: Circuit, platform: Platform, **others: object) -> SimpleNamespace:
    """Make the module for one board. `others` are the members that have no pins."""
    pin = type("Pin", (MachinePin,), {"circuit": circuit, "platform": platform})
    if platform == "esp32":
        others["Encoder"] = _Pcnt
    return SimpleNamespace(Pin=pin, PWM=_Pwm, ADC=_Adc, I2C=_I2c, **others)
