"""The trapezoidal speed profile of a straight: speed up, perhaps cruise, slow down."""

import math

_ROUNDING = 1e-3  # (mm/s)², so that a change of speed that just fits is not refused


def straight_seconds(
    length: float, first: float, last: float, top: float, acceleration: float, until: float = math.inf
) -> float:
    """Time a straight of `length` mm from speed `first` to `last`, or only its first `until` mm.

    Speeds are in mm/s, and never above `top`. The time is infinite if there is no room for the change.
    """
    if abs(first * first - last * last) > 2 * acceleration * length + _ROUNDING:
        return math.inf
    peak = min(top, math.sqrt(max(acceleration * length + (first * first + last * last) / 2, 0)))
    until = max(min(until, length), 0)
    # The mm of speeding up and of slowing down that lie within `until`, and the change of speed in each:
    rising = min((peak * peak - first * first) / (2 * acceleration), until)
    falling = max(until - length + (peak * peak - last * last) / (2 * acceleration), 0)
    gained = math.sqrt(first * first + 2 * acceleration * rising) - first
    shed = peak - math.sqrt(max(peak * peak - 2 * acceleration * falling, 0))
    cruising_seconds = (until - rising - falling) / peak if peak else 0
    return (gained + shed) / acceleration + cruising_seconds
