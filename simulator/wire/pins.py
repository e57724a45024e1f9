"""The Pi's header: gpiozero's mock pins, with lgpio's habits, wired to motors, encoders and inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gpiozero.pins.mock import MockFactory, MockPWMPin

from hal.hardware.boards import gpio
from hal.hardware.inputs import mcp3008, pin
from simulator.world import World

EDGE_RATE = 20_000
"""Edges a second, of both encoders together, beyond which the virtual Pi drops some."""
_QUEUE = 400  # edges that may wait to be handled
_PHASES = ((False, False), (True, False), (True, True), (False, True))


class VirtualPin(MockPWMPin):  # type: ignore[misc]
    source: Callable[[], float] | None = None
    """What drives it, as an input."""
    listener: Callable[[], None] | None = None

    def _get_state(self) -> float:
        return bool(self.source()) if self.source else float(self._state)

    def _set_state(self, value: float) -> None:
        super()._set_state(int(value * 100) / 100)

    def _change_state(self, value: float) -> bool:
        """Unlike the mock's own, this keeps no log and asks no clock."""
        if self._state == value:
            return False
        self._state: float = value
        if self.listener:
            self.listener()
        return True

    @property
    def output(self) -> float:
        """What the wire carries: a pull-down holds a released pin low."""
        return self._state if self._function == "output" else 0.0

    def edge(self, level: bool, reported: bool) -> None:
        self._state = level
        if reported and self._when_changed and (callback := self._when_changed()):
            callback(0.0, level)


class Header(MockFactory):  # type: ignore[misc]
    def __init__(self, world: World) -> None:
        super().__init__(pin_class=VirtualPin)
        self._channels: dict[int, Callable[[], float]] = {}
        for name, wiring in world.config.inputs().items():
            if isinstance(wiring, pin.Wiring):
                self.pin(wiring.pin).source = partial(world.level, name)
            elif isinstance(wiring, mcp3008.Wiring):
                self._channels[wiring.channel] = partial(world.level, name)
        if isinstance(world.config.board, gpio.Wiring):
            _MotorsAndEncoders(world, world.config.board, self)

    def spi(self, **_: Any) -> "_Converter":
        return _Converter(self._channels)


class _Converter:
    """An MCP3008. After a start bit come a mode bit, three of channel, two idle clocks and ten of result."""

    bits_per_word = 8

    def __init__(self, channels: dict[int, Callable[[], float]]) -> None:
        self._channels = channels

    def transfer(self, words: list[int]) -> bytes:
        request = int.from_bytes(bytes(words))
        length = request.bit_length()
        source = self._channels.get(request >> (length - 5) & 7)
        result = int(min(max(source(), 0), 1023)) if source else 0
        return (result << length >> 17).to_bytes(len(words))

    def close(self) -> None:
        """It holds nothing."""


class _MotorsAndEncoders:
    """An H-bridge and two quadrature encoders. Where a file says "reverse", the wires are crossed."""

    def __init__(self, world: World, wiring: gpio.Wiring, header: Header) -> None:
        self._world, self._phased, self._wheels = (
            world,
            wiring.bridge == "phase-enable",
            (wiring.left, wiring.right),
        )
        self._motors = [[header.pin(number) for number in wheel.motor] for wheel in self._wheels]
        self._encoders = [[header.pin(number) for number in wheel.encoder] for wheel in self._wheels]
        self._counts, self._time, self._backlog = [0, 0], world.time, 0.0
        for index, (wheel, pins) in enumerate(zip(self._wheels, self._encoders, strict=True)):
            if wheel.reverse_encoder:
                pins.reverse()
            for phase, each in enumerate(pins):
                each.source = partial(self._level, index, phase)
            for each in self._motors[index]:
                each.listener = self._drive
        world.watchers.append(self._turn_encoders)

    def _drive(self) -> None:
        duties: list[float | None] = []
        for wheel, (first, second) in zip(self._wheels, self._motors, strict=True):
            a, b, sign = first.output, second.output, -1 if wheel.reverse_motor else 1
            duties.append(sign * b * (1 - 2 * a) if self._phased else sign * (a - b) if a or b else None)
        self._world.drive(duties[0], duties[1], delay=self._world.config.driving.period)

    def _level(self, wheel: int, phase: int) -> bool:
        return _PHASES[self._counts[wheel] % 4][phase]

    def _turn_encoders(self) -> None:
        world = self._world
        backlog = max(self._backlog - EDGE_RATE * (world.time - self._time), -EDGE_RATE)
        for index, goal in enumerate(world.counts()):
            count, pins = self._counts[index], self._encoders[index]
            step = 1 if goal > count else -1
            while count != goal:
                phase = min(count, count + step) % 2
                count += step
                reported = backlog < _QUEUE or world.random.random() < 0.5
                backlog += reported
                pins[phase].edge(_PHASES[count % 4][phase], reported)
            self._counts[index] = count
        self._time, self._backlog = world.time, max(backlog, 0)
