"""Noticing that the host holds up the control loop, and slowing down if it keeps doing so."""

import math
from collections import deque
from typing import NamedTuple

_STALL_SECONDS = 0.02  # by which a step must be late to count
LONG_SECONDS = 0.05  # from which a stall can explain a fault
_HABIT_SECONDS = 10.0  # two stalls within this time are a habit, which is then expected for as long again
_BLIND_MM = 16.0  # that a robot can drive unsteered, whatever it was doing, and still keep off the walls
_SLOWEST_PACE = 0.25


class Stall(NamedTuple):
    ended: float
    seconds: float


class StallWatch:
    """Times are the host's."""

    def __init__(self, period: float) -> None:
        self._period, self._last_step = period, math.inf
        self._stalls: deque[Stall] = deque(maxlen=20)
        self._habit = Stall(-math.inf, 0.0)

    def observe(self, now: float) -> None:
        """Call this in each step."""
        late, self._last_step = now - self._last_step - self._period, now
        if late > _STALL_SECONDS:
            earlier = [stall.seconds for stall in self._stalls if now - stall.ended < _HABIT_SECONDS]
            repeated = min(late, max(earlier, default=0))
            if repeated > 0.8 * self._usual_seconds():
                self._habit = Stall(now, repeated)
            self._stalls.append(Stall(now, late))

    def pace(self, speed: float) -> float:
        """The share of this speed, in mm/s, at which the host's usual stall is safe."""
        return max(_BLIND_MM / max(speed * self._usual_seconds(), _BLIND_MM), _SLOWEST_PACE)

    def longest(self, seconds: float) -> float:
        """The longest stall of the last so many seconds, or 0 if none could have done harm."""
        recent = (s.seconds for s in self._stalls if self._last_step - s.ended < seconds)
        return max((length for length in recent if length > LONG_SECONDS), default=0.0)

    def _usual_seconds(self) -> float:
        return self._habit.seconds if self._last_step - self._habit.ended < _HABIT_SECONDS else 0.0
