"""How far the simulated world strays from a robot's file."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Conditions:
    """The defaults are the standard conditions. A `spread` is drawn once a run, evenly within ± its value."""

    wheel_spread: float = 0.005
    track_spread: float = 0.02
    slip: float = 0.02
    """Standard deviation of each wheel's travel, drawn anew for each control step."""
    motor_spread: float = 0.10
    battery: tuple[float, float] = (7.4 / 8, 8.4 / 8)
    """The charge at the start, as a share of the nominal voltage."""
    sag: float = 0.08
    """Volts lost at the battery for each volt that drives current through a motor."""
    grip: float = 6000.0
    sensor_noise: float = 2.0
    sensor_offset_spread: float = 2.0
    sensor_gain_spread: float = 0.03
    wild_readings: float = 0.005
    wrong_targets: float = 0.005
    stall_seconds: float = 0.03
    stall_every: float = 10.0
    placement_spread: float = 5.0
    heading_spread: float = math.radians(3)
    reply_errors: float = 0.0
    """The share of bytes from a serial board that are lost or changed."""
    command_errors: float = 0.0
    """The same for bytes to it."""


STANDARD = Conditions()
