"""Noticing a gyro that is silent, or that disagrees with the wheels."""

import math

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.estimation.dead_reckoning import Travel
from hal.safety.wheel_watch import WheelTrouble

_SILENCE_SECONDS = 0.3  # as for a wall sensor

# Tuned in simulation.
_MEMORY_SECONDS = 0.7
_WORST_DISAGREEMENT = math.radians(30)


class GyroWatch:
    """Holds the gyro's turns against those of the wheels, or of the motors' model."""

    def __init__(self, config: RobotConfig) -> None:
        self._period = config.driving.period
        self._wheels_tell = config.encoders == "quadrature"  # which way each has really turned
        self._silent = -_SILENCE_SECONDS  # seconds; the first reading may take longer
        self._by_gyro = self._by_wheels = 0.0  # radians, of late

    def trouble(self, raw: float | None, travel: Travel) -> WheelTrouble | None:
        """Take a step's raw reading and its turns, and say what is wrong. Raises a silent gyro's fault."""
        self._silent = self._silent + self._period if raw is None or not math.isfinite(raw) else 0.0
        if self._silent > _SILENCE_SECONDS:
            raise RobotFault("The gyro is silent. Check its cable and its power.", causes=["gyro"])
        if travel.by_gyro is None:
            return None
        kept = 1 - self._period / _MEMORY_SECONDS
        self._by_gyro = kept * self._by_gyro + travel.by_gyro
        self._by_wheels = kept * self._by_wheels + travel.by_wheels
        if abs(self._by_gyro - self._by_wheels) < _WORST_DISAGREEMENT:
            return None
        gyro, wheels = math.degrees(self._by_gyro), math.degrees(self._by_wheels)
        seen = (
            f"The gyro has turned {gyro:.0f}° to the left where the wheels should have turned {wheels:.0f}°."
        )
        return WheelTrouble(seen, self._suspects())

    def _suspects(self) -> tuple[str, ...]:
        if self._wheels_tell:
            return "gyro", "grip", "obstacle"
        if self._by_gyro * self._by_wheels < -(self._by_wheels**2) / 3:  # it has turned the other way
            return "gyro", "miswired", "obstacle"
        return "obstacle", "miswired", "gyro"
