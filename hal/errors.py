"""What the hardware layer raises."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hal.causes import BOARD_RESET, CABLE


class RobotFault(Exception):
    """The run cannot go on. The motors are off; the message says what was seen and what to check."""

    def __init__(self, *args: object, causes: Sequence[str] = ()) -> None:
        super().__init__(*args)
        self.causes = list(causes)
        """Short names of what may have caused it, likeliest first."""
        self.time: float | None = None
        """Seconds since the robot was started. This and the next two are None if it was not running."""
        self.cell: tuple[int, int] | None = None
        """Where it believed it was, counted from its start."""
        self.phase: str | None = None
        """What it was doing."""
        self.set_down_at = 0.0
        """Seconds into the run at which the robot was started: above 0 once it has been put back."""

    def __str__(self) -> str:
        if self.time is None:
            return super().__str__()
        when = self.set_down_at + self.time
        return f"{super().__str__()} (At {when:.1f} s, in cell {self.cell} from its start, {self.phase}.)"


class Crash(RobotFault):
    """The robot has hit something or lost its place. Put back at the start, it may well go on."""


class ButtonStop(RobotFault):
    """Somebody pressed the robot's button during a run."""


class NeedsLinux(RobotFault):
    """Something that only Linux has was asked of Windows or macOS."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} needs Linux, as on a Raspberry Pi.")


class RobotFileError(ValueError):
    """A robot file cannot be used. The message names each mistake and its place."""


class FaultText(NamedTuple):
    """A fault's message in its parts. One that lists no causes is all in `seen`."""

    seen: str
    causes: list[str]
    """The advice for each, likeliest first."""
    afterword: str
    """What follows the list, such as when and where it happened."""


_LISTING = re.compile(
    r"(.*?) Likeliest first: 1\. (.*?)(?: ((?:If the robot is new|\(At \d|\(In cell).*))?", re.DOTALL
)


def split_fault(message: str) -> FaultText:
    """Take a fault's message apart. A log and a race's list of crashes keep nothing but that text."""
    listing = _LISTING.fullmatch(message)
    if not listing:
        return FaultText(message, [], "")
    seen, causes, afterword = listing.groups("")
    return FaultText(seen, re.split(r"(?<=\.) \d\. ", causes), afterword)


def silent_board_fault() -> RobotFault:
    """Make the fault of a serial board that no longer answers."""
    return RobotFault(
        "The board has stopped answering: its cable is out, or it has lost power or been reset. "
        "Check the cable and its supply.",
        causes=[CABLE, BOARD_RESET],
    )
