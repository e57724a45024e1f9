"""What may hold the limits of `[driving]` below the values that the file gives."""

import math
from typing import NamedTuple

from hal.config.sections import RobotConfig

UNITS = {
    "search_speed": "mm/s",
    "top_speed": "mm/s",
    "diagonal_speed": "mm/s",
    "acceleration": "mm/s²",
    "grip": "mm/s²",
    "turn_rate": "°/s",
}


class Ceiling(NamedTuple):
    """The most that one cause allows of a limit, in the robot file's units."""

    value: float
    cause: str

    def holds(self, asked: float) -> bool:
        """Tell whether it allows less than is asked for."""
        return round(self.value, 3) < asked

    def why(self, asked: float) -> str:
        """Say what holds the limit down."""
        return f"held below the file's {asked:g} by {self.cause}"


def ceilings(config: RobotConfig) -> dict[str, Ceiling]:
    """Find the lowest ceiling on each limit, by its key."""
    driving, board = config.driving, config.board.limits(config)
    by_board = f"the {config.board.driver} board"
    top_speed = min(Ceiling(board.top_speed, by_board), Ceiling(config.wheel_speed, "the volts"))
    by_top_speed = Ceiling(min(driving.top_speed, top_speed.value), "the top speed")
    by_sensors = Ceiling(config.sensed_speed, "the `period` or `latency` of the slowest wall sensor")
    return {
        "search_speed": min(Ceiling(board.search_speed, by_board), by_top_speed, by_sensors),
        "top_speed": top_speed,
        "diagonal_speed": min(Ceiling(board.diagonal_speed, by_board), by_top_speed),
        "acceleration": min(Ceiling(board.acceleration, by_board), Ceiling(driving.grip, "the grip")),
        "grip": Ceiling(board.grip, by_board),
        "turn_rate": Ceiling(math.degrees(board.turn_rate), by_board),
    }
