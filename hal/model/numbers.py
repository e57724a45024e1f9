"""Small pieces of arithmetic."""


def clamp(value: float, low: float, high: float) -> float:
    """Bring a value to within `low` and `high`."""
    if value < low:
        return low
    if value > high:
        return high
    return value
