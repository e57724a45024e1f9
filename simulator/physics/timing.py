"""The host's scheduler, which wakes a sleeper late."""

from simulator.conditions import Conditions
from simulator.physics.randomness import RandomStream

_INTERVAL_SPAN = 0.5, 1.5  # a judgement: the time between stalls, as multiples of its mean


class RecurringPause:
    """A hold-up of `seconds` that comes about `every` so many seconds."""

    def __init__(self, seconds: float, every: float, rng: RandomStream, first: float | None = None) -> None:
        self._seconds = seconds
        self._every = every
        self._rng = rng
        self._due = self._interval() if first is None else first

    def delay(self, moment: float) -> float:
        """Return the seconds that it adds to a wake-up at this moment, and if any, plan the next stall."""
        if moment < self._due:
            return 0.0
        self._due = moment + self._seconds + self._interval()
        return self._seconds

    def _interval(self) -> float:
        return self._every * self._rng.uniform(*_INTERVAL_SPAN)


class Scheduler:
    """The lateness of the host's wake-ups: jitter, and short and long stalls."""

    def __init__(self, conditions: Conditions, rng: RandomStream) -> None:
        self._jitter = conditions.jitter
        self._rng = rng
        self._stalls = [
            RecurringPause(conditions.stall_seconds, conditions.stall_every, rng),
            RecurringPause(conditions.long_stall_seconds, conditions.long_stall_every, rng),
        ]

    def add_pause(self, seconds: float, every: float, first: float) -> None:
        """Add a stall of `seconds` at the time `first`, and about `every` so many seconds after it."""
        self._stalls.append(RecurringPause(seconds, every, self._rng, first))

    def wake_up(self, moment: float) -> float:
        """Return when a sleeper that asked for `moment` really wakes."""
        stalled = sum([stall.delay(moment) for stall in self._stalls])
        return moment + stalled + self._jitter * self._rng.random()
