"""Noticing that the host holds up the control loop, and slowing down if it keeps doing so."""

import math
from collections import deque
from typing import NamedTuple

# The standard conditions have 3 ms of jitter, harmless stalls of 30 ms and harmful ones of 100 ms.
_STALL_SECONDS = 0.02  # by which a step must be late to count
LONG_SECONDS = 0.05  # from which a stall can explain a fault

# Tuned in simulation.
_HABIT_SECONDS = 10.0  # two stalls within this time are a habit, which is then expected for as long again
_RENEWING = 0.8  # of a habit's length; a shorter stall does not prolong it
_BLIND_MM = 16.0  # that a robot can drive unsteered, whatever it was doing, and still keep off the walls
_SLOWEST_PACE = 0.25


class Overrun(NamedTuple):
    """A step that came so many `seconds` late."""

    ended: float
    seconds: float


class OverrunWatch:
    """Remembers the recent stalls. Times are the host's, in seconds."""

    def __init__(self, period: float, scale: float = 1.0) -> None:
        """`scale` is the maze's."""
        self._period, self._blind_mm = period, scale * _BLIND_MM
        self._last_step = math.inf
        self._overruns: deque[Overrun] = deque(maxlen=20)
        self._habit = Overrun(-math.inf, 0.0)

    def observe(self, now: float) -> None:
        """Note that a step begins."""
        late = now - self._last_step - self._period
        self._last_step = now
        if late > _STALL_SECONDS:
            repeated = min(late, max(self._lengths(_HABIT_SECONDS), default=0))
            if repeated > _RENEWING * self._usual_seconds():
                self._habit = Overrun(now, repeated)
            self._overruns.append(Overrun(now, late))

    def pace(self, speed: float) -> float:
        """Find the share of this speed, in mm/s, at which the host's usual stall is safe."""
        unsteered_mm = speed * self._usual_seconds()
        return max(self._blind_mm / max(unsteered_mm, self._blind_mm), _SLOWEST_PACE)

    def longest(self, seconds: float) -> float:
        """Find the longest stall of the last so many seconds, or 0 if none could have done harm."""
        return max((length for length in self._lengths(seconds) if length > LONG_SECONDS), default=0.0)

    def any_within(self, seconds: float) -> bool:
        """Tell whether there has been a stall in the last so many seconds, however short."""
        return bool(self._lengths(seconds))

    def _lengths(self, seconds: float) -> list[float]:
        """List the lengths of the stalls in the last so many seconds."""
        return [stall.seconds for stall in self._overruns if self._last_step - stall.ended < seconds]

    def _usual_seconds(self) -> float:
        """Get the length of the stall that is a habit, or 0 if there is none."""
        return self._habit.seconds if self._last_step - self._habit.ended < _HABIT_SECONDS else 0.0
