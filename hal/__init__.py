"""How to move: the mouse interfaces, and a `Robot` that implements them over motors and sensors.

Units are mm, seconds and radians. Turning left is positive.
"""

from hal.config import RobotConfig
from hal.connection import connect
from hal.errors import RobotFault, RobotFileError
from hal.grid import Cell, Direction
from hal.mouse import Mouse, RacingMouse, SensingMouse
from hal.robot import Robot
from hal.robotfile import load_robot
from hal.route import Route

__all__ = [
    "Cell",
    "Direction",
    "Mouse",
    "RacingMouse",
    "Robot",
    "RobotConfig",
    "RobotFault",
    "RobotFileError",
    "Route",
    "SensingMouse",
    "connect",
    "load_robot",
]
