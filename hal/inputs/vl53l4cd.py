"""ST's VL53L4CD time-of-flight sensor."""

from dataclasses import dataclass

from hal.config import InputWiring
from hal.schema import Pin


@dataclass(frozen=True)
class Wiring(InputWiring):
    xshut: Pin
