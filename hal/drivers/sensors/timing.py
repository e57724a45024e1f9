"""Timing for input drivers, which are called from a control step that is never quite on time."""

import math

from hal.drivers.clock import Clock


class RateLimiter:
    """Allows one action a period on average. One may come early, and the next is then no earlier."""

    def __init__(self, period: float, slack: float | None = None) -> None:
        """`slack` is the seconds by which an action may come early: by default, half a period."""
        self.due = -math.inf
        """When the next action should come."""
        self._period = period
        self._slack = period / 2 if slack is None else slack

    def allows(self, now: float) -> bool:
        """Say whether the next action may come now."""
        return now >= self.due - self._slack

    def count(self, now: float) -> None:
        """Note an action. Those that were missed are not made up for."""
        self.due = max(self.due, now) + self._period

    def take(self, now: float) -> bool:
        """Say whether the next action may come now and, if so, count it."""
        if allowed := self.allows(now):
            self.count(now)
        return allowed


def spin(clock: Clock, seconds: float) -> None:
    """Wait for some microseconds, which a sleep would far overshoot. Simulated time takes no note of them."""
    if clock.runs_by_itself:
        end = clock.now() + seconds
        while clock.now() < end:
            pass
