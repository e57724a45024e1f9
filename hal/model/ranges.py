"""The values that a number in a user's file may take."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Range:
    """Annotates a number with the values that it may take, ends included."""

    low: float
    high: float
