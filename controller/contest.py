"""What a race asks of the place where it is held, and what it reports."""

import math
from dataclasses import dataclass, field
from typing import Protocol

from controller.rules import Rules
from hal.errors import RobotFault
from hal.model.route import Agility, Lap, Orders, Route, SpeedRun
from hal.mouse import RacingMouse


class Contest(Protocol):
    """Where a race is held: on the grid, in a simulation or on the floor."""

    @property
    def agility(self) -> Agility:
        """What a planner must know of the robot."""

    @property
    def lap(self) -> Lap:
        """How the mouse has fared on its last route."""

    @property
    def bumps(self) -> int:
        """How often the mouse has felt itself run into something, since it was last started."""

    def now(self) -> float:
        """Get the seconds since it began."""

    def get_ready(self, patience: float, after: RobotFault | None) -> Orders:
        """Wait until the mouse stands in the start cell, facing up, and get the operator's orders.

        `after` a crash or a press of the button, this waits up to `patience` seconds for the mouse to be put
        back. It raises a fault if the race cannot go on.
        """

    def start(self, pace: float) -> RacingMouse:
        """Get that mouse, which searches at this pace."""

    def rest(self, seconds: float) -> None:
        """Let so many seconds pass, while the mouse stands still."""


@dataclass
class Scorecard:
    """What a race has achieved so far. It is filled in on the way, so that it outlives a fault."""

    found: bool = False
    """Whether the goal has been reached."""
    out_of_time: bool = False
    """Whether the clock cut the exploring short."""
    explore_moves: int = 0
    route: Route | None = None
    proven: bool = False
    """Whether the route's sides, and the walls that rule out a faster one, were all seen in this race."""
    from_file: bool = False
    """Whether the route is not proven, and was chosen by a saved map."""
    corrected: int = 0
    """The number of sides that have proved other than the saved map had them."""
    search: SpeedRun | None = None
    """The first trip to the goal that was made cell by cell. A contest scores that too."""
    check: SpeedRun | None = None
    """The last trip to the goal that checked a route cell by cell."""
    runs: list[SpeedRun] = field(default_factory=list)
    departures: int = 0
    """How often the mouse has left the start cell. That is what a contest counts as runs."""
    crashes: list[str] = field(default_factory=list)
    aborts: int = 0
    """How often the operator has stopped the mouse."""
    bumps: int = 0
    """The contacts that the mouse has felt for itself."""

    @property
    def is_touched(self) -> bool:
        """Whether a hand has had to put the mouse back."""
        return bool(self.crashes or self.aborts)

    def best_score(self, rules: Rules) -> float:
        """Find the lowest score so far, by what the mouse knows. It is infinite if no run was clean."""
        scores = [
            rules.score(run.seconds, run.started, run.touched)
            for run in (self.search, *self.runs)
            if run and run.seconds is not None and not run.contacts
        ]
        return min(scores, default=math.inf)
