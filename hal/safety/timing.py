"""Noticing that time goes wrong: the board's readings stop, or the host pauses the control loop."""

import math
from collections import deque
from typing import NamedTuple

from hal import causes
from hal.drivers.board import Readings
from hal.errors import RobotFault

_PATIENCE_SECONDS = 0.25  # with two steps of the slowest loop, 40 Hz, this is the 0.3 s that is promised
_LONG_PATIENCE_SECONDS = 2.0  # for a board that is safe meanwhile: TCP may need a second to mend a loss

# The standard conditions have 3 ms of jitter, harmless overruns of 30 ms and harmful ones of 100 ms.
_LATE_SECONDS = 0.02  # by which a step must be late to count as an overrun
HARMFUL_SECONDS = 0.05  # from which an overrun can explain a fault

# Tuned in simulation.
HABIT_SECONDS = 10.0  # two overruns within this time are a habit, which is then expected for as long again
_RENEWING = 0.8  # of a habit's length; a shorter overrun does not prolong it
_BLIND_MM = 16.0  # that a robot can drive unsteered, whatever it was doing, and still keep off the walls
_SLOWEST_PACE = 0.25


class SilenceWatch:
    """Tells new readings from old ones."""

    def __init__(self, time: float, stops_by_itself: bool = False) -> None:
        """`time` is that of the first readings."""
        self._patience = _LONG_PATIENCE_SECONDS if stops_by_itself else _PATIENCE_SECONDS
        self._latest = time
        self._silent_since = math.inf  # the host's time of the first step in a row with nothing new

    def is_new(self, readings: Readings, now: float) -> bool:
        """Tell whether the board's time has advanced. Raises a fault if it has not for too long."""
        if self._latest < readings.time < math.inf:  # a time that is no number is no news either
            self._latest, self._silent_since = readings.time, math.inf
            return True
        self._silent_since = min(self._silent_since, now)
        if now - self._silent_since > self._patience:
            raise RobotFault(
                "The board's readings have stopped: their time stands still. Check its cable and its driver.",
                causes=[causes.CABLE],
            )
        return False


class Overrun(NamedTuple):
    """A step that came so many `seconds` late."""

    ended: float
    seconds: float


class OverrunWatch:
    """Remembers the recent overruns. Times are the host's, in seconds."""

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
        if late > _LATE_SECONDS:
            repeated = min(late, max(self._lengths(HABIT_SECONDS), default=0))
            if repeated > _RENEWING * self._usual_seconds():
                self._habit = Overrun(now, repeated)
            self._overruns.append(Overrun(now, late))

    def pace(self, speed: float) -> float:
        """Find the share of this speed, in mm/s, at which the host's usual overrun is safe."""
        unsteered_mm = speed * self._usual_seconds()
        return max(self._blind_mm / max(unsteered_mm, self._blind_mm), _SLOWEST_PACE)

    def longest(self, seconds: float) -> float:
        """Find the longest overrun of the last so many seconds, or 0 if none could have done harm."""
        return max((length for length in self._lengths(seconds) if length > HARMFUL_SECONDS), default=0.0)

    def any_within(self, seconds: float) -> bool:
        """Tell whether there has been an overrun in the last so many seconds, however short."""
        return bool(self._lengths(seconds))

    def _lengths(self, seconds: float) -> list[float]:
        """List the lengths of the overruns in the last so many seconds."""
        return [overrun.seconds for overrun in self._overruns if self._last_step - overrun.ended < seconds]

    def _usual_seconds(self) -> float:
        """Get the length of the overrun that is a habit, or 0 if there is none."""
        return self._habit.seconds if self._last_step - self._habit.ended < HABIT_SECONDS else 0.0
