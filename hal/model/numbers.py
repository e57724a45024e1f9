"""Bounds on numbers, and angles on a square grid."""

import math
from dataclasses import dataclass

QUARTER_TURN = math.pi / 2


@dataclass(frozen=True)
class Range:
    """Annotates a number with the values that it may take, ends included."""

    low: float
    high: float


def clamp(value: float, low: float, high: float) -> float:
    """Bring a value to within `low` and `high`."""
    if value < low:
        return low
    if value > high:
        return high
    return value


def squared(angle: float) -> float:
    """Round an angle to whole quarter turns."""
    return round(angle / QUARTER_TURN) * QUARTER_TURN


def skew(angle: float) -> float:
    """Find the radians by which a direction is to the left of the nearest of the maze's axes."""
    return math.remainder(angle, QUARTER_TURN)
