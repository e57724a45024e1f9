"""An Arduino on a serial line: line speed, buffers that overflow, a deaf bootloader and noise."""

from abc import abstractmethod
from collections import deque

from hal.config.sensors import BoardChannel
from simulator.physics.optics import FULL_SCALE
from simulator.physics.world import World
from simulator.wire.cable import BITS_PER_BYTE, LATENCY, SerialDevice, extra_delay, noisy

TICK = 0.002
"""The seconds from one tick of a board to the next: the period of ukmarsey's control loop."""
MAX_PWM = 255
"""Full duty, in an Arduino's 8-bit PWM."""

_BUFFER = 63  # bytes, each way: what the Arduino core's ring buffers of 64 hold
# Judgements, not measurements.
_BOOTLOADER_SECONDS = 1.4
_POWER_UP_SECONDS = 0.07
_BOOT_JUNK = 6  # bytes of noise on the line at a reset


class Arduino(SerialDevice):
    """A serial line, as the host's `Port`, and the board at its far end, as the world's `Electronics`.

    A subclass supplies the sketch: `_boot`, `_receive` and `_run`.
    """

    BAUD: int

    def __init__(self, world: World) -> None:
        self.due = world.time + TICK
        self._world = world
        self._byte_time = BITS_PER_BYTE / self.BAUD
        self._inputs = {
            wiring.channel: name
            for name, wiring in world.config.inputs().items()
            if isinstance(wiring, BoardChannel)
        }
        self._arriving: deque[tuple[float, int]] = deque()  # bytes on the line, each with when it arrives
        self._buffer: deque[int] = deque()  # bytes that have arrived, and wait for the main loop
        self._leaving: deque[tuple[float, bytes]] = deque()  # replies, each with when it begins to leave
        self._arrived_by = self._sent_by = 0.0  # when the line will be free, in each direction
        world.device = self
        self.reset(_POWER_UP_SECONDS)

    # The host's end

    def open(self, baud: int, dtr: bool = True) -> "Arduino":
        """Open the port. On USB (`dtr`) that resets the board; at the wrong baud nothing gets through."""
        self._leaving.clear()
        if baud != self.BAUD:
            self.connected = False
        if dtr:
            self.reset(_BOOTLOADER_SECONDS)
            self._print(self._world.random.randbytes(_BOOT_JUNK).decode("latin-1"))
        return self

    def write(self, data: bytes) -> int:
        self._check_cable()
        moment = max(self._arrived_by, self._world.time + LATENCY + extra_delay(self._world))
        if self.connected:
            for byte in noisy(data, self._world.conditions.command_errors, self._world):
                moment += self._byte_time
                self._arriving.append((moment, byte))
        self._arrived_by = moment
        return len(data)

    def read(self, size: int) -> bytes:
        self._check_cable()
        data = b""
        now = self._world.time - LATENCY
        while self._leaving and self._leaving[0][0] < now and len(data) < size:
            began, text = self._leaving.popleft()
            done = min(int((now - began) / self._byte_time), size - len(data))
            data += text[:done]
            if text[done:]:
                self._leaving.appendleft((began + done * self._byte_time, text[done:]))
                break
        return noisy(data, self._world.conditions.reply_errors, self._world) if self.connected else b""

    # The board's end

    def reset(self, seconds: float = _POWER_UP_SECONDS) -> None:
        """Restart the board. Its motors stop, and it is deaf for `seconds`."""
        self._now = self._world.time  # how far the main loop has got
        self._boots_at: float | None = self._now + seconds
        self._drive(0, 0)

    def tick(self) -> None:
        """Run the board up to the time that is due: its main loop, then its timed work."""
        now = self.due
        self.due += TICK
        if self._boots_at is not None:
            self._run_bootloader(now, self._boots_at)
            return
        while self._now <= now and (self._buffer or self._has_arrived(now)):
            self._take_byte()
            if self._boots_at is not None:  # that byte ended a command to reset
                return
        self._run(idle=self._now <= now)

    def _run_bootloader(self, now: float, boots_at: float) -> None:
        """Throw away what arrives, and start the sketch when its time has come."""
        self._now = now
        while self._has_arrived(now):
            self._arriving.popleft()
        if now >= boots_at:
            self._boots_at = None
            self._zero = self._world.counts()
            self._buffer.clear()
            self._boot()

    def _has_arrived(self, moment: float) -> bool:
        """Say whether the next byte on the line has reached the board by this moment."""
        return bool(self._arriving) and self._arriving[0][0] <= moment

    def _take_byte(self) -> None:
        """Give the sketch its next byte. Bytes that came while the buffer was full are lost."""
        arriving, buffer = self._arriving, self._buffer
        if not buffer:
            self._now = max(self._now, arriving[0][0])
        while arriving and arriving[0][0] <= self._now:
            _, byte = arriving.popleft()
            if len(buffer) < _BUFFER:
                buffer.append(byte)
        self._receive(chr(buffer.popleft()))

    def _print(self, text: str) -> None:
        """Send text to the host. This holds up the main loop while the outgoing buffer is full."""
        began = max(self._sent_by, self._now)
        self._sent_by = began + len(text) * self._byte_time
        self._leaving.append((began + extra_delay(self._world), text.encode("latin-1")))
        self._now = max(self._now, self._sent_by - _BUFFER * self._byte_time)

    def _counts(self) -> tuple[int, int]:
        """Read the left and right encoder totals since they were last zeroed."""
        left, right = self._world.counts()
        return left - self._zero[0], right - self._zero[1]

    def _level(self, channel: str) -> int:
        """Read the input on a channel such as "A0"; 0 if nothing is wired to it."""
        if channel not in self._inputs:
            return 0
        return round(min(self._world.level(self._inputs[channel]), FULL_SCALE))

    def _drive(self, left: int, right: int) -> None:
        """Set each motor's signed PWM at once."""
        left, right = clamp_pwm(left), clamp_pwm(right)
        self._pwm = left, right
        self._world.drive(left / MAX_PWM, right / MAX_PWM)

    @abstractmethod
    def _boot(self) -> None:
        """Start the sketch, as its `setup()` does."""

    @abstractmethod
    def _receive(self, character: str) -> None:
        """Handle one character from the host."""

    @abstractmethod
    def _run(self, idle: bool) -> None:
        """Do the timed work of one tick. `idle` is whether the main loop has caught up with its input."""


def clamp_pwm(value: int) -> int:
    """Limit a signed PWM value to full duty either way."""
    return min(max(value, -MAX_PWM), MAX_PWM)
