"""The battery: how much duty a voltage takes, and when the run must end."""

import math
from collections import deque

from hal.config.sections import RobotConfig
from hal.errors import RobotFault

_LOW_SECONDS = 0.4  # a shorter dip is the sag of a hard start


class Supply:
    def __init__(self, config: RobotConfig) -> None:
        self._battery, self.steps = config.battery, config.board.duty_steps()
        self._recent = deque([config.battery.volts] * 3, maxlen=3)
        self._last_good: float | None = None

    @property
    def volts(self) -> float:
        """A median, so that one wild reading changes nothing."""
        return sorted(self._recent)[1]

    def observe(self, raw: float | None) -> None:
        if raw is not None:
            self._recent.append(raw * self._battery.scale)

    def levels(self, *volts: float) -> list[int]:
        """From -`steps` to `steps`. Anything that is not a number is 0."""
        steps = self.steps
        per_volt = steps / max(self.volts, 0.6 * self._battery.volts)
        return [min(max(round(v * per_volt), -steps), steps) if math.isfinite(v) else 0 for v in volts]

    def check(self, now: float) -> None:
        if self._last_good is None or self.volts >= self._battery.low:
            self._last_good = now
        elif now - self._last_good > _LOW_SECONDS:
            raise RobotFault(
                f"The battery is low: {self.volts:.1f} V, and battery.low is {self._battery.low:g} V. Charge "
                "it. If it is full, check its switch, its input and battery.scale.",
                causes=["battery"],
            )
