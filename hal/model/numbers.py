"""Bounds on numbers."""

from dataclasses import dataclass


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
