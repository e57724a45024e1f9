"""How to move: the mouse interfaces, and a `Robot` that implements them over motors and sensors.

Units are mm, seconds and radians. Turning left is positive.
"""

from hal.calibration.calibrate import calibrate
from hal.config.load import load_robot
from hal.config.sections import RobotConfig
from hal.connection import connect
from hal.drivers.board import Board, Readings
from hal.drivers.clock import Clock
from hal.drivers.driver import BoardWiring, Input, InputWiring
from hal.drivers.host import Host
from hal.drivers.pi_inputs import PiInputs
from hal.errors import RobotFault, RobotFileError
from hal.model.grid import Cell, Direction
from hal.model.numbers import Range
from hal.model.route import Limits, Route
from hal.mouse import Mouse, RacingMouse, SensingMouse
from hal.robot import Robot

__all__ = [
    "Board",
    "BoardWiring",
    "Cell",
    "Clock",
    "Direction",
    "Host",
    "Input",
    "InputWiring",
    "Limits",
    "Mouse",
    "PiInputs",
    "RacingMouse",
    "Range",
    "Readings",
    "Robot",
    "RobotConfig",
    "RobotFault",
    "RobotFileError",
    "Route",
    "SensingMouse",
    "calibrate",
    "connect",
    "load_robot",
]
