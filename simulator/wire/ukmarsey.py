"""The ukmarsey firmware, with its bad habits: short lines, minus zero, and no watchdog."""

import math
import re
from typing import Literal

from simulator.physics.optics import FULL_SCALE
from simulator.wire.arduino import MAX_PWM, TICK, Arduino

# From robzed/ukmarsey v1.6: its source, or its binary in an emulator.
_LONGEST_LINE = 13  # characters
_MAX_VOLTS = 6.0
_COUNTS_PER_VOLT = 102.4  # of the battery's reading
_SENSOR_CHANNELS = 6
_BUTTON = 16  # what the switches read while the button is down
_DROP_LINE = "\x03"
_EMERGENCY_STOP = "\x18"
_VERBOSE = 2  # the verbosity from which success is answered with OK
_MOTOR_TEST_SECONDS = 2
_MOTOR_TESTS = {  # the volts and the reply
    "1": (1.5, "forward 25%"),
    "2": (3, "forward 50%"),
    "3": (4.5, "forward 75%"),
    "4": (-1.5, "reverse 25%"),
    "5": (-3, "reverse 50%"),
    "6": (-4.5, "reverse 75%"),
}

_OUT_OF_RANGE, _NO_READ, _TOO_LONG, _UNKNOWN, _UNEXPECTED = range(1, 6)
_ERRORS = {
    _OUT_OF_RANGE: "Out of range",
    _NO_READ: "Read not supported",
    _TOO_LONG: "Too long",
    _UNKNOWN: "Unknown ",
    _UNEXPECTED: "Unexpected",
}

# The settings $2 to $5, with the values that the real binary was measured with.
_FORWARD_KP, _FORWARD_KD, _ROTATION_KP, _ROTATION_KD = range(2, 6)
_LOOP_GAINS = {_FORWARD_KP: 0.355, _FORWARD_KD: 7.37, _ROTATION_KP: 0.197, _ROTATION_KD: 4.52}
_TUNED_FOR = 475  # mm/s for each volt, of the motors that those gains suit

# From ukmarsey's profile.h, in each axis's own unit.
_CREEP = 5.0  # the speed at which a profile that has braked covers what is left
_SHORTEST = 1  # a shorter profile is done at once
_ARRIVED = 0.125  # a profile is done with less than this to go

_NUMBER = r"(-?\d*(?:\.\d*)?)"


class _Refusal(Exception):
    """A command that the firmware answers with an error: its number, and any text to add to its name."""

    def __init__(self, error: int, detail: str = "") -> None:
        super().__init__(error, detail)
        self.error = error
        self.detail = detail


def _numbers(text: str, count: int) -> list[float]:
    """Parse `count` numbers with commas between them, or refuse the command."""
    found = re.match(",".join([_NUMBER] * count), text)
    if not found:
        raise _Refusal(_UNEXPECTED)
    return [_number(field) for field in found.groups()]


def _number(field: str) -> float:
    """Parse a number as the firmware does: an empty field is 0, and minus zero is -1."""
    size = float("0" + field.lstrip("-"))
    if not field.startswith("-"):
        return size
    return -size if size else -1


class Axis:
    """A trapezoidal speed profile and the PD loop that follows it: forward in mm, or rotation in degrees."""

    def __init__(self) -> None:
        self.speed = 0.0
        """The speed that the profile now asks for."""
        self._phase: Literal["idle", "going", "braking", "done"] = "idle"
        self._target_speed = 0.0
        self._final_speed = 0.0
        self._acceleration = 0.0
        self._length = 0.0
        self._sign = 1.0
        self._gone = 0.0
        self._error = 0.0

    def clear_error(self) -> None:
        """Forget how far the axis is behind its profile."""
        self._error = 0.0

    def start(self, distance: float, top_speed: float, final_speed: float, acceleration: float) -> None:
        """Begin a profile from the present speed. The sign of `distance` sets the direction."""
        self._sign = -1.0 if distance < 0 else 1.0
        if abs(distance) < _SHORTEST:
            self._phase = "done"  # and whatever speed it had, it keeps
            return
        self._phase = "going"
        self._gone = 0.0
        self._length = abs(distance)
        self._acceleration = abs(acceleration)
        self._target_speed = self._sign * abs(top_speed)
        self._final_speed = self._sign * abs(min(final_speed, top_speed))

    def volts(self, moved: float, proportional: float, derivative: float, trim: float = 0) -> float:
        """Run one tick, in which the axis has really `moved`, and return the loop's output in volts.

        `trim` is added to the error at each tick.
        """
        if self._phase != "idle":
            self._advance()
        change = self.speed * TICK - moved + trim
        self._error += change
        return proportional * self._error + derivative * change

    def _advance(self) -> None:
        """Move the profile on by one tick."""
        remaining = self._length - abs(self._gone)
        if self._phase == "going" and remaining < self._braking_distance():
            self._phase = "braking"
            self._target_speed = self._final_speed if self._final_speed else self._sign * _CREEP
        gap = self._target_speed - self.speed
        step = self._acceleration * TICK
        self.speed = self._target_speed if abs(gap) <= step else self.speed + math.copysign(step, gap)
        self._gone += self.speed * TICK
        if self._phase != "done" and remaining < _ARRIVED:
            self._phase = "done"
            self._target_speed = self._final_speed

    def _braking_distance(self) -> float:
        return abs(self.speed**2 - self._final_speed**2) / (2 * max(self._acceleration, 1))


class UkmarseyFirmware(Arduino):
    """A virtual ukmarsey. A command is a line of one letter and its arguments.

    Its wheel size, track and gains are those of the robot's file, as a careful owner would set them.
    """

    BAUD = 115_200
    _forward: Axis
    _rotation: Axis

    def _boot(self) -> None:
        config = self._world.config
        self._mm_per_count = config.wheels.mm_per_count
        self._track = config.wheels.track
        self._motor_gain = (config.motors.left_gain + config.motors.right_gain) / 2
        self.settings = {index: gain * _TUNED_FOR / self._motor_gain for index, gain in _LOOP_GAINS.items()}
        self._line = ""
        self._line_end = ""  # the CR or LF that ended the last line, until its other half has come
        self._echo = True
        self._verbosity = _VERBOSE
        self._emitter = True
        self._trim = 0.0  # degrees a tick
        self._totals = (0, 0)
        self._test_ends = math.inf
        self._stop()
        self._print("\nHello from ukmarsey\r\n")

    # The line editor

    def _receive(self, character: str) -> None:
        if " " < character < "\x80":
            self._add_to_line(character)
        elif character in "\r\n":
            self._end_line(character)
        elif character in (_DROP_LINE, _EMERGENCY_STOP):
            if character == _EMERGENCY_STOP:
                self._stop()
            self._line = ""
            self._print("\r\n")
        elif character == "\b" and self._line:
            self._line = self._line[:-1]
            self._print("\b \b")

    def _add_to_line(self, character: str) -> None:
        """Take one more character. A line that grows too long is dropped, and the rest starts a new one."""
        self._line += character
        if self._echo:
            self._print(character)
        if len(self._line) > _LONGEST_LINE:
            self._line = ""
            self._print_error(_TOO_LONG)

    def _end_line(self, character: str) -> None:
        """Run the line that a CR or LF ends, unless that is only the second half of a pair."""
        line = self._line
        self._line = ""
        if not line and self._line_end not in ("", character):
            self._line_end = ""
            return
        self._line_end = character
        if self._echo:
            self._print("\r\n")
        self._execute(line)

    # The interpreter

    def _execute(self, line: str) -> None:
        """Carry out a line, and print its data and its OK or error."""
        if not line or line[0] in "?h":
            self._print("OK\r\n" if self._verbosity else "@Error:0\r\n")
            return
        if line.startswith("^^"):
            self.reset(0)
            return
        letter, rest = line[0], line[1:]
        try:
            data = self._query(letter, rest)
            if data is None:
                data = self._command(letter, rest)
        except _Refusal as refusal:
            self._print_error(refusal.error, refusal.detail)
            return
        if data:
            self._print(f"{data}\r\n")
        if letter == "m":
            self._now += _MOTOR_TEST_SECONDS  # deaf, even to an emergency stop
            self._test_ends = self._now
        if self._verbosity >= _VERBOSE:
            self._print("OK\r\n")

    def _print_error(self, error: int, detail: str = "") -> None:
        """Print an error's name, or at verbosity 0 its number."""
        text = _ERRORS[error] + detail if self._verbosity else str(error)
        self._print(f"@Error:{text}\r\n")

    def _query(self, letter: str, rest: str) -> str | None:
        """Answer a command that reads something; None if this letter is no such command."""
        match letter:
            case "C":
                return self._read_encoders(rest)
            case "S":
                return self._read_sensors(rest)
            case "b":  # the battery, in millivolts or volts
                return str(int(1000 * self._battery)) if rest[:1] == "i" else f"{self._battery:.3f}"
            case "s":  # the switches
                return str(_BUTTON * self._level("button"))
            case "r":  # mm for each count of left + right, and degrees for each of right - left
                return f"{self._mm_per_count / 2:.5f},{math.degrees(self._mm_per_count / self._track):.5f}"
            case "v":
                return "v1.6"
            case "=" if rest[:1] == "*":  # echo the text
                return f"={rest}"
            case "=":  # echo a number
                return f"{_numbers(rest.removeprefix('F'), 1)[0]:.3f}"
        return None

    def _read_encoders(self, rest: str) -> str:
        """Answer `C` with the totals; `Cz` also zeroes them."""
        if rest not in ("", "z"):
            raise _Refusal(_OUT_OF_RANGE)
        left, right = self._totals
        if rest == "z":
            self._zero_encoders()
        return f"{left},{right}"

    def _read_sensors(self, rest: str) -> str:
        """Answer `S` with each channel's level, lit minus dark; and `Sr` with the dark ones, then the lit."""
        if rest not in ("", "r"):
            raise _Refusal(_UNEXPECTED)
        channels = [f"A{index}" for index in range(_SENSOR_CHANNELS)]
        darks = [
            self._level(each) if self._world.is_sunlit(self._inputs.get(each, "")) else 0 for each in channels
        ]
        lits = [self._level(each) for each in channels] if self._emitter else darks
        if rest:
            return f"{','.join(map(str, darks))},  {','.join(map(str, lits))}"
        return ",".join(str(lit - dark) for lit, dark in zip(lits, darks, strict=True))

    def _command(self, letter: str, rest: str) -> str | None:
        """Carry out a command that changes something, and return its line of data if it has one."""
        match letter, rest[:1]:
            case "p" | "R", "?":  # meant to tell whether a profile has ended, but it only says OK
                pass
            case "p", _:
                self._forward.start(*_numbers(rest, 4))
            case "R", _:
                self._rotation.start(*_numbers(rest, 4))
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
                self._echo = True
                self._verbosity = _VERBOSE
                return "RST"
            case "N" | "M" | "m", _:
                return self._drive_open_loop(letter, rest)
            case "E", "0" | "1":
                self._echo = rest[0] == "1"
            case "*", "0" | "1":
                self._emitter = rest[0] == "1"
            case "E" | "*", _:
                raise _Refusal(_OUT_OF_RANGE)
            case "V", digit:
                self._verbosity = int(digit) if digit.isdigit() else 255
            case "$", _:
                return self._setting(rest)
            case "z", _:
                self._zero_encoders()
            case "l", _:  # accepted, but not modelled
                pass
            case _:
                raise _Refusal(_UNKNOWN, letter + rest if letter < "~" else "")
        return None

    def _drive_open_loop(self, letter: str, rest: str) -> str | None:
        """Switch the controllers off, and set volts (`N`), a motor test (`m`) or one motor's PWM (`M`)."""
        self._controlling = False
        if letter == "N":
            self._set_volts(*_numbers(rest, 2))
            return None
        if letter == "m":
            volts, name = _MOTOR_TESTS.get(rest[:1], (0, None))
            self._set_volts(volts, volts)
            return name
        found = re.match(r"(\d+)=(-?\d+)", rest)
        if not found:
            raise _Refusal(_NO_READ if rest[:1].isdigit() else _OUT_OF_RANGE)
        left, right = self._pwm
        if found[1] == "1":
            left = int(found[2])
        else:
            right = int(found[2])
        self._drive(left, right)
        return None

    def _setting(self, rest: str) -> str | None:
        """Read a setting, as for `$2`, or write one, as for `$2=0.5`."""
        index, assigned, value = rest.partition("=")
        if not index.isdigit():
            raise _Refusal(_UNEXPECTED)
        if not assigned:
            return f"${index}={self.settings.get(int(index), 0):.3f}"
        self.settings[int(index)] = _numbers(value, 1)[0]
        return None

    # The motors

    def _zero_encoders(self) -> None:
        self._zero = self._world.counts()
        self._totals = (0, 0)

    def _stop(self) -> None:
        """Cut the power, switch the controllers off and clear the profiles."""
        self._controlling = False
        self._forward = Axis()
        self._rotation = Axis()
        self._drive(0, 0)

    @property
    def _battery(self) -> float:
        """The battery's volts, as the converter reads them."""
        return min(round(self._world.chassis.battery * _COUNTS_PER_VOLT), FULL_SCALE) / _COUNTS_PER_VOLT

    def _set_volts(self, left: float, right: float) -> None:
        """Drive the motors with these volts, up to the firmware's cap, allowing for the battery."""
        per_volt = MAX_PWM / self._battery
        left = min(max(left, -_MAX_VOLTS), _MAX_VOLTS)
        right = min(max(right, -_MAX_VOLTS), _MAX_VOLTS)
        self._drive(int(left * per_volt), int(right * per_volt))

    def _run(self, idle: bool) -> None:
        """Run both position loops. They gather error even while the controllers are off."""
        before = self._totals
        self._totals = self._counts()
        left = (self._totals[0] - before[0]) * self._mm_per_count
        right = (self._totals[1] - before[1]) * self._mm_per_count
        moved = (left + right) / 2
        turned = math.degrees((right - left) / self._track)
        gains = self.settings
        push = self._forward.volts(moved, gains[_FORWARD_KP], gains[_FORWARD_KD])
        twist = self._rotation.volts(turned, gains[_ROTATION_KP], gains[_ROTATION_KD], self._trim)
        if self._controlling:
            # Feedforward, from the speeds that the profiles ask for.
            push += self._forward.speed / self._motor_gain
            twist += math.radians(self._rotation.speed) * self._track / 2 / self._motor_gain
            self._set_volts(push - twist, push + twist)
        elif self._world.time >= self._test_ends:
            self._test_ends = math.inf
            self._drive(0, 0)
