"""The motors' supply: the battery's voltage, and the duty that gives a wanted voltage."""

import math
from collections import deque

from hal.config.sections import RobotConfig

# Of the nominal volts. A battery input that reads less is taken to be broken, and must not inflate the duty.
_LEAST_CREDIBLE = 0.6
_LEAST_VOLTS = 0.1  # that a bridge is taken to pass, whatever it loses


class Supply:
    """Follows the battery's voltage. Without readings it is the file's nominal one."""

    def __init__(self, config: RobotConfig) -> None:
        self.steps = config.board.duty_steps()
        """The levels of duty between none and full."""
        self._battery = config.battery
        self._curve = config.power_curve
        self._recent = deque([config.battery.volts] * 3, maxlen=3)

    @property
    def volts(self) -> float:
        """The median of the last three readings, so that a wild one changes nothing."""
        return sorted(self._recent)[1]

    @property
    def full_volts(self) -> float:
        """What a motor gets at full duty."""
        return max(max(self.volts, _LEAST_CREDIBLE * self._battery.volts) - self._curve.loss, _LEAST_VOLTS)

    def observe(self, raw: float | None) -> None:
        """Take a raw reading of the battery, or None if there is none."""
        if raw is not None:
            self._recent.append(raw * self._battery.scale)

    def levels(self, *volts: float) -> list[int]:
        """Turn volts into duties, from -`steps` to `steps`. Anything that is not a number gives 0."""
        full = self.full_volts
        return [round(self.steps * self.duty(each / full)) if math.isfinite(each) else 0 for each in volts]

    def duty(self, share: float) -> float:
        """Invert the power curve: find the duty that gives this share of the full volts, from -1 to 1."""
        duty, bend = min(abs(share), 1), self._curve.bend
        if bend:
            duty = -math.log1p(duty * math.expm1(-bend)) / bend
        return math.copysign(duty, share)
