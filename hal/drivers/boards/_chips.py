"""What the pins of a microcontroller can do, by its datasheet."""

from collections.abc import Iterator
from typing import Literal

from hal.config.schema import Mistake
from hal.drivers.boards._bridge import BridgeWiring

ChipName = Literal["rp2040", "rp2350a", "rp2350b", "esp32"]
"""A Pico has the first, and a Pico 2 the second. The last stands for its whole family."""

HIGHEST_PINS: dict[ChipName, int] = {"rp2040": 29, "rp2350a": 29, "rp2350b": 47, "esp32": 48}


def shared_pwm_channels(wiring: BridgeWiring) -> Iterator[Mistake]:
    """Find the motor pins to which an RP2 cannot give different duties: two motors would follow one."""
    owners: dict[int, int] = {}
    for side, wheel in (("left", wiring.left), ("right", wiring.right)):
        for pin in wheel.motor if wiring.bridge == "two-input" else wheel.bridge_pins[-1:]:
            other = owners.setdefault(pin % 16 if pin < 32 else 16 + pin % 8, pin)
            if other != pin:
                key = "pwm" if pin == wheel.pwm else "motor"
                yield f"{side}.{key}", f"pins {other} and {pin} share one PWM channel: move one of them"


def is_rp2_uart(tx: int, rx: int) -> bool:
    """Tell whether one UART of every RP2 has these as its TX and its RX."""
    return (tx % 4, rx % 4) == (0, 1) and (tx + 4) // 8 % 2 == (rx + 4) // 8 % 2
