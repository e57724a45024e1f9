"""An analogue pin of a board with our firmware. Its raw value runs from 0 to just under 1024."""

from dataclasses import dataclass

from hal.config.schema import Pin
from hal.config.sensors import InputSection


@dataclass(frozen=True)
class Wiring(InputSection):
    """The keys of an `input` with `driver = "adc"`."""

    pin: Pin
    emitter: Pin | None = None
    """The pin that lights a reflective sensor's emitter while it is high. The value is lit minus dark."""

    def pins(self) -> tuple[int, ...]:
        return (self.pin,)

    def shared_pins(self) -> tuple[int, ...]:
        return () if self.emitter is None else (self.emitter,)
