"""Time: the clock, and keeping the operating system and the interpreter from holding up the control loop."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from hal import system

PRIORITY = 20
"""The real-time priority that the robot's threads ask for.

It is above every ordinary program, and below the kernel's interrupt threads, which the drivers need.
"""
# While another thread computes, each system call costs this wait, and an I2C sensor's sample takes fourteen.
_THREAD_SWITCH_SECONDS = 0.0005  # tuned with `micromouse bench host`
_FEW_OBJECTS = 1000  # the collector looks at so many in about 0.2 ms on a desktop computer
_JOIN_SECONDS = 0.2  # a judgement: for a task's thread to end, since a hung bus may hold it for ever


def ask_for_priority() -> bool:
    """Put the calling thread under real-time scheduling. Return whether the system allowed it."""
    return system.set_real_time_priority(PRIORITY)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Make threads take turns quickly, and leave garbage to `collect_garbage`, while the block runs."""
    interval = sys.getswitchinterval()
    collecting = gc.isenabled()
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    gc.collect()
    gc.disable()
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        if collecting:
            gc.enable()


def collect_garbage(at_rest: bool = True) -> None:
    """Collect the garbage that `undisturbed` has left. No other thread runs meanwhile.

    It looks only at the objects that are new since the last time. Under way, it does so only if they are few.
    Left to pile up through a long search, they could hold a slow computer up until the watchdog ends the run.
    """
    if not gc.isenabled() and (at_rest or gc.get_count()[0] < _FEW_OBJECTS):
        gc.collect(0)


class TaskThread(threading.Thread):
    """Runs a task, which yields the seconds for which it wants to sleep."""

    def __init__(self, name: str, task: Iterator[float], urgent: bool = True) -> None:
        """An `urgent` one gets real-time priority."""
        super().__init__(name=name, daemon=True)
        self._task, self._urgent, self._closing = task, urgent, threading.Event()
        self.start()

    def run(self) -> None:
        if self._urgent:
            ask_for_priority()
        for seconds in self._task:
            if seconds and self._closing.wait(seconds):
                return

    def close(self) -> None:
        """End the task where it next sleeps."""
        self._closing.set()
        self.join(_JOIN_SECONDS)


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
        return time.perf_counter()  # `time.monotonic` may move in steps of 16 ms on Windows

    def sleep_until(self, moment: float) -> None:
        time.sleep(max(moment - self.now(), 0))
