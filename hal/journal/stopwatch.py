"""The clock of a run, from which the terminal and the page both take their times."""

from hal.drivers.board import Readings
from hal.errors import RobotFault
from hal.estimation.filter.pose_filter import PoseFilter
from hal.motion.drives import Drive
from hal.motion.observer import Observer


class Stopwatch:
    """Counts the host's seconds from a run's first control step to its latest one.

    It runs on while a robot is put back. A log has the host's time of each step, so a stopwatch that is fed
    from the log shows what the run's own did.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        """In whole milliseconds, as JSON and the page have it, so that all of them round it alike."""
        self.halted = False
        """Whether a fault has stopped the latest robot."""
        self._began: float | None = None

    def tick(self, now: float) -> None:
        """Go on to this time of the host's. The first tick starts the stopwatch, and none turns it back."""
        if self._began is None:
            self._began = now
        self.seconds = max(self.seconds, round(self.reading_at(now), 3))

    def reading_at(self, now: float) -> float:
        """Convert a time of the host's to the seconds since the run's first step."""
        return 0.0 if self._began is None else now - self._began


class Timekeeper(Observer):
    """Ticks a stopwatch at each step of one robot, and gives a fault its time by that stopwatch."""

    def __init__(self, stopwatch: Stopwatch) -> None:
        self._stopwatch = stopwatch
        self._set_down_at: float | None = None

    def started(self, readings: Readings, pose_filter: PoseFilter, drive: Drive) -> None:
        self._stopwatch.halted = False

    def step_began(self, now: float, readings: Readings) -> None:
        self._stopwatch.tick(now)
        if self._set_down_at is None:
            self._set_down_at = self._stopwatch.seconds

    def halted(self, fault: RobotFault) -> None:
        self._stopwatch.halted = True
        seconds = self._stopwatch.seconds
        fault.set_down_at = seconds if self._set_down_at is None else self._set_down_at
        fault.time = seconds - fault.set_down_at
