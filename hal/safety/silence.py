"""Noticing a board whose readings have stopped. Its own time cannot tell, so the host's does."""

import math

from hal.drivers.board import Readings
from hal.errors import RobotFault

_PATIENCE_SECONDS = 0.25  # with two steps of the slowest loop, 40 Hz, this is the 0.3 s that is promised
_LONG_PATIENCE_SECONDS = 2.0  # for a board that is safe meanwhile: TCP may need a second to mend a loss


class SilenceWatch:
    """Tells new readings from old ones."""

    def __init__(self, first: Readings, stops_by_itself: bool = False) -> None:
        self._patience = _LONG_PATIENCE_SECONDS if stops_by_itself else _PATIENCE_SECONDS
        self._latest = first.time
        self._silent_since = math.inf  # the host's time of the first step in a row with nothing new

    def is_new(self, readings: Readings, now: float) -> bool:
        """Tell whether the board's time has advanced. Raises a fault if it has not for too long."""
        if self._latest < readings.time < math.inf:  # a time that is no number is no news either
            self._latest, self._silent_since = readings.time, math.inf
            return True
        self._silent_since = min(self._silent_since, now)
        if now - self._silent_since > self._patience:
            raise RobotFault(
                "The board's readings have stopped: their time stands still. Check its cable and its driver.",
                causes=["cable"],
            )
        return False
