"""Keeping the host's clock and the board's in step, through delays, drift and wrap-around."""

WRAP = 1 << 28
"""At which the board's microseconds, and its counts, start again."""
_DRIFT = 0.001  # the most by which the two clocks' rates differ: ten times what two crystals may


def nearest(wrapped: int, guess: int) -> int:
    """Unwrap a number of the board's: find the one that it stands for, nearest to a guess."""
    return guess + (wrapped - guess + WRAP // 2) % WRAP - WRAP // 2


class BoardClock:
    """The board's time in seconds, counted so that it began equal to the host's.

    A sample is taken after the poll that it answers was sent, and the least gap between the two is nearly
    all offset. So the offset falls to any smaller gap at once, and rises no faster than a clock can drift.
    """

    def __init__(self, stamp: int, polled: float) -> None:
        """Begin with the stamp of a sample, and the host's time at which it was polled."""
        self._first_stamp, self._began = stamp, polled
        self._offset = 0.0  # the board's time less the host's
        self._last_polled = polled

    def take(self, stamp: int, polled: float) -> float:
        """Learn from a sample's stamp and the host's time of the last poll before it. Returns its time."""
        microseconds = nearest(stamp - self._first_stamp, round(1e6 * (self.at(polled) - self._began)))
        time = self._began + microseconds / 1e6
        drifted = self._offset + _DRIFT * max(polled - self._last_polled, 0)
        self._offset, self._last_polled = min(time - polled, drifted), polled
        return time

    def at(self, host_time: float) -> float:
        """Give the board's time at which a frame that is sent at this time can act, at the earliest."""
        return host_time + self._offset

    def stamp(self, time: float) -> int:
        """Turn a time into the board's own microseconds."""
        return (self._first_stamp + round(1e6 * (time - self._began))) % WRAP
