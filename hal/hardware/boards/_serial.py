"""What the serial boards share: one write in each control step, and its replies read in the next.

Replies are framed here, never by `readline`, which is slow and returns half lines. A cycle whose replies
have the wrong shape is "unknown" as a whole; since counts are totals, the next one makes up for it.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from hal.config.sections import BoardChannel, RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Counts, Readings
from hal.hardware.driver import BoardWiring
from hal.hardware.host import Host
from hal.hardware.pi_inputs import PiInputs

_BOOT_SECONDS = 5.0  # opening the port resets an Arduino, and its bootloader is deaf for a while
_RETRY_SECONDS = 0.25
_MISSES_DRIVING, _MISSES_IDLE = 5, 100  # cycles in a row without a good reply
_LONGEST_REPLY = 1000

ANALOGUE = r"\d{1,3}|10[01]\d|102[0-3]"
COUNT = r"-?\d{1,10}"


@dataclass(frozen=True)
class SerialWiring(BoardWiring):
    port: str
    baud: ClassVar[int]
    stop_bytes: ClassVar[bytes]
    """They stop the motors even after half a line, and say it again in case a byte is lost."""

    @property
    def address(self) -> str:
        return self.port

    def cut_motors(self, host: Host) -> None:
        # Not exclusively: a child of the dead program may still hold the port.
        host.open_port(self.port, self.baud, exclusive=False).write(self.stop_bytes)


class SerialBoard:
    """A subclass sets `_queries` and `_answers`, calls `_begin`, and drives with `_cycle`."""

    _queries: str
    _answers: str
    """A pattern with the groups `left` and `right`, and one named after each channel."""
    _end_of_command: ClassVar[str]
    _resync: tuple[str, int] = "", 0
    """What to send first after a bad cycle, and how many lines that draws."""
    _banner: ClassVar[str | None] = None

    def __init__(self, wiring: SerialWiring, config: RobotConfig, host: Host) -> None:
        self.limits = wiring.limits(config)
        self._wiring, self._host, self._clock = wiring, host, host.clock
        self._patience = 1.5 * config.driving.period
        self._channels = {
            name: w.channel for name, w in config.inputs().items() if isinstance(w, BoardChannel)
        }
        self._port = host.open_port(wiring.port, wiring.baud)
        self._pi_inputs = PiInputs(config, host)
        self._latest = Readings.of(-math.inf, None, {})
        self._received = ""
        self._asked: float | None = None  # when the cycle under way was sent,
        self._values: dict[str, float | None] = {}  # and what the Pi's inputs read then
        self._commands = self._lines = self._misses = 0
        self._driving = self._heard = False

    def read(self) -> Readings:
        self._receive()
        if self._banner and self._banner in self._received:
            self._received = ""
            raise RobotFault(
                "The board was reset: it sent its start-up banner. Check that its supply holds up when the "
                "motors start.",
                causes=["board reset"],
            )
        if self._asked is None:
            self._cycle()
            return self._latest
        ended = self._received.removesuffix("\r")  # its LF is still on the way
        lines = max(ended.count("\r"), ended.count("\n"))  # either may have been lost
        if lines < self._lines and self._clock.now() - self._asked < self._patience:
            return self._latest

        reply = re.search(rf"(?:\A|\n){self._answers}(?:OK\r\n){{{self._commands}}}\Z", self._received)
        if reply:
            self._misses, self._heard = 0, False
            self._values |= {
                name: self._value(channel, reply[channel]) for name, channel in self._channels.items()
            }
        self._latest = Readings.of(self._asked, self._counts(reply) if reply else None, self._values)
        self._heard = self._heard or (not reply and bool(self._received))
        self._asked, self._received = None, ""
        if not reply:
            self._miss()
        return self._latest

    def stop(self) -> None:
        self._driving = False
        with suppress(OSError):
            self._port.write(self._wiring.stop_bytes)

    def close(self) -> None:
        self.stop()
        self._host.close()

    def _value(self, channel: str, text: str) -> float:
        return int(text)

    def _counts(self, reply: re.Match[str]) -> Counts:
        return int(reply["left"]), int(reply["right"])

    def _begin(self) -> None:
        """Have readings at hand before anybody asks."""
        while not self.read().counts:
            self._clock.sleep_until(self._clock.now() + self._patience / 2)

    def _cycle(self, *commands: str) -> None:
        """Ask for all readings, then give these commands. Each must answer OK."""
        first, lines = self._resync if self._misses else ("", 0)
        self._asked, self._values = self._clock.now(), self._pi_inputs.read()
        self._commands, self._lines = len(commands), lines + self._answers.count("\n") + len(commands)
        self._driving = self._driving or bool(commands)
        self._send(first + self._queries + "".join(command + self._end_of_command for command in commands))

    def _ask(self, request: str, answer: str) -> re.Match[str]:
        """Repeat a request until it is answered, through a reset and whatever that prints."""
        deadline, heard = self._clock.now() + _BOOT_SECONDS, ""
        while self._clock.now() < deadline:
            self._send(request)
            retry = self._clock.now() + _RETRY_SECONDS
            while self._clock.now() < retry:
                self._clock.sleep_until(self._clock.now() + 0.01)
                self._receive()
                if found := re.search(answer, self._received):
                    self._received = ""
                    return found
            heard, self._received = self._received or heard, ""
        wiring = self._wiring
        raise RobotFault(
            f"No {wiring.driver} firmware answers on {wiring.port} at {wiring.baud} baud; "
            f"{f'it sent {heard[:60]!r}' if heard else 'nothing came'}. Check the port, the board's power, "
            "its firmware, and that no login console uses the port."
        )

    def _miss(self) -> None:
        self._misses += 1
        if self._misses >= (_MISSES_DRIVING if self._driving else _MISSES_IDLE):
            raise RobotFault(
                "The board's replies are garbled or late. Check the cable and its ground, keep it away "
                "from the motors, and check the computer's load."
                if self._heard
                else "The board has stopped answering: its cable is out, or it has lost power or been reset. "
                "Check the cable and its supply.",
                causes=["cable", "stall" if self._heard else "board reset"],
            )

    def _send(self, text: str) -> None:
        try:
            self._port.write(text.encode())
        except OSError as error:
            raise self._gone(error) from error

    def _receive(self) -> None:
        try:
            self._received = (self._received + self._port.read(4096).decode("latin-1"))[-_LONGEST_REPLY:]
        except OSError as error:
            raise self._gone(error) from error

    def _gone(self, error: OSError) -> RobotFault:
        return RobotFault(
            f"The port {self._wiring.port} has gone ({error}). Check the board's cable.", causes=["cable"]
        )
