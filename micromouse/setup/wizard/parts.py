"""What a builder says that a robot is made of. Sizes are in mm."""

from dataclasses import dataclass

from hal.config.sections import Wheels
from hal.model.body import MazeSection, Outline
from micromouse.setup.wizard.catalogue import GearMotor


@dataclass(frozen=True)
class Parts:
    """The answers of an interview. The names are keys of the catalogue's lists."""

    board: str
    port: str | None
    maze: MazeSection
    body: Outline
    wheels: Wheels
    motor: GearMotor
    bridge: str | None
    """None if it comes with the board."""
    encoders: str
    battery_volts: float
    battery_measured: bool
    sensors: list[tuple[str, float]]
    """Each one's kind, and its angle in degrees."""
    gyro: str
    target: bool
    button: bool
    led: bool
