"""What the serial boards share: one write in each control step, and its replies read in the next.

Replies are framed here, never by `readline`, which is slow and returns half lines. A cycle whose replies
have the wrong shape is "unknown" as a whole; since counts are totals, the next one makes up for it.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from hal import causes
from hal.config.sections import RobotConfig
from hal.config.sensors import BoardChannel
from hal.drivers.board import Counts, Readings
from hal.drivers.dazzle import DazzleWatch
from hal.drivers.driver import BoardWiring
from hal.drivers.host import BoardPort, Host
from hal.drivers.pi_inputs import PiInputs
from hal.errors import RobotFault, silent_board_fault

# All of these are judgements.
_BOOT_SECONDS = 5.0  # opening the port resets an Arduino, and its bootloader is deaf for a while
_RETRY_SECONDS = 0.25  # before a request of the handshake is sent again
_POLL_SECONDS = 0.01  # between polls for its answer
_PATIENCE_PERIODS = 1.5  # control periods for which a cycle's reply is awaited
_MISSES_DRIVING = 5  # cycles in a row without a good reply that make a fault
_MISSES_IDLE = 100  # the same while the motors are off
_RESYNCS = 2  # cycles that follow a bad one with a `Resync`, since that may be damaged too, and not show it
_LONGEST_REPLY = 1000  # characters; older ones are dropped

ANALOGUE = r"\d{1,3}|10[01]\d|102[0-3]"
"""The pattern of a 10-bit analogue reading, 0 to 1023."""
COUNT = r"-?\d{1,10}"
"""The pattern of a 32-bit encoder total."""


@dataclass(frozen=True)
class SerialWiring(BoardWiring):
    """The driver of a board on a serial port. A subclass sets `baud` and `stop_bytes`."""

    port: str
    baud: ClassVar[int]
    stop_bytes: ClassVar[bytes]
    """What stops the motors, even after half a line. It is repeated, in case a byte is lost."""

    @property
    def address(self) -> str:
        return self.port

    def port_on_host(self) -> str:
        return self.port

    def cut_motors(self, host: Host) -> None:
        # Not exclusively: a child of the dead program may still hold the port.
        host.open_port(self.port, self.baud, exclusive=False).write(self.stop_bytes)


class Resync(NamedTuple):
    """What to send first after a bad cycle, to put the firmware back into a known state."""

    text: str = ""
    lines: int = 0
    """How many lines of reply that draws."""


class _SentCycle(NamedTuple):
    """A cycle that has been sent, and whose reply is awaited."""

    time: float
    pi_values: dict[str, float | None]
    """What the Pi's own inputs read at that time."""
    commands: int
    """How many commands it gave. Each must answer OK."""
    lines: int
    """How many lines the whole reply has."""


class SerialBoard:
    """The base of a board that is polled over a serial port.

    A subclass shakes hands with `_ask`, sets `_queries` and `_answers`, and calls `_begin`. From then on it
    drives with `_cycle`.
    """

    _queries: str
    """The text that asks for all readings."""
    _answers: str
    """The pattern of their replies, with the groups `left` and `right`, and one named after each channel."""
    _end_of_command: ClassVar[str]
    _resync = Resync()
    _banner: ClassVar[str | None] = None
    """What the firmware prints when it starts, if anything."""

    def __init__(self, wiring: SerialWiring, config: RobotConfig, host: Host) -> None:
        self.limits = wiring.limits(config)
        self._wiring = wiring
        self._host = host
        self._clock = host.clock
        self._patience = _PATIENCE_PERIODS * config.driving.period
        self._channels = {
            name: source.channel
            for name, source in config.inputs().items()
            if isinstance(source, BoardChannel)
        }
        self._sensors = list(config.sensors.named())
        self._port = BoardPort(host, wiring.port, wiring.baud)
        self._pi_inputs = PiInputs(config, host)
        self._dazzle = DazzleWatch()
        self._latest = Readings.of(-math.inf, None, {}, self._sensors)
        self._awaited: _SentCycle | None = None
        self._received = ""
        self._driving = False
        self._answered = False  # whether there has been a good reply yet
        self._misses = 0  # cycles since the last good reply
        self._garbled = False  # whether anything at all came in those
        self._resyncs_due = 0

    def read(self) -> Readings:
        """Return the newest readings without waiting, and start a cycle if none is under way."""
        self._receive()
        self._check_for_reset()
        if self._awaited is None:
            self._cycle()
        elif self._is_over(self._awaited):
            self._take_reply(self._awaited)
        return self._latest

    def stop(self) -> None:
        """Cut the motors' power now. This raises nothing, even if the port has gone."""
        self._driving = False
        with suppress(RobotFault):
            self._port.write(self._wiring.stop_bytes)

    def close(self) -> None:
        """Stop the motors, and release the port and the Pi's inputs."""
        self.stop()
        self._host.close()

    def _value(self, channel: str, reply: re.Match[str]) -> float:
        """Take a channel's raw value from a reply."""
        return int(reply[channel])

    def _counts(self, reply: re.Match[str]) -> Counts | None:
        """Take the left and right encoder totals from a reply."""
        return int(reply["left"]), int(reply["right"])

    def _in_order(self, queries: str, commands: str) -> str:
        """Join the two parts of a cycle, or of its reply. With the queries first, the reply ends soonest."""
        return queries + commands

    def _begin(self) -> None:
        """Wait for the first good cycle, to have readings at hand before anybody asks."""
        self.read()
        while not self._answered:
            self._clock.sleep_until(self._clock.now() + self._patience / 2)
            self.read()

    def _cycle(self, *commands: str) -> None:
        """Ask for all readings and give these commands, in one write. Each command must answer OK."""
        resync = self._resync if self._resyncs_due else Resync()
        self._resyncs_due = max(self._resyncs_due - 1, 0)
        self._awaited = _SentCycle(
            time=self._clock.now(),
            pi_values=self._pi_inputs.read(),
            commands=len(commands),
            lines=resync.lines + self._answers.count("\n") + len(commands),
        )
        if commands:
            self._driving = True
        orders = "".join(command + self._end_of_command for command in commands)
        self._port.write((resync.text + self._in_order(self._queries, orders)).encode())

    def _check_for_reset(self) -> None:
        if self._banner and self._banner in self._received:
            self._received = ""
            raise RobotFault(
                "The board was reset: it sent its start-up banner. Check that its supply holds up when the "
                "motors start.",
                causes=[causes.BOARD_RESET],
            )

    def _is_over(self, cycle: _SentCycle) -> bool:
        """Tell whether all lines of a cycle's reply have come, or its time has run out."""
        ended = self._received.removesuffix("\r")  # its LF is still on the way
        lines = max(ended.count("\r"), ended.count("\n"))  # either may have been lost
        return lines >= cycle.lines or self._clock.now() - cycle.time >= self._patience

    def _take_reply(self, cycle: _SentCycle) -> None:
        """End a cycle, and make what has been received the latest readings."""
        received = self._received
        self._received = ""
        self._awaited = None
        expected = self._in_order(self._answers, "OK\r\n" * cycle.commands)
        reply = re.search(rf"(?:\A|\n){expected}\Z", received)
        if reply:
            self._answered = True
            self._misses = 0
            self._garbled = False
            values = {name: self._value(channel, reply) for name, channel in self._channels.items()}
            screened = self._dazzle.screen(values, cycle.time)
            counts = self._counts(reply)
            self._latest = Readings.of(cycle.time, counts, cycle.pi_values | screened, self._sensors)
        else:
            self._latest = Readings.of(cycle.time, None, cycle.pi_values, self._sensors)
            self._miss(received)

    def _miss(self, received: str) -> None:
        """Count a cycle without a good reply, and raise a fault after too many in a row."""
        self._misses += 1
        self._resyncs_due = _RESYNCS
        if received:
            self._garbled = True
        if self._misses < (_MISSES_DRIVING if self._driving else _MISSES_IDLE):
            return
        if self._garbled:
            raise RobotFault(
                "The board's replies are garbled or late. Check the cable and its ground, keep it away "
                "from the motors, and check the computer's load.",
                causes=[causes.CABLE, causes.OVERRUN],
            )
        raise silent_board_fault()

    def _ask(self, request: str, answer: str) -> re.Match[str]:
        """Repeat a request until the pattern `answer` comes, through a reset and whatever that prints."""
        deadline = self._clock.now() + _BOOT_SECONDS
        heard = ""
        while self._clock.now() < deadline:
            self._port.write(request.encode())
            found = self._listen_for(answer)
            if self._received:
                heard = self._received
            self._received = ""
            if found:
                return found
        wiring = self._wiring
        instead = f"it sent {heard[:60]!r}" if heard else "nothing came"
        raise RobotFault(
            f"No {wiring.driver} firmware answers on {wiring.port} at {wiring.baud} baud; {instead}. "
            "Check the port, the board's power, its firmware, and that no login console uses the port."
        )

    def _listen_for(self, answer: str) -> re.Match[str] | None:
        """Receive until the pattern `answer` comes. Return None when it is time to ask again."""
        retry = self._clock.now() + _RETRY_SECONDS
        while self._clock.now() < retry:
            self._clock.sleep_until(self._clock.now() + _POLL_SECONDS)
            self._receive()
            if found := re.search(answer, self._received):
                return found
        return None

    def _receive(self) -> None:
        """Add what has arrived at the port to `_received`."""
        self._received = (self._received + self._port.read().decode("latin-1"))[-_LONGEST_REPLY:]
