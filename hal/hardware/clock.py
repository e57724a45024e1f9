"""Time, which is passed in so that a simulation never sleeps."""

import time
from typing import Protocol


class Clock(Protocol):
    @property
    def runs_by_itself(self) -> bool:
        """True of real time. Simulated time passes only in `sleep_until`."""

    def now(self) -> float: ...

    def sleep_until(self, moment: float) -> None: ...


class RealClock:
    runs_by_itself = True

    def now(self) -> float:
        return time.monotonic()

    def sleep_until(self, moment: float) -> None:
        time.sleep(max(moment - time.monotonic(), 0))
