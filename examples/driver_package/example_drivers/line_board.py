"""A board: motors and encoders on a microcontroller, with the sensors on the Pi.

The protocol is made up for this example. The host sends the volts as "1.25 -0.50\\n". Every few milliseconds
the firmware sends its encoders' totals as "1042 -77\\n". It should cut the motors if it hears nothing.
"""

import re
from contextlib import suppress
from dataclasses import dataclass

from hal import Board, BoardWiring, Host, Limits, PiInputs, Readings, RobotConfig

_BAUD = 115_200
_STOP = b"\n0 0\n"  # the first newline ends any half line


@dataclass(frozen=True)
class LineBoardWiring(BoardWiring):
    """`driver = "line-board"`. The fields are the other keys of `[board]`."""

    port: str

    def open(self, config: RobotConfig, host: Host) -> Board:
        return LineBoard(self, config, host)

    def cut_motors(self, host: Host) -> None:
        """The watchdog calls this, in a process of its own, if the program hangs or is killed."""
        host.open_port(self.port, _BAUD, exclusive=False).write(_STOP)

    @property
    def address(self) -> str:
        return self.port


class LineBoard:
    """The five members of `Board`. None of them waits."""

    limits = Limits()

    def __init__(self, wiring: LineBoardWiring, config: RobotConfig, host: Host) -> None:
        self._host = host
        self._port = host.open_port(wiring.port, _BAUD)
        self._inputs = PiInputs(config, host)
        self._half_line = b""
        self._sensors = config.sensors.named()
        self._latest = Readings.of(host.clock.now(), None, {}, self._sensors)

    def read(self) -> Readings:
        """Give the newest totals. Without any the time stands still, which `Robot` soon makes a fault."""
        *lines, self._half_line = (self._half_line + self._port.read(4096)).split(b"\n")
        totals = re.fullmatch(rb"(-?\d+) (-?\d+)\r?", lines[-1]) if lines else None
        if totals:
            counts = int(totals[1]), int(totals[2])
            self._latest = Readings.of(self._host.clock.now(), counts, self._inputs.read(), self._sensors)
        return self._latest

    def set_volts(self, left: float, right: float) -> None:
        self._port.write(f"{left:.2f} {right:.2f}\n".encode())

    def stop(self) -> None:
        with suppress(OSError):  # it must raise nothing, even if the cable is out
            self._port.write(_STOP)

    def close(self) -> None:
        self.stop()
        self._host.close()
