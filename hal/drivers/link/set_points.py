"""What a plan for our firmware must allow for, and packing it into few bytes."""

import math
import struct
from collections.abc import Sequence
from itertools import pairwise

TICK_SECONDS = 0.005
"""The period of its wheel loop."""
FULL_DUTY = 0xFFFF
FASTEST_RATE = 50
"""The most plans in a second. More would not fit on a UART, or leave the microcontroller its time."""
LONGEST_BRAKING_SECONDS = 0.6
"""For which a frame has room at that rate, even if no set-point can be left out."""
SLEW = 1.28
"""Times the file's grip: the most by which the firmware is told to change a wheel's speed."""


_MOST_POINTS = 38  # that fit in a frame
_LONGEST_WAIT = 0.25  # seconds; its milliseconds must fit in a byte
_TOLERANCE = 3  # mm/s; a judgement: over that longest wait it adds up to less than a millimetre


def packed_points(speeds: Sequence[tuple[int, int]], period: float) -> bytes:
    """Pack the left and right mm/s at times a period apart, leaving out those that lie on a straight line.

    The firmware ends every plan at rest, so that is left out too.
    """
    if not speeds or any(speeds[-1]):
        speeds = [*speeds, (0, 0)]
    corners = [0]
    while corners[-1] < len(speeds) - 1:
        corners.append(_end_of_line(speeds, corners[-1], int(_LONGEST_WAIT / period)))
    return b"".join(
        struct.pack("<hhB", *speeds[index], round(1000 * period * following) - round(1000 * period * index))
        for index, following in pairwise(corners[: _MOST_POINTS + 1])
    )


def _end_of_line(speeds: Sequence[tuple[int, int]], first: int, most: int) -> int:
    """Find the farthest point to which a line from the `first` passes near all those between."""
    lowest, highest = [-math.inf] * 2, [math.inf] * 2  # the slopes that pass near all so far, for each wheel
    last = min(first + most, len(speeds) - 1)
    for index in range(first + 1, last + 1):
        steps = index - first
        for wheel in (0, 1):
            rise = speeds[index][wheel] - speeds[first][wheel]
            if not lowest[wheel] <= rise / steps <= highest[wheel]:
                return index - 1
            lowest[wheel] = max(lowest[wheel], (rise - _TOLERANCE) / steps)
            highest[wheel] = min(highest[wheel], (rise + _TOLERANCE) / steps)
    return last
