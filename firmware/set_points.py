"""The queue of timed set-points. Whatever the host has sent, the last one is rest."""

import micropython
from micropython import const

from .numbers import WRAP, difference, unsigned_at
from .protocol import HEAD, MOST_PAYLOAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .viper import ptr8

_START_AT = HEAD + 2  # in a frame, after the supply
_POINTS_AT = _START_AT + 4
_POINT = const(5)  # bytes: the left and the right mm/s, and the milliseconds to the next point
_WAIT_AT = const(4)  # in a point

# In microseconds.
_STALEST = const(80_000)  # a plan that should have begun longer ago is for a robot that has moved on
_EARLIEST = const(100_000)  # one that begins later still is by a clock that is wrong
_LONGEST = const(1_500_000)  # no host needs more to stop, and none may be trusted for more


class Plan:
    """Wheel speeds at given times, with straight lines between them."""

    def __init__(self) -> None:
        self.start = 0
        self.length = 0
        """The microseconds from the start until rest."""
        self.points = bytearray(MOST_PAYLOAD + _POINT)


@micropython.viper
def _copy_points(frame: ptr8, first: int, count: int, points: ptr8) -> int:
    """Copy so many set-points from a frame, and add one of rest. Returns the microseconds that they take."""
    size = count * _POINT
    for index in range(size):
        points[index] = frame[first + index]
    for index in range(_POINT):
        points[size + index] = 0
    milliseconds = 0
    for index in range(count):
        milliseconds += points[index * _POINT + _WAIT_AT]
    return 1000 * milliseconds


@micropython.viper
def _speed(points: ptr8, wheel: int, elapsed: int) -> int:
    """Find the mm/s of the left (0) or right (1) wheel, at a time within a plan's length."""
    place = 0
    while elapsed >= 1000 * points[place + _WAIT_AT]:
        elapsed -= 1000 * points[place + _WAIT_AT]
        place += _POINT
    share = (elapsed << 10) // (1000 * points[place + _WAIT_AT])  # in 1024ths
    place += 2 * wheel
    before = ((points[place] | points[place + 1] << 8) ^ 0x8000) - 0x8000
    after = ((points[place + _POINT] | points[place + _POINT + 1] << 8) ^ 0x8000) - 0x8000
    return before + (((after - before) * share + 512) >> 10)


class SetPointQueue:
    """The plan that is being driven, and the one that will replace it at its start."""

    def __init__(self) -> None:
        self.left = self.right = 0
        """The mm/s at the time of the last `advance`."""
        self._present = Plan()
        self._next = Plan()
        self._has_next = False

    @micropython.native
    def take(self, frame: bytearray, size: int, now: int) -> bool:
        """Queue the plan in a SET_POINTS frame, unless it is untimely or too long. Tells if it was."""
        start = (unsigned_at(frame, _START_AT + 2) & WRAP >> 16) << 16 | unsigned_at(frame, _START_AT)
        if size < _POINTS_AT or not -_STALEST <= difference(start, now) <= _EARLIEST:
            return False
        if self._has_next:
            self._begin_next()
        plan = self._next
        plan.start = start
        plan.length = _copy_points(frame, _POINTS_AT, (size - _POINTS_AT) // _POINT, plan.points)
        self._has_next = plan.length <= _LONGEST
        return self._has_next

    def clear(self, now: int) -> None:
        """Drop all set-points."""
        self._present.start = now
        self._present.length = self.left = self.right = 0
        self._has_next = False

    @micropython.native
    def advance(self, time: int) -> int:
        """Look up the speeds for this time. Returns the microseconds since the queue ran out, if it has."""
        if self._has_next and difference(time, self._next.start) >= 0:
            self._begin_next()
        plan = self._present
        elapsed = difference(time, plan.start)
        if elapsed < 0:
            elapsed = 0
        if elapsed < plan.length:
            self.left = _speed(plan.points, 0, elapsed)
            self.right = _speed(plan.points, 1, elapsed)
            return 0
        self.left = self.right = 0
        return 0 if self._has_next else elapsed - plan.length

    def _begin_next(self) -> None:
        self._present, self._next = self._next, self._present
        self._has_next = False
