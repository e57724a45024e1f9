"""The Pi's header: gpiozero's mock pins, with lgpio's habits, wired to motors, encoders and inputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gpiozero.pins.mock import MockFactory, MockPWMPin

from hal.drivers.boards import gpio
from hal.drivers.sensors import mcp3008, pin
from simulator.physics.optics import FULL_SCALE
from simulator.physics.world import World
from simulator.wire.wheels import connect_wheels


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
        self.watchers = world.watchers
        self._channels: dict[int, Callable[[], float]] = {}
        for name, wiring in world.config.inputs().items():
            if isinstance(wiring, pin.Wiring):
                self.pin(wiring.pin).source = partial(world.level, name)
            elif isinstance(wiring, mcp3008.Wiring):
                self._channels[wiring.channel] = _analogue_source(world, name, wiring, self)
        if isinstance(world.config.board, gpio.Wiring):
            connect_wheels(world, world.config.board, self, delay=world.config.driving.period)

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
    return lambda: ambient + (world.level(name) if emitter.output or world.is_sunlit(name) else 0)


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
