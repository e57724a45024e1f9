"""Pacing out: how a robot without encoders learns its speed, before a closed corridor can mislead it.

Between two unbroken walls nothing tells how far it has come. So after its first cell it drives back, ranging
on the wall behind its start, and returns. After the second it does so again, for a longer measure.
"""

from hal.config.sections import RobotConfig
from hal.estimation.pose_filter import PoseFilter
from hal.model.grid import Direction

_LENGTHS = 1, 2  # cells
_KNOWN_SPEED = 0.012  # a standard deviation, with which it can drive the length of a contest maze blind


class Pacing:
    """Decides when to pace out. A robot with encoders never does."""

    def __init__(self, config: RobotConfig, estimate: PoseFilter) -> None:
        self._estimate, self._speed = estimate, config.limits.search_speed
        self._lengths = list(_LENGTHS) if config.encoders == "none" else []
        self._straight: list[Direction] = []  # the last moves, as far as they went one way

    def after(self, move: Direction, may_stop: bool) -> list[list[Direction]]:
        """Note a move that has been made. Returns the way back and the way here again, if it is time."""
        self._straight = [*self._straight, move] if move in self._straight else [move]
        due = may_stop and self._lengths[:1] == [len(self._straight)]
        if not due or self._estimate.speed_std(self._speed) < _KNOWN_SPEED:
            return []
        length = self._lengths.pop(0)
        return [[move.opposite] * length, [move] * length]
