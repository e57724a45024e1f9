"""What the hardware layer raises."""


class RobotFault(Exception):
    """The run cannot go on. The motors are off; the message says what was seen and what to check."""


class ButtonStop(RobotFault):
    """Somebody pressed the robot's button during a run."""


class RobotFileError(ValueError):
    """A robot file cannot be used. The message names each mistake and its place."""
