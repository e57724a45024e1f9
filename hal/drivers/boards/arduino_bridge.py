"""An Arduino with the ros_arduino_bridge firmware.

The speed loop stays on the host: the firmware's own is coarser, and never starts at low speeds.

These of its commands are used. Each ends in CR, and draws one line.

    b        the baud rate, which is all that identifies the firmware
    e        the encoder totals
    a N      read analogue pin N
    d N      read digital pin N
    c N 0    make pin N an input
    w N 1    turn its pull-up on
    o L R    set the motors' duties, from -255 to 255
"""

import re
from dataclasses import dataclass

from hal.config.sections import L298, PowerCurve, RobotConfig
from hal.drivers.board import Board, Counts, Readings
from hal.drivers.boards.serial_board import ANALOGUE, COUNT, Resync, SerialBoard, SerialWiring
from hal.drivers.driver import Part, cure_by_key
from hal.drivers.host import Host
from hal.drivers.supply import Supply


@dataclass(frozen=True)
class WheelPolarity:
    """The keys of `[board.left]` and `[board.right]`: which parts of a wheel are wired backwards."""

    reverse_motor: bool = False
    reverse_encoder: bool = False


@dataclass(frozen=True)
class Wiring(SerialWiring):
    """The keys of `[board]` with `driver = "arduino-bridge"`."""

    left: WheelPolarity = WheelPolarity()
    right: WheelPolarity = WheelPolarity()
    baud = 57_600
    stop_bytes = b"\ro 0 0\r" * 3
    channels = ("A0", "A1", "A2", "A3", "A6", "A7", "D4", "D7", "D8", "D11")  # the rest are taken

    def open(self, config: RobotConfig, host: Host) -> Board:
        return ArduinoBridge(self, config, host)

    def power_curve(self) -> PowerCurve:
        return L298

    def cure_reversed(self, part: Part, side: str) -> str:
        return cure_by_key(self, part, side)


class ArduinoBridge(SerialBoard):
    """A `Board` that sends the firmware a duty for each motor."""

    _end_of_command = "\r"

    def __init__(self, wiring: Wiring, config: RobotConfig, host: Host) -> None:
        super().__init__(wiring, config, host)
        self._supply = Supply(config)
        self._has_encoders = config.encoders != "none"
        self._left, self._right = wiring.left, wiring.right
        self._ask("\ro 0 0\rb\r", r"57600\r\n\Z")  # the first CR runs any half line, hence the stop

        self._queries = "e\r"
        self._answers = f"(?P<left>{COUNT}) (?P<right>{COUNT})\r\n"
        for channel in sorted(set(self._channels.values())):
            self._add_channel(channel)
        self._begin()

    def read(self) -> Readings:
        readings = super().read()
        self._supply.observe(readings.battery)
        return readings

    def set_volts(self, left: float, right: float) -> None:
        """Send the duties that give these volts at the battery's present voltage."""
        left_duty, right_duty = self._supply.levels(
            -left if self._left.reverse_motor else left,
            -right if self._right.reverse_motor else right,
        )
        # Without the sign, a lost space would join both numbers into full power for the left motor.
        self._cycle(f"o {left_duty} {right_duty:+}")

    def _in_order(self, queries: str, commands: str) -> str:
        """Put the command first, so that it acts one period after the readings that it answers.

        The wheel loop assumes that. It would take a later command for a weak motor, and overshoot.
        """
        return commands + queries

    def _counts(self, reply: re.Match[str]) -> Counts | None:
        if not self._has_encoders:  # the firmware reports totals all the same
            return None
        left, right = int(reply["left"]), int(reply["right"])
        return (
            -left if self._left.reverse_encoder else left,
            -right if self._right.reverse_encoder else right,
        )

    def _add_channel(self, channel: str) -> None:
        """Have every cycle read a pin, such as "A0" or "D4"."""
        pin = channel[1:]
        if channel.startswith("A"):
            self._queries += f"a {pin}\r"
            self._answers += f"(?P<{channel}>{ANALOGUE})\r\n"
        else:
            self._queries += f"d {pin}\r"
            self._answers += f"(?P<{channel}>[01])\r\n"
            self._pull_up(pin)

    def _pull_up(self, pin: str) -> None:
        """Make a pin an input with its pull-up. A glitch clears that, so it is renewed after a bad cycle."""
        pull_up = f"w {pin} 1\r"
        self._ask(f"c {pin} 0\r{pull_up}", "OK\r\nOK\r\n")
        self._resync = Resync(self._resync.text + pull_up, self._resync.lines + 1)
