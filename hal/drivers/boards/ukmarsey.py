"""A UKMARSBOT with the ukmarsey firmware.

The firmware has no watchdog, so it is driven by a lease: short profiles that end at rest, renewed in every
cycle. If the host falls silent they run out. A command holds 13 characters, which limits acceleration.

These of its commands are used. Each ends in LF, and draws its data, if any, and then OK.

    C, S, bi, s    the encoder totals, the six sensors, the battery in mV, the switches
    Sr             the six sensors dark, and then lit. It is slower, so it replaces S only while one reads 0.
    v, r, $N       the version, the wheels' scale, setting N
    pD,V,,A        a forward profile: distance, top speed and acceleration, in mm and seconds
    RD,V,,A        a rotation profile: the same in degrees, left positive
    NL,R           volts for the left and right motors, with the controllers off
    c1, cz, x      turn the controllers on, clear their error, turn them and the motors off
    T              clear the steering trim
    ^, E0, V2, *1  reset the state, no echo, answer OK, emitters on

The byte 0x03 drops a half line; 0x18 also stops the motors.
"""

import math
import re
from dataclasses import dataclass

from hal.config.sections import Encoders, RobotConfig
from hal.drivers.board import Board
from hal.drivers.boards.serial_board import ANALOGUE, COUNT, Resync, SerialBoard, SerialWiring
from hal.drivers.dazzle import own_light
from hal.drivers.driver import Part
from hal.drivers.host import Host
from hal.errors import RobotFault
from hal.model.route import Limits

# Facts of the firmware, v1.6.
_LONGEST_COMMAND = 13  # characters
_MOST_VOLTS = 6
_SENSORS = 6
_BUTTON_PRESSED = "16"  # what the switches read then
_GAIN_SETTINGS = {"forward": 2, "rotation": 4}  # the numbers of its loops' proportional gains
_TOP_SPEED = 800.0  # mm/s: the most that it is known to hold

# What the UKMARSBOT's own software searches and pivots with.
_FORWARD_ACCELERATION = 2000  # mm/s²
_ROTATION_ACCELERATION = 3600  # °/s²
_SEARCH_SPEED = 400.0  # mm/s; from this a lease runs out within half a cell

# What follows from the length of a command.
_TWO_DIGITS = 99
_THREE_DIGITS = 999  # the acceleration of a lease that would not fit otherwise
_FASTEST_TURN = 340.0  # °/s; a right turn's lease must stay within two digits

# Judgements.
_SLACK_SECONDS = 0.1  # for which a lease holds its speed
_MARGIN = 0.8  # the share of each acceleration that paths may use, so that steering has some left
_WORST_LAG = 8.0  # mm or degrees that the firmware's loops may trail before they overcome friction

_NUMBER = r"-?\d+\.\d+"


@dataclass(frozen=True)
class Wiring(SerialWiring):
    """The keys of `[board]` with `driver = "ukmarsey"`."""

    baud = 115_200
    stop_bytes = b"\x18" * 3
    channels = ("A0", "A1", "A2", "A3", "A4", "A5", "battery", "button")

    def open(self, config: RobotConfig, host: Host) -> Board:
        return Ukmarsey(self, config, host)

    def limits(self, config: RobotConfig) -> Limits:
        return Limits(
            search_speed=_SEARCH_SPEED,
            top_speed=_TOP_SPEED,
            fast_acceleration=_MARGIN * _THREE_DIGITS,
            acceleration=_MARGIN * _FORWARD_ACCELERATION,
            turn_rate=math.radians(_FASTEST_TURN),
            left_turn_acceleration=_MARGIN * math.radians(_ROTATION_ACCELERATION),
            right_turn_acceleration=_MARGIN * math.radians(_THREE_DIGITS),
        )

    def encoder_kinds(self) -> tuple[Encoders, ...]:
        return ("quadrature",)  # the firmware's speed loop needs them

    def cure_reversed(self, part: Part, side: str) -> str:
        return (
            f"Negate {part.upper()}_{side.upper()}_POLARITY in the firmware's robot_config.h, and flash it."
        )


def lease(letter: str, wanted: float, present: float, acceleration: int) -> str:
    """Write the command for a profile that goes from the speed `present` to `wanted`, and soon ends at rest.

    `letter` is "p" for mm/s forward, or "R" for °/s of rotation. The command has whole numbers only: minus
    zero would parse as -1. Its distance is at least 1, since less would cancel the braking.
    """
    speed = round(wanted)
    if speed == 0:
        return f"{letter}1,0,,{acceleration}"
    sign = "-" if speed < 0 else ""
    fastest = max(abs(speed), abs(present))
    for rate in (acceleration, _THREE_DIGITS):
        braking_distance = fastest**2 / (2 * rate)
        distance = max(math.ceil(braking_distance + _SLACK_SECONDS * fastest), 1)
        line = f"{letter}{sign}{distance},{abs(speed)},,{rate}"
        if len(line) <= _LONGEST_COMMAND:
            return line
    return f"{letter}{sign}{_TWO_DIGITS},{min(abs(speed), _THREE_DIGITS)},,{_THREE_DIGITS}"


def _rounded_volts(volts: float) -> float:
    """Clamp to the firmware's range and round to a tenth. Going by way of an integer avoids minus zero."""
    return round(10 * min(max(volts, -_MOST_VOLTS), _MOST_VOLTS)) / 10


class Ukmarsey(SerialBoard):
    """A `SpeedBoard`: the firmware closes the speed loop, and is sent a lease for each axis."""

    commands = "speeds"
    _end_of_command = "\n"
    # Drop any half line, and undo what a corrupted letter may have set.
    _resync = Resync("\x03E0\nV2\n*1\n", lines=4)
    _banner = "Hello from ukmarsey"

    def __init__(self, wiring: Wiring, config: RobotConfig, host: Host) -> None:
        super().__init__(wiring, config, host)
        self._ask("\x18^\nE0\n*1\nv\n", r"v1\.\d+\r\nOK\r\n\Z")
        self._check_gains(config.motors.friction)

        # The firmware has its own idea of the wheels. Counts are common ground: its mm are per count of
        # right plus left, and its degrees per count of right minus left.
        scale = self._ask_twice("r", f"(?P<mm>{_NUMBER}),(?P<degrees>{_NUMBER})")
        self._per_mm = 2 * float(scale["mm"]) / config.wheels.mm_per_count
        self._per_radian = float(scale["degrees"]) * config.wheels.track / config.wheels.mm_per_count
        self._leased: tuple[float, float] | None = None
        """The last leases' speed and turn rate, in the firmware's units. None with its controllers off."""

        self._queries = self._answers = ""
        self._add_query("C", f"(?P<left>{COUNT}),(?P<right>{COUNT})")
        darks, levels = (
            ",".join(f"(?P<{kind}A{i}>{ANALOGUE})" for i in range(_SENSORS)) for kind in ("dark", "")
        )
        self._add_query("S", f"(?:{darks},  )?{levels}")
        if "battery" in self._channels.values():
            self._add_query("bi", r"(?P<battery>\d{1,5})")
        if "button" in self._channels.values():
            self._add_query("s", r"(?P<button>\d|1[0-6])")
        self._usual_queries = self._queries
        self._pulsed = [index for index, name in enumerate(self._sensors) if name in self._channels]
        self._begin()

    def set_speeds(self, speed: float, turn_rate: float) -> None:
        """Renew the leases, for a speed in mm/s and a turn rate in radians a second, left positive."""
        # `T` and `c1` undo a corrupted letter. `T0` would too, but one flipped bit makes it `T8`, a violent
        # spin.
        arming = ["T", "c1"]
        if self._leased is None:
            arming.insert(0, "cz")  # forget the error that built up while the controllers were off
            self._leased = 0, 0
        last_forward, last_rotation = self._leased
        forward, rotation = speed * self._per_mm, turn_rate * self._per_radian
        self._leased = forward, rotation
        self._cycle(
            *arming,
            lease("p", forward, last_forward, _FORWARD_ACCELERATION),
            lease("R", rotation, last_rotation, _ROTATION_ACCELERATION),
        )

    def set_volts(self, left: float, right: float) -> None:
        """Put volts on the motors. Volts have no lease: they are for wheels that are off the ground."""
        self._leased = None
        left, right = _rounded_volts(left), _rounded_volts(right)
        self._cycle(f"N{left},{right}" if left or right else "x")

    def stop(self) -> None:
        self._leased = None
        super().stop()

    def _cycle(self, *commands: str) -> None:
        """Begin a cycle. A sensor that has just seen nothing may be dazzled, so ask for the dark levels."""
        usual = self._usual_queries
        latest = self._latest
        may_be_dazzled = latest.counts and not all(latest.ranges[index] for index in self._pulsed)
        self._queries = usual.replace("S\n", "Sr\n") if may_be_dazzled else usual
        super()._cycle(*commands)

    def _value(self, channel: str, reply: re.Match[str]) -> float:
        if channel == "button":
            return 1.0 if reply[channel] == _BUTTON_PRESSED else 0.0
        dark = reply.groupdict().get(f"dark{channel}")
        return own_light(int(reply[channel]), int(dark)) if dark else int(reply[channel])

    def _add_query(self, query: str, answer: str) -> None:
        """Have every cycle send a query, and expect a line of the pattern `answer`."""
        self._queries += f"{query}\n"
        self._answers += f"{answer}\r\nOK\r\n"

    def _ask_twice(self, query: str, answer: str) -> re.Match[str]:
        """Ask until the same answer comes twice running, since the link has no checksum."""
        return self._ask(f"{query}\n{query}\n", rf"({answer}\r\nOK\r\n)\1")

    def _check_gains(self, friction: float) -> None:
        """Refuse a firmware whose loops are too soft to overcome the motors' `friction`, in volts."""
        for loop, setting in _GAIN_SETTINGS.items():
            reply = self._ask_twice(f"${setting}", rf"\${setting}=(?P<gain>{_NUMBER})")
            gain = float(reply["gain"])
            if gain * _WORST_LAG <= friction:
                raise RobotFault(
                    f"The firmware's {loop} gain (${setting}={gain:g}) is too soft to hold a course or a "
                    "lease. In a serial terminal, set tuned gains and save them. For 475 mm/s per volt: "
                    "$2=0.355, $3=7.37, $4=0.197, $5=4.52, then $!"
                )
