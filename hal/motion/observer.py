"""Watching a robot at work, without changing what it does."""

from hal.drivers.board import Readings
from hal.errors import RobotFault
from hal.estimation.filter.pose_filter import PoseFilter
from hal.model.grid import Cell, Site
from hal.motion.drives import Drive


class Observer:
    """Hears all that goes into a `Robot` and comes out of it. This one ignores it all.

    The methods are called one at a time, in the order of events, while the control loop is held up. So they
    must be quick.
    """

    def started(self, readings: Readings, pose_filter: PoseFilter, drive: Drive) -> None:
        """The robot has taken its first readings. Its pose filter and its drive are for looking at only."""

    def called(self, name: str, arguments: tuple[object, ...], cell: Cell) -> None:
        """A controller has called the robot's method of this name, in this cell."""

    def resumed(self, done: bool) -> None:
        """That call has woken from a wait: because what it waited for is `done`, or at a time-out."""

    def answered(self, name: str, answer: object) -> None:
        """That call returns."""

    def step_began(self, now: float, readings: Readings) -> None:
        """A control step has read the board, at the host's time `now`."""

    def judged(self, site: Site, wall: bool) -> None:
        """A wall has got a verdict, or its verdict has been turned round."""

    def step_ended(self) -> None:
        """The control step has given its command, if any."""

    def halted(self, fault: RobotFault) -> None:
        """A fault has cut the motors, perhaps in the middle of a step."""
