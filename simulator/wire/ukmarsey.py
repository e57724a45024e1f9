"""The ukmarsey firmware, with its bad habits: short lines, minus zero, and no watchdog."""

import math
import re

from simulator.wire.firmware import Firmware
from simulator.wire.ukmarsey_motion import Axis

_LONGEST = 13
_MAX_VOLTS = 6.0
_RANGE, _NO_READ, _TOO_LONG, _UNKNOWN, _UNEXPECTED = range(1, 6)
_ERRORS = ("", "Out of range", "Read not supported", "Too long", "Unknown ", "Unexpected")
_NUMBER = r"(-?\d*(?:\.\d*)?)"
_MOTOR_TESTS = {"1": (1.5, "forward 25%"), "2": (3, "forward 50%"), "3": (4.5, "forward 75%")} | {
    "4": (-1.5, "reverse 25%"),
    "5": (-3, "reverse 50%"),
    "6": (-4.5, "reverse 75%"),
}


class _Refusal(Exception):
    """Holds the error's number, and perhaps the line."""


def _numbers(text: str, count: int) -> list[float]:
    found = re.match(",".join([_NUMBER] * count), text)
    if not found:
        raise _Refusal(_UNEXPECTED)
    sizes = [(float("0" + number.lstrip("-")), number.startswith("-")) for number in found.groups()]
    return [-(size or 1) if negative else size for size, negative in sizes]


class UkmarseyFirmware(Firmware):
    """Its wheel size, track and gains are those of the robot's file, as a careful owner would set them."""

    BAUD = 115_200
    _forward: Axis
    _rotation: Axis

    def _boot(self) -> None:
        config = self._world.config
        self._mm_per_count, self._track = config.wheels.mm_per_count, config.wheels.track
        self._gain = (config.motors.left_gain + config.motors.right_gain) / 2
        self.settings = {
            index: gain * 475 / self._gain for index, gain in enumerate((0.355, 7.37, 0.197, 4.52), 2)
        }
        self._line = self._line_end = ""
        self._echo, self._verbosity, self._emitter, self._trim = True, 2, True, 0.0
        self._totals, self._test_ends = (0, 0), math.inf
        self._stop()
        self._print("\nHello from ukmarsey\r\n")

    def _receive(self, character: str) -> None:
        if " " < character < "\x80":
            self._line += character
            self._print(character * self._echo)
            if len(self._line) > _LONGEST:
                self._line = ""
                self._finish(_TOO_LONG)
        elif character in "\r\n":
            line, self._line = self._line, ""
            second_half = not line and self._line_end not in ("", character)
            self._line_end = "" if second_half else character
            if not second_half:
                self._print("\r\n" * self._echo)
                self._execute(line or "?")
        elif character in "\x03\x18":
            if character == "\x18":
                self._stop()
            self._line = ""
            self._print("\r\n")
        elif character == "\b" and self._line:
            self._line = self._line[:-1]
            self._print("\b \b")

    def _print(self, text: str) -> None:
        if text:
            super()._print(text)

    def _execute(self, line: str) -> None:
        if line[0] in "?h":
            self._print("OK\r\n" if self._verbosity else "@Error:0\r\n")
        elif line.startswith("^^"):
            self.reset(0)
        else:
            try:
                data = self._query(line[0], line[1:]) or self._command(line[0], line[1:])
            except _Refusal as refusal:
                self._finish(*refusal.args)
            else:
                self._print(f"{data}\r\n" if data else "")
                if line[0] == "m":
                    self._now = self._test_ends = self._now + 2  # deaf, even to 0x18
                self._finish(0)

    def _finish(self, error: int, line: str = "") -> None:
        if error:
            self._print(f"@Error:{_ERRORS[error] + line if self._verbosity else error}\r\n")
        elif self._verbosity >= 2:
            self._print("OK\r\n")

    def _query(self, letter: str, rest: str) -> str | None:
        match letter:
            case "C":
                if rest not in ("", "z"):
                    raise _Refusal(_RANGE)
                totals = "{},{}".format(*self._totals)
                self._command("z" if rest else "l", "")
                return totals
            case "S":
                if rest:
                    raise _Refusal(_UNEXPECTED)
                return ",".join(str(self._level(f"A{index}") * self._emitter) for index in range(6))
            case "b":
                return str(int(1000 * self._battery)) if rest[:1] == "i" else f"{self._battery:.3f}"
            case "s":
                return str(16 * self._level("button"))
            case "r":
                return f"{self._mm_per_count / 2:.5f},{math.degrees(self._mm_per_count / self._track):.5f}"
            case "v":
                return "v1.6"
            case "=":
                return f"={rest}" if rest[:1] == "*" else f"{_numbers(rest.removeprefix('F'), 1)[0]:.3f}"
        return None

    def _command(self, letter: str, rest: str) -> str | None:
        match letter, rest[:1]:
            case "p" | "R", "?":
                pass
            case "p" | "R", _:
                (self._forward if letter == "p" else self._rotation).start(*_numbers(rest, 4))
            case "T", _:
                self._trim = _numbers(rest, 1)[0]
            case "c", "0" | "1":
                self._controlling = rest[0] == "1"  # off, the motors keep their last PWM
            case "c", "z":
                self._forward.clear_error()
                self._rotation.clear_error()
            case "c", _:
                raise _Refusal(_UNEXPECTED)
            case "x", _:
                self._stop()
            case "^", _:
                self._stop()
                self._echo, self._verbosity = True, 2
                return "RST"
            case "N" | "M" | "m", _:
                return self._drive_by_hand(letter, rest)
            case "E", "0" | "1":
                self._echo = rest[0] == "1"
            case "*", "0" | "1":
                self._emitter = rest[0] == "1"
            case "E" | "*", _:
                raise _Refusal(_RANGE)
            case "V", digit:
                self._verbosity = int(digit) if digit.isdigit() else 255
            case "$", _:
                return self._setting(rest)
            case "z", _:
                self._zero, self._totals = self._world.counts(), (0, 0)
            case "l", _:
                pass
            case _:
                raise _Refusal(_UNKNOWN, (letter + rest) * (letter < "~"))
        return None

    def _drive_by_hand(self, letter: str, rest: str) -> str | None:
        self._controlling = False
        if letter == "N":
            self._set_volts(*_numbers(rest, 2))
        elif letter == "m":
            volts, name = _MOTOR_TESTS.get(rest[:1], (0, None))
            self._set_volts(volts, volts)
            return name
        elif found := re.match(r"(\d+)=(-?\d+)", rest):
            self._drive(
                *((int(found[2]), self._pwm[1]) if found[1] == "1" else (self._pwm[0], int(found[2])))
            )
        else:
            raise _Refusal(_NO_READ if rest[:1].isdigit() else _RANGE)
        return None

    def _setting(self, rest: str) -> str | None:
        index, assigned, value = rest.partition("=")
        if not index.isdigit():
            raise _Refusal(_UNEXPECTED)
        if not assigned:
            return f"${index}={self.settings.get(int(index), 0):.3f}"
        self.settings[int(index)] = _numbers(value, 1)[0]
        return None

    def _stop(self) -> None:
        self._controlling, self._forward, self._rotation = False, Axis(), Axis()
        self._drive(0, 0)

    @property
    def _battery(self) -> float:
        return min(round(self._world.chassis.battery * 102.4), 1023) / 102.4

    def _set_volts(self, left: float, right: float) -> None:
        per_volt = 255 / self._battery
        left, right = min(max(left, -_MAX_VOLTS), _MAX_VOLTS), min(max(right, -_MAX_VOLTS), _MAX_VOLTS)
        self._drive(int(left * per_volt), int(right * per_volt))

    def _run(self, idle: bool) -> None:
        before, self._totals = self._totals, self._counts()
        left = (self._totals[0] - before[0]) * self._mm_per_count
        right = (self._totals[1] - before[1]) * self._mm_per_count
        gains = self.settings
        push = self._forward.volts((left + right) / 2, 0, gains[2], gains[3])
        twist = self._rotation.volts(
            math.degrees((right - left) / self._track), self._trim, gains[4], gains[5]
        )
        if self._controlling:
            push += self._forward.speed / self._gain
            twist += math.radians(self._rotation.speed) * self._track / 2 / self._gain
            self._set_volts(push - twist, push + twist)
        elif self._world.time >= self._test_ends:
            self._test_ends = math.inf
            self._drive(0, 0)
