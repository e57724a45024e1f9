"""Finding the serial ports of the boards on USB. No port is opened."""

from pathlib import Path
from typing import NamedTuple

from hal import system

LASTING_NAMES = Path("/dev/serial/by-id")
"""Where Linux keeps a name for each USB port that stays the same, whatever else is plugged in."""
_XRP_IDS = 0x1B4F, 0x0046  # in MicroPython's SPARKFUN_XRP_CONTROLLER; the beta has those of any Pico
_PICO_IDS = 0x2E8A, 0x0005  # MicroPython's own. Windows shows these numbers, but not the name of the maker


class UsbPort(NamedTuple):
    """The serial port of something that is plugged into USB."""

    path: str
    runs_micropython: bool
    """Whether it says so. A board behind a USB adapter chip, as most ESP32s are, does not."""
    is_xrp: bool
    """Whether it is the XRP's current controller."""


def usual_port(on_linux: str) -> str:
    """Guess the port of a board that is not plugged in, from what Linux would call it."""
    return on_linux if system.is_linux() else system.USUAL_PORT


def usb_ports() -> list[UsbPort]:
    """List the serial ports on USB, by their lasting names if they have any."""
    lasting = {str(link.resolve()): str(link) for link in LASTING_NAMES.glob("*")}
    return [
        UsbPort(
            path=lasting.get(system.port_name(port.device), port.device),
            runs_micropython=port.manufacturer == "MicroPython"
            or (port.vid, port.pid) in (_XRP_IDS, _PICO_IDS),
            is_xrp=(port.vid, port.pid) == _XRP_IDS,
        )
        for port in system.usb_ports()
    ]
