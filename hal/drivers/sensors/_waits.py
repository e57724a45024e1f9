"""The waits of input drivers: the very short ones of a control step, and those in the makers' libraries."""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace

from hal.drivers.clock import Clock

_PATIENCE = 2.0  # seconds; a judgement: the slowest library takes 0.6 to start its chip


def spin(clock: Clock, seconds: float) -> None:
    """Wait for some microseconds, which a sleep would far overshoot. Simulated time takes no note of them."""
    if clock.runs_by_itself:
        end = clock.now() + seconds
        while clock.now() < end:
            pass


@contextmanager
def sleeping_on(clock: Clock, library: ModuleType) -> Iterator[None]:
    """Have a maker's library sleep on this clock. Raise TimeoutError if its chip never gets ready."""
    slept = 0.0

    def sleep(seconds: float) -> None:
        nonlocal slept
        slept += seconds
        if slept > _PATIENCE:
            raise TimeoutError("the chip answers, but never gets ready")
        clock.sleep_until(clock.now() + seconds)

    names = vars(library)
    stand_ins = {"sleep": sleep} if "sleep" in names else {"time": SimpleNamespace(sleep=sleep)}
    originals = {name: names[name] for name in stand_ins}
    names.update(stand_ins)
    try:
        yield
    finally:
        names.update(originals)
