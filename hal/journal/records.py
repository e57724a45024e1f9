"""The records of a run, in the order of events. A log has one in each line.

A field's name is its key in the log, so renaming one changes the log's format.

Poses are in mm and radians. The robot's own count from its start, and true ones from cell (0, 0).
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hal.causes import BUTTON
from hal.drivers.board import Command, Readings, Tracking
from hal.model.grid import Cell, Site
from hal.model.route import Limits, SpeedRun
from hal.model.segments import Pose

CALLS = "move", "hasCheese", "walls", "rush", "follow", "expect", "settle", "pause"
"""The methods of `Robot` that are recorded."""


@dataclass(frozen=True)
class StartRecord:
    """A robot has been set down. A race has one after each crash."""

    readings: Readings
    pace: float
    """The share of the file's speeds at which it searches."""
    limits: Limits
    """The limits of the board."""
    speed_board: bool
    """Whether the board has a speed loop of its own."""
    wall_correction: bool = True
    timed_board: bool = False
    """Whether it drives from a queue of set-points."""
    rate: float | None = None
    """Its control steps a second, if they are known. A slow host makes fewer than the file asks for."""


@dataclass(frozen=True)
class StepRecord:
    """One control step. A mouse on the grid has only the time and the pose."""

    time: float
    """The board's time, in seconds."""
    now: float
    """The host's time."""
    pose: Pose
    std: Pose | None = None
    """The pose's standard deviations."""
    readings: Readings | None = None
    command: Command | None = None
    truth: Pose | None = None
    tracking: Tracking | None = None

    @property
    def board_lead(self) -> float:
        """The seconds by which the board's own clock, if it reports one, is ahead of the host's."""
        return self.tracking.now - self.now if self.tracking else 0.0


@dataclass(frozen=True)
class WallRecord:
    """The robot has decided whether there is a wall at a site."""

    site: Site
    wall: bool


@dataclass(frozen=True)
class CallRecord:
    """What the controller has asked: one of `CALLS`."""

    name: str
    arguments: tuple[Any, ...]
    cell: Cell = (0, 0)
    """Where the robot was. A log keeps this only for `follow`."""


@dataclass(frozen=True)
class ResumeRecord:
    """The call has woken from a wait. On real time that may be some steps after it could have."""

    done: bool
    """False at a time-out."""


@dataclass(frozen=True)
class AnswerRecord:
    """What the call has returned, unless that is None."""

    name: str
    answer: Any


@dataclass(frozen=True)
class FaultRecord:
    """The robot has been halted."""

    message: str
    causes: list[str] = field(default_factory=list)

    @property
    def is_trouble(self) -> bool:
        """Whether something has gone wrong with the robot, and it was not just stopped."""
        return bool(self.causes) and BUTTON not in self.causes


@dataclass(frozen=True)
class CoastRecord:
    """Where a simulated robot really is, as it rolls on after a fault."""

    time: float
    truth: Pose


@dataclass(frozen=True)
class ContactRecord:
    """Where a simulated robot was when it touched a wall."""

    at: tuple[float, float]


@dataclass(frozen=True)
class EndRecord:
    """How the run has turned out."""

    message: str
    runs: tuple[SpeedRun, ...] = ()
    fault: FaultRecord | None = None
    """What has ended it early. A log has that in a line of its own, before this one."""


Record = (
    StartRecord
    | StepRecord
    | WallRecord
    | CallRecord
    | ResumeRecord
    | AnswerRecord
    | FaultRecord
    | CoastRecord
    | ContactRecord
    | EndRecord
)
Journal = Callable[[Record], None]
"""Takes each record as it is made: a log, a page, a benchmark."""
