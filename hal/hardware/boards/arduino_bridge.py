"""An Arduino with the ros_arduino_bridge firmware.

The speed loop stays on the host: the firmware's own is coarser, and never starts at low speeds.
"""

import re
from dataclasses import dataclass

from hal.config.sections import RobotConfig
from hal.hardware.board import Board, Counts, Readings
from hal.hardware.boards._serial import ANALOGUE, COUNT, SerialBoard, SerialWiring
from hal.hardware.driver import Part, cure_by_key
from hal.hardware.host import Host
from hal.hardware.supply import Supply


@dataclass(frozen=True)
class WheelPolarity:
    reverse_motor: bool = False
    reverse_encoder: bool = False


@dataclass(frozen=True)
class Wiring(SerialWiring):
    left: WheelPolarity = WheelPolarity()
    right: WheelPolarity = WheelPolarity()
    baud = 57_600
    stop_bytes = b"\ro 0 0\r" * 3
    channels = ("A0", "A1", "A2", "A3", "A6", "A7", "D4", "D7", "D8", "D11")  # the rest are taken

    def open(self, config: RobotConfig, host: Host) -> Board:
        return ArduinoBridge(self, config, host)

    def cure_reversed(self, part: Part, side: str) -> str:
        return cure_by_key(self, part, side)


class ArduinoBridge(SerialBoard):
    _end_of_command = "\r"

    def __init__(self, wiring: Wiring, config: RobotConfig, host: Host) -> None:
        super().__init__(wiring, config, host)
        self._supply = Supply(config)
        self._motor_signs = [-1 if wheel.reverse_motor else 1 for wheel in (wiring.left, wiring.right)]
        self._encoder_signs = [-1 if wheel.reverse_encoder else 1 for wheel in (wiring.left, wiring.right)]
        self._ask("\ro 0 0\rb\r", r"57600\r\n\Z")  # the first CR runs any half line, hence the stop

        self._queries, self._answers = "e\r", f"(?P<left>{COUNT}) (?P<right>{COUNT})\r\n"
        for channel in sorted(set(self._channels.values())):
            kind, number = channel[0].lower(), channel[1:]
            self._queries += f"{kind} {number}\r"
            self._answers += f"(?P<{channel}>{ANALOGUE if kind == 'a' else '[01]'})\r\n"
            if kind == "d":
                self._ask(f"c {number} 0\rw {number} 1\r", "OK\r\nOK\r\n")  # an input with its pull-up,
                self._resync = (
                    f"{self._resync[0]}w {number} 1\r",
                    self._resync[1] + 1,
                )  # which a glitch clears
        self._begin()

    def read(self) -> Readings:
        readings = super().read()
        self._supply.observe(readings.battery)
        return readings

    def set_volts(self, left: float, right: float) -> None:
        levels = self._supply.levels(left * self._motor_signs[0], right * self._motor_signs[1])
        self._cycle("o {} {}".format(*levels))

    def _counts(self, reply: re.Match[str]) -> Counts:
        left, right = super()._counts(reply)
        return left * self._encoder_signs[0], right * self._encoder_signs[1]
