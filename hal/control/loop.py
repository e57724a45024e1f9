"""Running the control step at a fixed rate: in a thread on real time, in the caller on simulated time."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TypeVar

from hal.hardware.clock import Clock
from hal.hardware.realtime import ask_for_priority

Result = TypeVar("Result")


@dataclass
class LoopTiming:
    steps: int = 0
    busy_seconds: float = 0.0
    """Processor time spent in steps, apart from reading the board."""
    elapsed: float = 0.0
    worst_lateness: float = 0.0
    real_time_priority: bool = False


class Loop:
    def __init__(
        self, step: Callable[[], None], period: float, clock: Clock, abort: Callable[[Exception], None]
    ) -> None:
        """If the thread fails, its last act is to call `abort`."""
        self.lock = threading.Condition()
        """Held during each step. Hold it to touch what the step touches."""
        self.timing = LoopTiming()
        self._step, self._period, self._clock, self._abort = step, period, clock, abort
        self._began = self._due = clock.now()
        self._running = True
        self._thread = threading.Thread(target=self._run, name="control", daemon=True)

    def start(self) -> None:
        if self._clock.runs_by_itself:
            self._thread.start()

    def wait(self, done: Callable[[], object], timeout: float) -> bool:
        """Let steps run until `done()`, or for `timeout` seconds. The caller holds the lock."""
        if self._clock.runs_by_itself:
            return bool(self.lock.wait_for(done, timeout))
        deadline = self._clock.now() + timeout
        while not done():
            if self._clock.now() >= deadline:
                return False
            self._clock.sleep_until(self._due)
            self._tick()
        return True

    def meanwhile(self, job: Callable[[], Result]) -> Future[Result]:
        """Begin a slow job that must not hold up the steps. Simulated time stands still for it."""
        future: Future[Result] = Future()

        def work() -> None:
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)

        if self._clock.runs_by_itself:
            threading.Thread(target=work, name="thinking", daemon=True).start()
        else:
            work()
        return future

    def close(self) -> None:
        self._running = False
        if self._thread.is_alive():
            self._thread.join(timeout=1)

    def _run(self) -> None:
        self.timing.real_time_priority = ask_for_priority()
        try:
            while self._running:
                self._clock.sleep_until(self._due)
                with self.lock:
                    self._tick()
                    self.lock.notify_all()
        except Exception as error:
            with self.lock:
                self._abort(error)
                self.lock.notify_all()

    def _tick(self) -> None:
        now, timing = self._clock.now(), self.timing
        self._step()
        timing.steps += 1
        timing.elapsed = now - self._began
        lateness = now - self._due
        timing.worst_lateness = max(timing.worst_lateness, lateness)
        # Missed steps are dropped: a burst of them would only upset the controllers.
        self._due = (now if lateness > self._period / 2 else self._due) + self._period
