"""HC-SR04 sonars, fired in turn."""

from dataclasses import dataclass

from hal.config.schema import Pin
from hal.config.sensors import Signal
from hal.hardware.driver import Input, InputWiring
from hal.hardware.host import Host

_SHORTEST_CYCLE = 0.05  # seconds, from the datasheet
_SHORTEST_TURN = 0.02  # seconds from one sonar's ping to the next one's: sound goes 3.4 m and back in it


@dataclass(frozen=True)
class Wiring(InputWiring):
    """The keys of an `input` with `driver = "hc-sr04"`."""

    trigger: Pin
    echo: Pin

    @property
    def signal(self) -> Signal:
        return "sonar"

    def open(self, host: Host, period: float) -> Input:
        raise NotImplementedError

    def pins(self) -> tuple[int, ...]:
        return self.trigger, self.echo

    def shortest_period(self, alike: int) -> float:
        return max(_SHORTEST_CYCLE, alike * _SHORTEST_TURN)
