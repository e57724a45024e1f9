"""Motors and encoders on the Pi's own pins."""

from dataclasses import dataclass
from typing import Annotated, Literal

from hal.config import BoardWiring
from hal.schema import Pin, Range


@dataclass(frozen=True)
class WheelWiring:
    motor: tuple[Pin, Pin]
    encoder: tuple[Pin, Pin]
    reverse_motor: bool = False
    reverse_encoder: bool = False


@dataclass(frozen=True)
class Wiring(BoardWiring):
    bridge: Literal["two-input", "phase-enable"]
    pwm_frequency: Annotated[float, Range(100, 10_000)]
    left: WheelWiring
    right: WheelWiring

    def duty_steps(self) -> int:
        return 100  # lgpio takes whole percent
