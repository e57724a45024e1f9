"""Time, which is passed in so that a simulation never sleeps."""

import time
from typing import Protocol


class Clock(Protocol):
    """A source of time, real or simulated."""

    @property
    def runs_by_itself(self) -> bool:
        """Whether time passes unasked, as real time does. Simulated time passes only in `sleep_until`."""

    def now(self) -> float:
        """Return the time in seconds, from any origin. It never goes back."""

    def sleep_until(self, moment: float) -> None:
        """Wait until `now` has reached `moment`. Return at once if that is past."""


class RealClock:
    """The `Clock` of a real robot: the computer's monotonic time."""

    runs_by_itself = True

    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, moment: float) -> None:
        time.sleep(max(moment - time.monotonic(), 0))
