"""The motors' supply: the battery's voltage, and the duty that gives a wanted voltage."""

import math
from collections import deque

from hal.config.sections import RobotConfig

# Of the nominal volts. A battery input that reads less is taken to be broken, and must not inflate the duty.
_LEAST_CREDIBLE = 0.6


class Supply:
    """Follows the battery's voltage. Without readings it is the file's nominal one."""

    def __init__(self, config: RobotConfig) -> None:
        self.steps = config.board.duty_steps()
        """The levels of duty between none and full."""
        self._battery = config.battery
        self._recent = deque([config.battery.volts] * 3, maxlen=3)

    @property
    def volts(self) -> float:
        """The median of the last three readings, so that a wild one changes nothing."""
        return sorted(self._recent)[1]

    def observe(self, raw: float | None) -> None:
        """Take a raw reading of the battery, or None if there is none."""
        if raw is not None:
            self._recent.append(raw * self._battery.scale)

    def levels(self, *volts: float) -> list[int]:
        """Turn volts into duties, from -`steps` to `steps`. Anything that is not a number gives 0."""
        steps = self.steps
        per_volt = steps / max(self.volts, _LEAST_CREDIBLE * self._battery.volts)
        return [min(max(round(v * per_volt), -steps), steps) if math.isfinite(v) else 0 for v in volts]
