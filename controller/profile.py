"""How long a straight takes: speed up, perhaps cruise, slow down."""

import math


def straight_seconds(
    length: float, first: float, last: float, top: float, acceleration: float, until: float = math.inf
) -> float:
    """From speed `first` to `last`, or only the first `until` mm of that. Infinite if there is no room."""
    if abs(first * first - last * last) > 2 * acceleration * length + 1e-3:
        return math.inf
    peak = min(top, math.sqrt(max(acceleration * length + (first * first + last * last) / 2, 0)))
    until = max(min(until, length), 0)
    rising = min((peak * peak - first * first) / (2 * acceleration), until)
    falling = max(until - length + (peak * peak - last * last) / (2 * acceleration), 0)
    gained = math.sqrt(first * first + 2 * acceleration * rising) - first
    shed = peak - math.sqrt(max(peak * peak - 2 * acceleration * falling, 0))
    return (gained + shed) / acceleration + ((until - rising - falling) / peak if peak else 0)
