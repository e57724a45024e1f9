"""Keeping the operating system and the interpreter from holding up the control loop."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

PRIORITY = 20
"""Above every ordinary program, and below the kernel's interrupt threads, which the drivers need."""
_THREAD_SWITCH_SECONDS = 0.001  # so that a caller who thinks hard does not delay the control loop


def ask_for_priority() -> bool:
    """Put the calling thread under real-time scheduling. Returns whether the system allowed it."""
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))
    except (AttributeError, OSError):  # not Linux, or not permitted
        return False
    return True


@contextmanager
def undisturbed() -> Iterator[None]:
    """Meanwhile threads take turns quickly, and garbage is collected only by `collect_garbage`."""
    interval, collecting = sys.getswitchinterval(), gc.isenabled()
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    gc.collect()
    gc.disable()
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        if collecting:
            gc.enable()


def collect_garbage() -> None:
    """For a robot at rest. It looks only at what is new since the last time, so it is quick."""
    if not gc.isenabled():
        gc.collect(0)
