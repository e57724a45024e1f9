"""The ros_arduino_bridge firmware, with its bad habits: it checks no argument, and drives on for 2 s."""

import re

from hal.hardware.boards.arduino_bridge import Wiring
from simulator.wire.firmware import Firmware

_AUTO_STOP = 2.0
_FRAME = 0.033
_PING_SECONDS = 0.69


def _integer(text: str) -> int:
    digits = re.match(r"\s*([-+]?\d+)", text[:15], re.ASCII)
    return (int(digits[1]) + 0x8000) % 0x10000 - 0x8000 if digits else 0


class ArduinoBridgeFirmware(Firmware):
    BAUD = 57_600

    def _boot(self) -> None:
        self._line = ""
        self._commanded = self._next_frame = self._now
        self._targets: tuple[int, int] | None = None  # counts a frame, after `m`
        self._written: dict[int, int] = {}
        self._outputs: set[int] = set()

    def _receive(self, character: str) -> None:
        if character != "\r":
            self._line += character
            return
        head, first, *rest = *self._line.split(" "), ""
        self._line = ""
        self._print(f"{self._answer(head[-1:], _integer(first), _integer(''.join(rest)))}\r\n")

    def _answer(self, letter: str, first: int, second: int) -> object:
        match letter:
            case "b":
                return self.BAUD
            case "e":
                return "{} {}".format(*self._counts())
            case "a":
                self._now += 0.0001
                return self._level(f"A{(first - 14 if first >= 14 else first) & 7}")
            case "d":
                if first in self._outputs or f"D{first}" not in self._inputs:
                    return self._written.get(first, 0)
                floats = not self._written.get(first)  # a switch to ground needs the pull-up
                return self._level(f"D{first}") and int(not floats or self._world.random.random() < 0.5)
            case "p":
                self._now += _PING_SECONDS
                return 0
            case "o" | "m":
                self._commanded, closed_loop = self._now, letter == "m" and bool(first or second)
                if closed_loop and not self._targets:
                    self._loops = [(count, 0, 0) for count in self._counts()]
                self._targets = (first, second) if closed_loop else None
                if not closed_loop:
                    self._drive(first, second)
            case "r":
                self._zero, self._targets = self._world.counts(), None
            case "c":
                self._outputs = self._outputs | {first} if second == 1 else self._outputs - {first}
                self._written[first] = 0
            case "w":
                self._written[first] = int(bool(second))
            case "u" | "x":
                pass  # gains and spare PWM pins are not modelled
            case _:
                return "Invalid Command"
        return "OK"

    def _run(self, idle: bool) -> None:
        now = self._world.time
        if idle and self._targets and now >= self._next_frame:
            self._next_frame = now + _FRAME
            for index, (count, target) in enumerate(zip(self._counts(), self._targets, strict=True)):
                before, last_speed, output = self._loops[index]
                speed = count - before
                output += int((20 * (target - speed) - 12 * (speed - last_speed)) / 50)
                self._loops[index] = count, speed, min(max(output, -255), 255)
            self._drive(self._loops[0][2], self._loops[1][2])
        if idle and now - self._commanded > _AUTO_STOP and any(self._pwm):
            self._targets = None
            self._drive(0, 0)

    # Where the robot's file says "reverse", the wires are crossed.

    def _counts(self) -> tuple[int, int]:
        (left, right), wiring = super()._counts(), self._wiring
        return (
            -left if wiring.left.reverse_encoder else left,
            -right if wiring.right.reverse_encoder else right,
        )

    def _drive(self, left: int, right: int) -> None:
        wiring = self._wiring
        super()._drive(
            -left if wiring.left.reverse_motor else left, -right if wiring.right.reverse_motor else right
        )

    @property
    def _wiring(self) -> Wiring:
        assert isinstance(self._world.config.board, Wiring)
        return self._world.config.board
