"""The points of a racing line: a smooth curve with a speed that varies along it."""

from enum import StrEnum
from typing import NamedTuple


class Bound(StrEnum):
    """The limit that holds the speed down somewhere. Most are keys of the robot file's `[driving]`."""

    TOP_SPEED = "top_speed"
    DIAGONAL_SPEED = "diagonal_speed"
    ACCELERATION = "acceleration"
    GRIP = "grip"
    TURN_RATE = "turn_rate"
    TURN_ACCELERATION = "turn_acceleration"
    VOLTS = "volts"


class Waypoint(NamedTuple):
    """A point of a line, in mm, seconds and radians."""

    x: float
    y: float
    heading: float
    curvature: float
    speed: float
    bound: Bound | None = None
    """What limits the speed from here to the next point, if that is known."""
