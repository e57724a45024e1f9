"""Doing something once in each period, from a control step that is never quite on time."""

import math

JITTER = 0.004
"""The seconds by which a step may come early, measured from the one before it. A judgement."""


class Beat:
    """Allows one action a period on average. One may come `slack` early, and the next is then no earlier."""

    def __init__(self, period: float, slack: float = JITTER) -> None:
        self.due = -math.inf
        """When the next action should come."""
        self._period = period
        self._slack = slack

    def allows(self, now: float) -> bool:
        """Say whether the next action may come now."""
        return now >= self.due - self._slack

    def count(self, now: float) -> None:
        """Note an action. Those that were missed are not made up for."""
        self.due = max(self.due, now) + self._period
