"""An Arduino on a serial line: line speed, buffers that overflow, a deaf bootloader and noise."""

import errno
from collections import deque

from hal.config.sections import BoardChannel
from simulator.world import World

TICK = 0.002
_BUFFER = 63  # bytes, each way
_LATENCY = 0.001  # of the host's adapter, each way
_BOOTLOADER_SECONDS, _POWER_UP_SECONDS = 1.4, 0.07


class Firmware:
    """The line, as the host's `Port`, and the board at its far end as the world's `Electronics`."""

    BAUD: int

    def __init__(self, world: World) -> None:
        self.plugged = True
        """False leaves the host with a dead port, as a pulled USB cable does."""
        self.connected = True
        """False leaves it with a silent one, as a pulled UART cable does."""
        self.due = world.time + TICK
        self._world, self._byte_time = world, 10 / self.BAUD
        self._inputs = {
            w.channel: name for name, w in world.config.inputs().items() if isinstance(w, BoardChannel)
        }
        self._arriving: deque[tuple[float, int]] = deque()
        self._buffer: deque[int] = deque()
        self._leaving: deque[tuple[float, bytes]] = deque()
        self._arrived_by = self._sent_by = 0.0
        world.device = self
        self.reset(_POWER_UP_SECONDS)

    # The host's end

    def open(self, baud: int, dtr: bool = True) -> "Firmware":
        """On USB, opening the port resets the board. At the wrong speed neither end makes sense."""
        self._leaving.clear()
        self.connected = self.connected and baud == self.BAUD
        if dtr:
            self.reset(_BOOTLOADER_SECONDS)
            self._print(self._world.random.randbytes(6).decode("latin-1"))
        return self

    def write(self, data: bytes) -> int:
        self._check_cable()
        moment = max(self._arrived_by, self._world.time + _LATENCY)
        for byte in self._noisy(data, self._world.conditions.command_errors) if self.connected else b"":
            moment += self._byte_time
            self._arriving.append((moment, byte))
        self._arrived_by = moment
        return len(data)

    def read(self, size: int) -> bytes:
        self._check_cable()
        data, now = b"", self._world.time - _LATENCY
        while self._leaving and self._leaving[0][0] < now and len(data) < size:
            began, text = self._leaving.popleft()
            done = min(int((now - began) / self._byte_time), size - len(data))
            data += text[:done]
            if text[done:]:
                self._leaving.appendleft((began + done * self._byte_time, text[done:]))
                break
        return self._noisy(data, self._world.conditions.reply_errors) if self.connected else b""

    def close(self) -> None:
        """The board runs on."""

    def _check_cable(self) -> None:
        if not self.plugged:
            raise OSError(errno.EIO, "Input/output error")

    def _noisy(self, data: bytes, share: float) -> bytes:
        if not share:
            return data
        random, result = self._world.random, bytearray()
        for byte in data:
            if random.random() >= share:
                result.append(byte)
            elif random.random() < 0.5:
                result.append(byte ^ 1 << random.randrange(8))
        return bytes(result)

    # The board's end

    def reset(self, seconds: float = _POWER_UP_SECONDS) -> None:
        self._now = self._world.time  # how far the main loop has got
        self._boots_at: float | None = self._now + seconds
        self._drive(0, 0)

    def tick(self) -> None:
        now, arriving, buffer = self.due, self._arriving, self._buffer
        self.due += TICK
        if self._boots_at is not None:
            self._now = now
            while arriving and arriving[0][0] <= now:
                arriving.popleft()
            if now >= self._boots_at:
                self._boots_at, self._zero = None, self._world.counts()
                buffer.clear()
                self._boot()
            return
        while (
            self._boots_at is None and self._now <= now and (buffer or (arriving and arriving[0][0] <= now))
        ):
            if not buffer:
                self._now = max(self._now, arriving[0][0])
            while arriving and arriving[0][0] <= self._now:
                byte = arriving.popleft()[1]
                if len(buffer) < _BUFFER:
                    buffer.append(byte)
            self._receive(chr(buffer.popleft()))
        if self._boots_at is None:
            self._run(idle=self._now <= now)

    def _print(self, text: str) -> None:
        """This holds up the main loop while the outgoing buffer is full."""
        began = max(self._sent_by, self._now)
        self._sent_by = began + len(text) * self._byte_time
        self._leaving.append((began, text.encode("latin-1")))
        self._now = max(self._now, self._sent_by - _BUFFER * self._byte_time)

    def _counts(self) -> tuple[int, int]:
        left, right = self._world.counts()
        return left - self._zero[0], right - self._zero[1]

    def _level(self, channel: str) -> int:
        return round(min(self._world.level(self._inputs[channel]), 1023)) if channel in self._inputs else 0

    def _drive(self, left: int, right: int) -> None:
        self._pwm = min(max(left, -255), 255), min(max(right, -255), 255)
        self._world.drive(self._pwm[0] / 255, self._pwm[1] / 255)

    def _boot(self) -> None:
        raise NotImplementedError

    def _receive(self, character: str) -> None:
        raise NotImplementedError

    def _run(self, idle: bool) -> None:
        """Timed work, once a tick. `idle` is whether the main loop has caught up with its input."""
        raise NotImplementedError
