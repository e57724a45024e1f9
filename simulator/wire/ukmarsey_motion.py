"""ukmarsey's motion control: a speed profile and a position loop for each of its two axes."""

import math

from simulator.wire.firmware import TICK

_CREEP = 5.0  # the speed at which a profile that has braked covers what is left


class Axis:
    """Forward in mm, or rotation in degrees."""

    def __init__(self) -> None:
        self.speed = self._target = self._final = self._rate = self._gone = self._length = 0.0
        self._sign, self._phase = 1.0, "idle"
        self.clear_error()

    def clear_error(self) -> None:
        self._error = 0.0

    def start(self, distance: float, top: float, final: float, rate: float) -> None:
        self._sign = -1.0 if distance < 0 else 1.0
        if abs(distance) < 1:
            self._phase = "done"  # and whatever speed it had, it keeps
            return
        self._phase, self._gone, self._length, self._rate = "going", 0.0, abs(distance), abs(rate)
        self._target, self._final = self._sign * abs(top), self._sign * abs(min(final, top))

    def volts(self, moved: float, trim: float, proportional: float, derivative: float) -> float:
        """One tick, in which the axis has really `moved`."""
        if self._phase != "idle":
            self._advance()
        change = self.speed * TICK - moved + trim
        self._error += change
        return proportional * self._error + derivative * change

    def _advance(self) -> None:
        left = self._length - abs(self._gone)
        if self._phase == "going" and left < abs(self.speed**2 - self._final**2) / (2 * max(self._rate, 1)):
            self._phase, self._target = "braking", self._final or self._sign * _CREEP
        gap, step = self._target - self.speed, self._rate * TICK
        self.speed = self._target if abs(gap) <= step else self.speed + math.copysign(step, gap)
        self._gone += self.speed * TICK
        if self._phase != "done" and left < 0.125:
            self._phase, self._target = "done", self._final
