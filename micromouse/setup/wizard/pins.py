"""Handing out the Pi's pins and a board's analogue inputs, and the table of what goes where."""

from typing import NamedTuple

from hal import RobotFileError
from micromouse.setup.wizard.catalogue import BOARDS

# The header's pin for each of GPIO 0 to 13, and for 14 to 27.
_HEADER = (
    *(27, 28, 3, 5, 7, 29, 31, 26, 24, 21, 19, 23, 32, 33),
    *(8, 10, 36, 11, 12, 35, 38, 40, 15, 16, 18, 22, 37, 13),
)
_LOW_AT_BOOT = 12, 13, *range(16, 28)
_HIGH_AT_BOOT = 4, 5, 6
_SPI = 9, 10, 11, 7, 8  # with both chip selects, which the kernel holds while SPI is on
_BUSES = {
    "I2C": {"SDA": 2, "SCL": 3},
    "MCP3008": {"CS": 8, "DOUT": 9, "DIN": 10, "CLK": 11},
}


class Wire(NamedTuple):
    """A row of the wiring table."""

    signal: str
    to: str
    note: str = ""


class PinPlan:
    """Gives each signal a pin of its own. I2C and the UART keep theirs, and so does SPI while others last."""

    def __init__(self, board: str, uses_spi: bool) -> None:
        self.wires: list[Wire] = []
        self._board = board
        self._free = [*_HIGH_AT_BOOT, *_LOW_AT_BOOT, *(() if uses_spi else _SPI)]
        self._channels = list(BOARDS[board].analogue_inputs)

    def motor_pin(self, signal: str) -> int:
        """Take a pin that is low while the Pi boots. Ask for these first."""
        pin = next(pin for pin in self._free if pin in _LOW_AT_BOOT)
        return self._take(pin, signal, "10k from it to ground")

    def pin(self, signal: str, note: str = "") -> int:
        """Take any pin."""
        if not self._free:
            raise RobotFileError(
                f"sensors: the Pi has no pin left for the {signal}. Leave out a part, or use sensors that "
                "take fewer pins: a sonar takes two, and an MCP3008 five"
            )
        pin = self._free[0]
        return self._take(pin, signal, "; ".join(filter(None, (note, "keep SPI off" if pin in _SPI else ""))))

    def channel(self, signal: str, note: str = "", usual: str | None = None) -> dict[str, object]:
        """Take an analogue input, the `usual` one if it is free. Return the keys of its `input`."""
        if not self._channels:
            have = len(BOARDS[self._board].analogue_inputs)
            raise RobotFileError(f"sensors: all {have} analogue inputs are taken, so the {signal} has none")
        channel = usual if usual and usual in self._channels else self._channels[0]
        self._channels.remove(channel)
        if self._board != "gpio":
            return self.board_input(signal, str(channel), note)
        self._bus("MCP3008", "VDD and VREF to 3.3 V")
        self.wires.append(Wire(signal, f"MCP3008 CH{channel}", note))
        return {"driver": "mcp3008", "channel": channel}

    def board_input(self, signal: str, channel: str, note: str = "") -> dict[str, object]:
        """Note a signal that goes to the Arduino, and return the keys of its `input`."""
        self.wires.append(Wire(signal, f"Arduino {channel}", note))
        return {"driver": "board", "channel": channel}

    def use_i2c(self) -> None:
        """Put the I2C bus in the table."""
        self._bus("I2C", "to each I2C part, powered from 3.3 V")

    def _bus(self, name: str, note: str) -> None:
        """Put a bus in the table, unless it is there."""
        for line, pin in _BUSES[name].items():
            wire = Wire(f"{name} {line}", _named(pin), note)
            if all(wire.signal != other.signal for other in self.wires):
                self.wires.append(wire)
            note = ""

    def table(self) -> list[str]:
        """Lay the wires out in columns."""
        rows = [Wire("Signal", "Goes to", "Note"), *self.wires]
        first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
        return [f"{signal:<{first}}  {to:<{second}}  {note}".rstrip() for signal, to, note in rows]

    def _take(self, pin: int, signal: str, note: str) -> int:
        self._free.remove(pin)
        self.wires.append(Wire(signal, _named(pin), note))
        return pin


def _named(pin: int) -> str:
    return f"GPIO {pin:<2} (header pin {_HEADER[pin]})"
