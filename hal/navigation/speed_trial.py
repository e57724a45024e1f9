"""How a robot that does not know its speed measures it, before a closed corridor can mislead it.

Between two unbroken walls nothing tells how far it has come. So after its first cell it drives back, ranging
on the wall behind its start, and returns. After the second it does so again, for a longer measure.
"""

from hal.estimation.odometry.odometry import Odometry
from hal.model.grid import Direction

_LENGTHS = 1, 2  # cells


class SpeedTrial:
    """Decides when to drive back and return. A robot with encoders never needs to."""

    def __init__(self, odometry: Odometry, speed: float) -> None:
        """`speed` is the mm/s at which the robot searches."""
        self._odometry, self._speed = odometry, speed
        self._lengths = list(_LENGTHS)
        self._straight: list[Direction] = []  # the last moves, as far as they went one way

    def after(self, move: Direction, may_stop: bool) -> list[list[Direction]]:
        """Note a move that has been made. Returns the way back and the way here again, if it is time."""
        self._straight = [*self._straight, move] if move in self._straight else [move]
        due = may_stop and self._lengths[:1] == [len(self._straight)]
        if not due or self._odometry.knows_speed(self._speed):
            return []
        length = self._lengths.pop(0)
        return [[move.opposite] * length, [move] * length]
