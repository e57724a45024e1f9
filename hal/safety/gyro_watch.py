"""Noticing a gyro that is silent, or that disagrees with the wheels."""

import math

from hal.errors import RobotFault

_SILENCE_SECONDS = 0.3  # as for a wall sensor

# Tuned in simulation.
_MEMORY_SECONDS = 0.7
_WORST_DISAGREEMENT = math.radians(30)


class GyroWatch:
    """Holds the gyro's turns against those of the wheels, or of the motors' model."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._silent = -_SILENCE_SECONDS  # seconds; the first reading may take longer
        self._by_gyro = self._by_wheels = 0.0  # radians, of late

    @property
    def disagreement(self) -> str | None:
        """What is amiss, if they have lately told of quite different turns."""
        if abs(self._by_gyro - self._by_wheels) < _WORST_DISAGREEMENT:
            return None
        gyro, wheels = math.degrees(self._by_gyro), math.degrees(self._by_wheels)
        return (
            f"The gyro has turned {gyro:.0f}° to the left where the wheels should have turned {wheels:.0f}°."
        )

    @property
    def contradicts(self) -> bool:
        """Whether the gyro has turned the other way, rather than too little."""
        return self._by_gyro * self._by_wheels < -(self._by_wheels**2) / 3

    def hear(self, raw: float | None) -> None:
        """Take a step's raw reading. Raises the fault of a gyro that has fallen silent."""
        self._silent = self._silent + self._period if raw is None or not math.isfinite(raw) else 0.0
        if self._silent > _SILENCE_SECONDS:
            raise RobotFault("The gyro is silent. Check its cable and its power.", causes=["gyro"])

    def compare(self, by_gyro: float, by_wheels: float) -> None:
        """Take a step's radians."""
        kept = 1 - self._period / _MEMORY_SECONDS
        self._by_gyro = kept * self._by_gyro + by_gyro
        self._by_wheels = kept * self._by_wheels + by_wheels
