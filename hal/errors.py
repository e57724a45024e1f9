"""What the hardware layer raises."""


class RobotFault(Exception):
    """The run cannot go on. The motors are off; the message says what was seen and what to check."""


class Crash(RobotFault):
    """The robot has hit something or lost its place. Put back at the start, it may well go on."""


class ButtonStop(RobotFault):
    """Somebody pressed the robot's button during a run."""


class RobotFileError(ValueError):
    """A robot file cannot be used. The message names each mistake and its place."""
