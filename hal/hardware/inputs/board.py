"""An input on the microcontroller. The board's driver reads it."""

from dataclasses import dataclass

from hal.hardware.driver import InputWiring


@dataclass(frozen=True)
class Wiring(InputWiring):
    channel: str
