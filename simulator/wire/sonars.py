"""Virtual HC-SR04s which share the air."""

import math
from collections import deque
from functools import partial

from hal.drivers.sensors import hc_sr04
from simulator.physics.sensors import RangeSensor
from simulator.physics.sonar import Sonar
from simulator.physics.world import World
from simulator.wire.pins import BoardPins

_SOUND = 343_000.0  # mm/s
_NO_ECHO_SECONDS = {"38 ms": 0.038, "70 ms": 0.07, "latch": math.inf}

# Judgements, in seconds.
_BURST = 0.00045  # from the trigger's fall to the echo pin's rise, while it sends
_RINGING = 0.012  # for which a burst bounces about a maze, loud enough for another sonar to hear
_BOOT = 0.02  # from power to the first trigger that it heeds


class HcSr04:
    """An HC-SR04. The fall of its trigger starts a pulse on its echo pin, unless one is under way."""

    def __init__(
        self, sensor: RangeSensor, wiring: hc_sr04.Wiring, world: World, header: BoardPins, air: "Air"
    ) -> None:
        assert isinstance(sensor.optics, Sonar)
        self.plugged = True
        """A test sets this to False, to pull its cable."""
        self._sensor, self._optics = sensor, sensor.optics
        self._world, self._air = world, air
        self._trigger, self._echo = header.pin(wiring.trigger), header.pin(wiring.echo)
        self._trigger.listener = self._triggered
        self._is_high = False
        self._echo.source = lambda: self._is_high and self.plugged
        self._edges: deque[float] = deque()  # when the echo pin will change
        self._ready_at = 0.0 if wiring.power is None else math.inf
        header.watchers.append(self._send_edges)

    def switch(self, on: bool) -> None:
        """Give or cut its power. A cut ends any pulse."""
        now = self._world.time
        self._ready_at = now + _BOOT if on else math.inf
        self._edges = deque([now] if self._is_high else [])
        self._send_edges()

    def hear(self, moment: float) -> None:
        """End the pulse at this moment, if it is listening then: it cannot tell whose sound that is."""
        if self._edges:
            self._edges[-1] = min(self._edges[-1], moment)

    def _triggered(self) -> None:
        now = self._world.time
        if self._trigger.output or self._edges or not self.plugged or now < self._ready_at:
            return
        flight = 2 * self._sensor.ping(now) / _SOUND
        pulse = flight if flight < math.inf else _NO_ECHO_SECONDS[self._optics.habit]
        self._edges.extend((now + _BURST, now + _BURST + pulse))
        self._air.burst(self, now + _BURST)

    def _send_edges(self) -> None:
        while self._edges and self._edges[0] <= self._world.time:
            self._is_high = not self._is_high
            self._echo.edge(self._is_high, reported=self.plugged, time=self._edges.popleft())


class Air:
    """The robot's sonars, and the cross-talk between those that are fired too close together."""

    def __init__(self, world: World, header: BoardPins) -> None:
        self.sonars: dict[str, HcSr04] = {}
        self._rng = world.random
        self._bursts: dict[HcSr04, float] = {}  # when each last sent
        self._header = header
        self._switched: dict[int, list[HcSr04]] = {}  # the sonars on each power pin
        for name, spec in world.config.sensors.named().items():
            if isinstance(wiring := spec.input, hc_sr04.Wiring):
                self.sonars[name] = HcSr04(world.sensors[name], wiring, world, header, self)
                if wiring.power is not None:
                    self._switched.setdefault(wiring.power, []).append(self.sonars[name])
        for pin in self._switched:
            header.pin(pin).listener = partial(self._switch, pin)

    def burst(self, sender: HcSr04, moment: float) -> None:
        """Send a burst. While another's still rings, each of the two sonars hears the other."""
        for other, sent in self._bursts.items():
            ringing = sent + _RINGING - moment
            if other is not sender and ringing > 0:
                sender.hear(moment + self._rng.uniform(0, ringing))
                other.hear(moment + self._rng.uniform(0, _RINGING))
        self._bursts[sender] = moment

    def _switch(self, pin: int) -> None:
        for sonar in self._switched[pin]:
            sonar.switch(bool(self._header.pin(pin).output))
