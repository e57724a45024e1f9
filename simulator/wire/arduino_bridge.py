"""The ros_arduino_bridge firmware, with its bad habits: it checks no argument, and drives on for 2 s."""

import re
from typing import NamedTuple

from hal.drivers.boards.arduino_bridge import Wiring
from simulator.wire.arduino import Arduino, clamp_pwm

# From joshnewans/ros_arduino_bridge with its default options: its source, or its binary in an emulator.
_AUTO_STOP = 2.0  # seconds after the last motor command
_FRAME = 0.033  # seconds: the period of the speed loop
_KP, _KD, _KO = 20, 12, 50  # the speed loop's proportional and derivative gains, and their divisor
_PING_SECONDS = 0.69  # for which a sonar with no echo blocks
_LONGEST_ARGUMENT = 15  # characters

# Of the Arduino itself.
_ADC_SECONDS = 0.0001  # about one conversion
_A0_PIN = 14  # the analogue inputs also go by pin numbers from here on
_ADC_CHANNELS = 8


class _PidState(NamedTuple):
    """What one wheel's speed loop keeps from the last frame."""

    total: int
    """The encoder's count."""
    speed: int = 0
    """Counts a frame."""
    pwm: int = 0


def _integer(text: str) -> int:
    """Parse an argument as the firmware does: 0 if it is no number, and wrapped to 16 bits."""
    digits = re.match(r"\s*([-+]?\d+)", text[:_LONGEST_ARGUMENT], re.ASCII)
    return (int(digits[1]) + 0x8000) % 0x10000 - 0x8000 if digits else 0


class ArduinoBridgeFirmware(Arduino):
    """A virtual ros_arduino_bridge. A command is a letter and up to two integers, and gets one line back."""

    BAUD = 57_600

    def _boot(self) -> None:
        self._line = ""
        self._commanded = self._next_frame = self._now
        self._targets: tuple[int, int] | None = None  # counts a frame, after `m`
        self._written: dict[int, int] = {}  # the level last written to each pin
        self._outputs: set[int] = set()

    def _receive(self, character: str) -> None:
        if character != "\r":
            self._line += character
            return
        head, _, arguments = self._line.partition(" ")
        first, _, second = arguments.partition(" ")
        self._line = ""
        letter = head[-1:]
        reply = self._answer(letter, _integer(first), _integer(second.replace(" ", "")))
        self._print(f"{reply}\r\n")

    def _answer(self, letter: str, first: int, second: int) -> int | str:
        """Carry out a command, and return its reply."""
        match letter:
            case "b":  # baud rate
                return self.BAUD
            case "e":  # encoders
                return "{} {}".format(*self._counts())
            case "a":
                return self._analogue_read(first)
            case "d":
                return self._digital_read(first)
            case "p":  # ping a sonar, though none is fitted
                self._now += _PING_SECONDS
                return 0
            case "m" if first or second:
                self._set_speeds(first, second)
            case "o" | "m":  # `m 0 0` stops as `o 0 0` does
                self._set_pwm(first, second)
            case "r":  # reset the encoders
                self._zero = self._world.counts()
                self._targets = None
            case "c":
                self._set_pin_mode(first, output=second == 1)
            case "w":  # digital write
                self._written[first] = 1 if second else 0
            case "u" | "x":
                pass  # gains and spare PWM pins are not modelled
            case _:
                return "Invalid Command"
        return "OK"

    def _analogue_read(self, pin: int) -> int:
        self._now += _ADC_SECONDS
        channel = pin - _A0_PIN if pin >= _A0_PIN else pin
        return self._level(f"A{channel % _ADC_CHANNELS}")

    def _digital_read(self, pin: int) -> int:
        """Read a pin. A switch to ground needs the pull-up, or it reads at random while it is open."""
        if pin in self._outputs or f"D{pin}" not in self._inputs:
            return self._written.get(pin, 0)
        if not self._level(f"D{pin}"):
            return 0
        pulled_up = self._written.get(pin)
        return 1 if pulled_up or self._world.random.random() < 0.5 else 0

    def _set_pin_mode(self, pin: int, output: bool) -> None:
        if output:
            self._outputs.add(pin)
        else:
            self._outputs.discard(pin)
        self._written[pin] = 0

    def _set_speeds(self, left: int, right: int) -> None:
        """Give the speed loops their targets in counts a frame, and start them if they were off."""
        self._commanded = self._now
        if not self._targets:
            self._loops = [_PidState(total) for total in self._counts()]
        self._targets = left, right

    def _set_pwm(self, left: int, right: int) -> None:
        """Switch the speed loops off, and drive the motors directly."""
        self._commanded = self._now
        self._targets = None
        self._drive(left, right)

    def _run(self, idle: bool) -> None:
        if not idle:
            return
        now = self._world.time
        if self._targets and now >= self._next_frame:
            self._next_frame = now + _FRAME
            self._step_speed_loops(self._targets)
        if now - self._commanded > _AUTO_STOP and any(self._pwm):
            self._targets = None
            self._drive(0, 0)

    def _step_speed_loops(self, targets: tuple[int, int]) -> None:
        """Run one frame of each wheel's speed loop, in the firmware's integer arithmetic."""
        for wheel, total in enumerate(self._counts()):
            last = self._loops[wheel]
            speed = total - last.total
            change = int((_KP * (targets[wheel] - speed) - _KD * (speed - last.speed)) / _KO)
            self._loops[wheel] = _PidState(total, speed, clamp_pwm(last.pwm + change))
        left, right = self._loops
        self._drive(left.pwm, right.pwm)

    # Where the robot's file says "reverse", the wires are crossed.

    def _counts(self) -> tuple[int, int]:
        left, right = super()._counts()
        wiring = self._wiring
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
