"""Noticing a gyro that is silent, or that disagrees with the wheels."""

import math

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.estimation.odometry.dead_reckoning import Travel
from hal.safety.wheel_watch import WheelTrouble

_SILENCE_SECONDS = 0.3  # as for a wall sensor

# Tuned in simulation.
_MEMORY_SECONDS = 0.7
_WORST_DISAGREEMENT = math.radians(30)
_HIGH_STRAIN = 0.8


class GyroWatch:
    """Holds the gyro's turns against those of the wheels, or of the motors' model."""

    def __init__(self, config: RobotConfig) -> None:
        self._period = config.driving.period
        self._encoders = config.encoders
        self._silent = -_SILENCE_SECONDS  # seconds; the first reading may take longer
        self._by_gyro = self._by_wheels = 0.0  # radians, of late

    def trouble(self, raw: float | None, travel: Travel, strain: float) -> WheelTrouble | None:
        """Take a step's raw reading and its turns, and say what is wrong. Raises a silent gyro's fault.

        Without fine encoders the wheel loop goes by the gyro. So if its `strain` is high, less will do.
        """
        self._silent = self._silent + self._period if raw is None or not math.isfinite(raw) else 0.0
        if self._silent > _SILENCE_SECONDS:
            raise RobotFault("The gyro is silent. Check its cable and its power.", causes=["gyro"])
        if travel.by_gyro is None:
            return None
        kept = 1 - self._period / _MEMORY_SECONDS
        self._by_gyro = kept * self._by_gyro + travel.by_gyro
        self._by_wheels = kept * self._by_wheels + travel.by_wheels
        misled = strain > _HIGH_STRAIN and self._encoders != "quadrature"
        if abs(self._by_gyro - self._by_wheels) < _WORST_DISAGREEMENT / (3 if misled else 1):
            return None
        gyro, wheels = math.degrees(self._by_gyro), math.degrees(self._by_wheels)
        seen = (
            f"The gyro has turned {gyro:.0f}° to the left where the wheels should have turned {wheels:.0f}°."
        )
        return WheelTrouble(seen, self._suspects())

    def _suspects(self) -> tuple[str, ...]:
        """List the likely causes. Only quadrature encoders tell which way a wheel has really turned."""
        by_gyro, by_wheels = self._by_gyro, self._by_wheels
        if self._encoders != "none" and by_gyro * by_wheels > 0 and 1 / 3 < by_gyro / by_wheels < 3:
            return "wheel size", "gyro", "grip"
        if self._encoders == "quadrature":
            return "gyro", "grip", "obstacle"
        if abs(by_gyro) > 3 * abs(by_wheels):
            return "motors", "obstacle", "gyro"
        if abs(by_gyro) > abs(by_wheels) / 3 and by_gyro * by_wheels < 0:
            return "gyro", "motors"
        return ("gyro", "disc", "obstacle") if self._encoders == "slotted" else ("obstacle", "gyro", "motors")
