"""A UKMARSBOT with the ukmarsey firmware.

The firmware has no watchdog, so it is driven by a lease: short profiles that end at rest, renewed in every
cycle. If the host falls silent they run out. A command holds 13 characters, which limits acceleration.
"""

import math
from dataclasses import dataclass

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Board
from hal.hardware.boards._serial import ANALOGUE, COUNT, SerialBoard, SerialWiring
from hal.hardware.driver import Part
from hal.hardware.host import Host
from hal.model.limits import Limits

_LONGEST_COMMAND = 13
_SLACK_SECONDS = 0.1  # for which a lease holds its speed
_FORWARD, _ROTATION, _SHORT = 2000, 3600, 999  # accelerations in mm/s² and °/s², and the most in three digits
_MARGIN = 0.8  # of those, so that steering has some left
_SEARCH_SPEED = 400.0  # from which a lease runs out within half a cell
_TOP_SPEED = 800.0  # the most that the firmware is known to hold
_FASTEST_TURN = 340.0  # °/s; a right turn's lease must stay within two digits
_WORST_LAG = 8.0  # mm or degrees that the firmware's loops may trail before they overcome friction
_NUMBER = r"-?\d+\.\d+"


@dataclass(frozen=True)
class Wiring(SerialWiring):
    baud = 115_200
    stop_bytes = b"\x18" * 3
    channels = ("A0", "A1", "A2", "A3", "A4", "A5", "battery", "button")

    def open(self, config: RobotConfig, host: Host) -> Board:
        return Ukmarsey(self, config, host)

    def limits(self, config: RobotConfig) -> Limits:
        return Limits(
            search_speed=_SEARCH_SPEED,
            top_speed=_TOP_SPEED,
            fast_acceleration=_MARGIN * _SHORT,
            acceleration=_MARGIN * _FORWARD,
            turn_rate=math.radians(_FASTEST_TURN),
            left_turn_acceleration=_MARGIN * math.radians(_ROTATION),
            right_turn_acceleration=_MARGIN * math.radians(_SHORT),
        )

    def cure_reversed(self, part: Part, side: str) -> str:
        return (
            f"Negate {part.upper()}_{side.upper()}_POLARITY in the firmware's robot_config.h, and flash it."
        )


def lease(letter: str, wanted: float, present: float, acceleration: int) -> str:
    """A profile that holds `wanted` for a moment and ends at rest.

    Whole numbers only: minus zero would parse as -1. A distance under 1 would cancel the braking.
    """
    speed = round(wanted)
    if not speed:
        return f"{letter}1,0,,{acceleration}"
    fastest, sign = max(abs(speed), abs(present)), "-" * (speed < 0)
    for rate in (acceleration, _SHORT):
        distance = max(math.ceil(fastest**2 / (2 * rate) + _SLACK_SECONDS * fastest), 1)
        line = f"{letter}{sign}{distance},{abs(speed)},,{rate}"
        if len(line) <= _LONGEST_COMMAND:
            return line
    return f"{letter}{sign}99,{min(abs(speed), 999)},,{_SHORT}"


class Ukmarsey(SerialBoard):
    _end_of_command = "\n"
    _resync = "\x03E0\nV2\n*1\n", 4  # drop any half line, and undo what a corrupted letter may have set
    _banner = "Hello from ukmarsey"

    def __init__(self, wiring: Wiring, config: RobotConfig, host: Host) -> None:
        super().__init__(wiring, config, host)
        self._ask("\x18^\nE0\n*1\nv\n", r"v1\.\d+\r\nOK\r\n\Z")
        self._check_gains(config.motors.friction)

        # The firmware has its own idea of the wheels. Counts are common ground.
        scale = self._ask("r\nr\n", rf"(({_NUMBER}),({_NUMBER})\r\nOK\r\n)\1")
        self._per_mm = 2 * float(scale[2]) / config.wheels.mm_per_count
        self._per_radian = float(scale[3]) * config.wheels.track / config.wheels.mm_per_count
        self._present: tuple[float, float] | None = None  # None while the firmware's controllers are off

        sensors = ",".join(f"(?P<A{index}>{ANALOGUE})" for index in range(6))
        self._queries = "C\nS\n"
        self._answers = f"(?P<left>{COUNT}),(?P<right>{COUNT})\r\nOK\r\n{sensors}\r\nOK\r\n"
        for channel, query, shape in (("battery", "bi", r"\d{1,5}"), ("button", "s", r"\d|1[0-6]")):
            if channel in self._channels.values():
                self._queries += f"{query}\n"
                self._answers += f"(?P<{channel}>{shape})\r\nOK\r\n"
        self._begin()

    def set_speeds(self, speed: float, turn_rate: float) -> None:
        wanted = speed * self._per_mm, turn_rate * self._per_radian
        # `cz` forgets the error that built up while off. `T` and `c1` undo a corrupted letter;
        # `T0` would too, but one flipped bit makes it `T8`, a violent spin.
        arming = ("cz", "T", "c1") if self._present is None else ("T", "c1")
        present, self._present = self._present or (0, 0), wanted
        self._cycle(
            *arming, lease("p", wanted[0], present[0], _FORWARD), lease("R", wanted[1], present[1], _ROTATION)
        )

    def set_volts(self, left: float, right: float) -> None:
        """Volts have no lease: they are for wheels that are off the ground."""
        self._present = None
        tenths = [round(10 * min(max(volts, -6), 6)) for volts in (left, right)]
        self._cycle("N{},{}".format(*(tenth / 10 for tenth in tenths)) if any(tenths) else "x")

    def stop(self) -> None:
        self._present = None
        super().stop()

    def _value(self, channel: str, text: str) -> float:
        return float(text == "16") if channel == "button" else int(text)

    def _check_gains(self, friction: float) -> None:
        for setting, loop in ((2, "forward"), (4, "rotation")):
            gain = float(self._ask(f"${setting}\n" * 2, rf"(\${setting}=({_NUMBER})\r\nOK\r\n)\1")[2])
            if gain * _WORST_LAG <= friction:
                raise RobotFault(
                    f"The firmware's {loop} gain (${setting}={gain:g}) is too soft to hold a course or a "
                    "lease. In a serial terminal, set tuned gains and save them. For 475 mm/s per volt: "
                    "$2=0.355, $3=7.37, $4=0.197, $5=4.52, then $!"
                )
