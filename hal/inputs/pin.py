"""A digital input on one of the Pi's pins."""

from dataclasses import dataclass

from hal.config import InputWiring
from hal.schema import Pin


@dataclass(frozen=True)
class Wiring(InputWiring):
    pin: Pin
