"""The queue of timed set-points. Whatever the host has sent, the last one is rest."""

from array import array

from .numbers import WRAP, difference, signed_at, unsigned_at
from .protocol import HEAD, MOST_PAYLOAD

_POINTS = HEAD + 8  # where they begin in a frame: after the supply, the start and the interval
_MOST_POINTS = (HEAD + MOST_PAYLOAD - _POINTS) // 4

# In microseconds.
_STALEST = 80_000  # a plan that should have begun longer ago is for a robot that has moved on
_EARLIEST = 100_000  # one that begins later still is by a clock that is wrong
_SHORTEST_INTERVAL = 1000


class Plan:
    """Wheel speeds at even times, with straight lines between them."""

    def __init__(self) -> None:
        self.start = 0
        self.length = 0
        """The microseconds from the start until rest."""
        self._interval = _SHORTEST_INTERVAL
        self._speeds = array("h", [0] * 2 * (_MOST_POINTS + 1))  # left and right in turn

    def load(self, frame: bytearray, size: int, start: int) -> None:
        """Take the set-points of a frame, and add one of rest."""
        speeds, count = self._speeds, (size - _POINTS) // 4
        self.start = start
        self._interval = max(unsigned_at(frame, HEAD + 6), _SHORTEST_INTERVAL)
        self.length = count * self._interval
        for index in range(2 * count):
            speeds[index] = signed_at(frame, _POINTS + 2 * index)
        speeds[2 * count] = speeds[2 * count + 1] = 0

    def speed(self, wheel: int, elapsed: int) -> int:
        """Give the mm/s of the left (0) or right (1) wheel, so many microseconds after the start."""
        if elapsed >= self.length:
            return 0
        elapsed = max(elapsed, 0)
        index = 2 * (elapsed // self._interval) + wheel
        share = (elapsed % self._interval << 10) // self._interval  # in 1024ths
        before = self._speeds[index]
        return before + (((self._speeds[index + 2] - before) * share + 512) >> 10)


class SetPointQueue:
    """The plan that is being driven, and the one that will replace it at its start."""

    def __init__(self) -> None:
        self.left = self.right = 0
        """The mm/s at the time of the last `advance`."""
        self._present = Plan()
        self._next = Plan()
        self._has_next = False

    def take(self, frame: bytearray, size: int, now: int) -> bool:
        """Queue the plan in a SET_POINTS frame, unless it is out of its time. Returns whether it was."""
        start = (unsigned_at(frame, HEAD + 4) & WRAP >> 16) << 16 | unsigned_at(frame, HEAD + 2)
        if size < _POINTS or not -_STALEST <= difference(start, now) <= _EARLIEST:
            return False
        if self._has_next:
            self._begin_next()
        self._next.load(frame, size, start)
        self._has_next = True
        return True

    def clear(self, now: int) -> None:
        """Drop all set-points."""
        self._present.start = now
        self._present.length = self.left = self.right = 0
        self._has_next = False

    def advance(self, time: int) -> int:
        """Look up the speeds for this time. Returns the microseconds since the queue ran out, if it has."""
        if self._has_next and difference(time, self._next.start) >= 0:
            self._begin_next()
        plan = self._present
        elapsed = difference(time, plan.start)
        self.left = plan.speed(0, elapsed)
        self.right = plan.speed(1, elapsed)
        return 0 if self._has_next else max(elapsed - plan.length, 0)

    def _begin_next(self) -> None:
        self._present, self._next = self._next, self._present
        self._has_next = False
