"""Ending a run when the battery is low."""

from hal.config.sections import RobotConfig
from hal.drivers.board import Readings
from hal.drivers.supply import Supply
from hal.errors import RobotFault

_LOW_SECONDS = 0.4  # a shorter dip is the sag of a hard start, which lasts about two motor time constants


class BatteryWatch:
    """Raises a fault once the battery has stayed below the file's `low` for a moment."""

    def __init__(self, config: RobotConfig) -> None:
        self._supply, self._low = Supply(config), config.battery.low
        self._last_good: float | None = None

    def check(self, readings: Readings) -> None:
        """Take a step's readings, and raise the fault if it is due."""
        self._supply.observe(readings.battery)
        volts = self._supply.volts
        if self._last_good is None or volts >= self._low:
            self._last_good = readings.time
        elif readings.time - self._last_good > _LOW_SECONDS:
            raise RobotFault(
                f"The battery is low: {volts:.1f} V, and battery.low is {self._low:g} V. Charge "
                "it. If it is full, check its switch, its input and battery.scale.",
                causes=["battery"],
            )
