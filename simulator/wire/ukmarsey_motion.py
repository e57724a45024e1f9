"""ukmarsey's motion control: a speed profile and a position loop for each of its two axes."""

import math
from typing import Literal

from simulator.wire.firmware import TICK

# From ukmarsey's profile.h, in each axis's own unit.
_CREEP = 5.0  # the speed at which a profile that has braked covers what is left
_SHORTEST = 1  # a shorter profile is done at once
_ARRIVED = 0.125  # a profile is done with less than this to go


class Axis:
    """A trapezoidal speed profile and the PD loop that follows it: forward in mm, or rotation in degrees."""

    def __init__(self) -> None:
        self.speed = 0.0
        """The speed that the profile now asks for."""
        self._phase: Literal["idle", "going", "braking", "done"] = "idle"
        self._target_speed = 0.0
        self._final_speed = 0.0
        self._acceleration = 0.0
        self._length = 0.0
        self._sign = 1.0
        self._gone = 0.0
        self._error = 0.0

    def clear_error(self) -> None:
        """Forget how far the axis is behind its profile."""
        self._error = 0.0

    def start(self, distance: float, top_speed: float, final_speed: float, acceleration: float) -> None:
        """Begin a profile from the present speed. The sign of `distance` sets the direction."""
        self._sign = -1.0 if distance < 0 else 1.0
        if abs(distance) < _SHORTEST:
            self._phase = "done"  # and whatever speed it had, it keeps
            return
        self._phase = "going"
        self._gone = 0.0
        self._length = abs(distance)
        self._acceleration = abs(acceleration)
        self._target_speed = self._sign * abs(top_speed)
        self._final_speed = self._sign * abs(min(final_speed, top_speed))

    def volts(self, moved: float, proportional: float, derivative: float, trim: float = 0) -> float:
        """Run one tick, in which the axis has really `moved`, and return the loop's output in volts.

        `trim` is added to the error at each tick.
        """
        if self._phase != "idle":
            self._advance()
        change = self.speed * TICK - moved + trim
        self._error += change
        return proportional * self._error + derivative * change

    def _advance(self) -> None:
        """Move the profile on by one tick."""
        remaining = self._length - abs(self._gone)
        if self._phase == "going" and remaining < self._braking_distance():
            self._phase = "braking"
            self._target_speed = self._final_speed if self._final_speed else self._sign * _CREEP
        gap = self._target_speed - self.speed
        step = self._acceleration * TICK
        self.speed = self._target_speed if abs(gap) <= step else self.speed + math.copysign(step, gap)
        self._gone += self.speed * TICK
        if self._phase != "done" and remaining < _ARRIVED:
            self._phase = "done"
            self._target_speed = self._final_speed

    def _braking_distance(self) -> float:
        return abs(self.speed**2 - self._final_speed**2) / (2 * max(self._acceleration, 1))
