"""The Pi's header: gpiozero's mock pins, with lgpio's habits, wired to motors, encoders and inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gpiozero.pins.mock import MockFactory, MockPWMPin

from hal.hardware.boards import gpio
from hal.hardware.inputs import mcp3008, pin
from simulator.optics import FULL_SCALE
from simulator.world import Duty, World

EDGE_RATE = 20_000
"""Edges a second, of both encoders together, beyond which the virtual Pi drops some.

It and the next two are judgements: nothing was measured on a Pi.
"""
_QUEUE = 400  # edges that may wait to be handled
_KEPT_SHARE = 0.5  # of the edges that come while the queue is full
_PHASES = ((False, False), (True, False), (True, True), (False, True))  # A and B through a quadrature cycle


class VirtualPin(MockPWMPin):  # type: ignore[misc]
    """A mock pin that the world can drive as an input, or follow as an output."""

    source: Callable[[], float] | None = None
    """What drives it, as an input."""
    listener: Callable[[], None] | None = None
    """What is called when it changes, as an output."""

    def _get_state(self) -> float:
        return bool(self.source()) if self.source else float(self._state)

    def _set_state(self, value: float) -> None:
        """Set the duty, cut down to whole percent as lgpio does."""
        super()._set_state(int(value * 100) / 100)

    def _change_state(self, value: float) -> bool:
        """Take a new value, and say whether it differs. Unlike the mock, keep no log and ask no clock."""
        if self._state == value:
            return False
        self._state: float = value
        if self.listener:
            self.listener()
        return True

    @property
    def output(self) -> float:
        """The level or duty that the wire carries. A pull-down holds a released pin low."""
        return self._state if self._function == "output" else 0.0

    def edge(self, level: bool, reported: bool = True, time: float = 0.0) -> None:
        """Change an input's level at the world's `time`. Its callback hears of it only if `reported`."""
        self._state = level
        if reported and self._when_changed:
            callback = self._when_changed()  # gpiozero holds a weak reference
            if callback:
                callback(time, level)


class Header(MockFactory):  # type: ignore[misc]
    """A gpiozero pin factory whose pins are wired as the robot's file says."""

    def __init__(self, world: World) -> None:
        super().__init__(pin_class=VirtualPin)
        self._world = world
        self._channels: dict[int, Callable[[], float]] = {}
        for name, wiring in world.config.inputs().items():
            if isinstance(wiring, pin.Wiring):
                self.pin(wiring.pin).source = partial(world.level, name)
            elif isinstance(wiring, mcp3008.Wiring):
                self._channels[wiring.channel] = _analogue_source(world, name, wiring, self)
        if isinstance(world.config.board, gpio.Wiring):
            _MotorsAndEncoders(world, world.config.board, self)

    def ticks(self) -> float:
        """Return the time by the clock that stamps the edges: the world's."""
        return self._world.time

    def spi(self, **_: Any) -> "_Converter":
        """Open the SPI bus, which has an MCP3008 on it."""
        return _Converter(self._channels)


def _analogue_source(world: World, name: str, wiring: mcp3008.Wiring, header: Header) -> Callable[[], float]:
    """Make what drives a channel. A sensor with an emitter pin sees ambient light, and its own while lit."""
    if wiring.emitter is None:
        return partial(world.level, name)
    emitter = header.pin(wiring.emitter)
    ambient = round(FULL_SCALE * world.random.uniform(*world.conditions.ambient))
    return lambda: ambient + (world.level(name) if emitter.output else 0)


class _Converter:
    """An MCP3008. After a start bit come a mode bit, three of channel, two idle clocks and ten of result."""

    bits_per_word = 8
    # Counted from the start bit, in the order above.
    _BITS_TO_CHANNEL_END = 5
    _BITS_TO_RESULT_END = 17

    def __init__(self, channels: dict[int, Callable[[], float]]) -> None:
        self._channels = channels

    def transfer(self, words: list[int]) -> bytes:
        """Answer a request with the level of the channel that it names."""
        request = int.from_bytes(bytes(words))
        length = request.bit_length()  # from the start bit on
        channel = (request >> (length - self._BITS_TO_CHANNEL_END)) & 0b111
        source = self._channels.get(channel)
        result = int(min(max(source(), 0), FULL_SCALE)) if source else 0
        return ((result << length) >> self._BITS_TO_RESULT_END).to_bytes(len(words))

    def close(self) -> None:
        """Do nothing: it holds no resource."""


class _MotorsAndEncoders:
    """An H-bridge and two quadrature encoders. Where a file says "reverse", the wires are crossed."""

    def __init__(self, world: World, wiring: gpio.Wiring, header: Header) -> None:
        self._world = world
        self._phase_enable = wiring.bridge == "phase-enable"
        self._wheels = wiring.left, wiring.right
        self._motors = [[header.pin(number) for number in wheel.motor] for wheel in self._wheels]
        self._encoders = [[header.pin(number) for number in wheel.encoder] for wheel in self._wheels]
        self._counts = [0, 0]  # as far as the pins have shown them
        self._time = world.time
        self._backlog = 0.0  # edges that wait to be handled
        for index, (wheel, pins) in enumerate(zip(self._wheels, self._encoders, strict=True)):
            if wheel.reverse_encoder:
                pins.reverse()
            for phase, each in enumerate(pins):
                each.source = partial(self._level, index, phase)
            for each in self._motors[index]:
                each.listener = self._drive
        world.watchers.append(self._turn_encoders)

    def _drive(self) -> None:
        """Pass the motor pins' levels on to the motors, one control step late."""
        self._world.drive(self._duty(0), self._duty(1), delay=self._world.config.driving.period)

    def _duty(self, wheel: int) -> Duty:
        """Work out what the bridge makes of the two pins of the left (0) or right (1) motor."""
        first: float = self._motors[wheel][0].output
        second: float = self._motors[wheel][1].output
        sign = -1 if self._wheels[wheel].reverse_motor else 1
        if self._phase_enable:
            phase, enable = first, second
            return sign * enable * (1 - 2 * phase)  # a high phase is backwards
        forward, backward = first, second
        if not forward and not backward:
            return None
        return sign * (forward - backward)

    def _level(self, wheel: int, phase: int) -> bool:
        """Read phase A (0) or B (1) of a wheel's encoder."""
        return _PHASES[self._counts[wheel] % 4][phase]

    def _turn_encoders(self) -> None:
        """Send an edge for each count that the wheels have turned, and drop some if the Pi is behind."""
        world = self._world
        # Below zero, this is room for the edges that were handled as they came: a second's worth at most.
        backlog = max(self._backlog - EDGE_RATE * (world.time - self._time), -EDGE_RATE)
        for wheel, goal in enumerate(world.counts()):
            count = self._counts[wheel]
            pins = self._encoders[wheel]
            step = 1 if goal > count else -1
            while count != goal:
                phase = min(count, count + step) % 2  # the one that changes between these two counts
                count += step
                reported = backlog < _QUEUE or world.random.random() < _KEPT_SHARE
                if reported:
                    backlog += 1
                pins[phase].edge(_PHASES[count % 4][phase], reported)
            self._counts[wheel] = count
        self._time = world.time
        self._backlog = max(backlog, 0)
