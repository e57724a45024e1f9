"""Recording a run: an observer that turns what a `Robot` does into records."""

from types import NoneType

from hal.drivers.board import Command, Readings
from hal.errors import RobotFault
from hal.estimation.filter.pose_filter import PoseFilter
from hal.journal.records import (
    AnswerRecord,
    CallRecord,
    FaultRecord,
    Journal,
    ResumeRecord,
    StartRecord,
    StepRecord,
    WallRecord,
)
from hal.journal.stopwatch import Stopwatch, Timekeeper
from hal.model.grid import Cell, Site
from hal.model.route import Limits
from hal.model.segments import Pose
from hal.motion.drives import Drive


class Recorder(Timekeeper):
    """Tells a journal all that a replay needs: `Robot(board, config, clock, observer=recorder)`."""

    def __init__(
        self,
        journal: Journal,
        limits: Limits,
        pace: float = 1.0,
        wall_correction: bool = True,
        rate: float | None = None,
        stopwatch: Stopwatch | None = None,
    ) -> None:
        """The arguments from `limits` to `rate` let a replay make its robot alike."""
        super().__init__(stopwatch or Stopwatch())
        self._journal, self._limits = journal, limits
        self._pace, self._wall_correction, self._rate = pace, wall_correction, rate
        self._step: tuple[float, Readings] | None = None  # the one under way, and the host's time of it

    def started(self, readings: Readings, pose_filter: PoseFilter, drive: Drive) -> None:
        super().started(readings, pose_filter, drive)
        self._pose_filter, self._drive = pose_filter, drive
        self._journal(
            StartRecord(
                _copied(readings),
                self._pace,
                self._limits,
                speed_board=drive.commands == "speeds",
                wall_correction=self._wall_correction,
                timed_board=drive.commands == "plans",
                rate=self._rate,
            )
        )

    def called(self, name: str, arguments: tuple[object, ...], cell: Cell) -> None:
        self._journal(CallRecord(name, arguments, cell))

    def resumed(self, done: bool) -> None:
        self._journal(ResumeRecord(done))

    def answered(self, name: str, answer: object) -> None:
        if isinstance(answer, set):
            answer = frozenset(answer)  # the caller may change its own before the record is written
        if answer is not None:
            self._journal(AnswerRecord(name, answer))

    def step_began(self, now: float, readings: Readings) -> None:
        super().step_began(now, readings)
        self._step = now, _copied(readings)

    def judged(self, site: Site, wall: bool) -> None:
        self._journal(WallRecord(site, wall))

    def step_ended(self) -> None:
        if not self._step:
            return
        now, readings = self._step
        self._step = None
        pose, std = _rounded(self._pose_filter.pose), _rounded(self._pose_filter.std)
        sent, tracking = self._drive.command, self._drive.tracking
        command = sent and Command(sent.kind, (round(sent.values[0], 4), round(sent.values[1], 4)))
        self._journal(StepRecord(readings.time, now, pose, std, readings, command, tracking=tracking))

    def halted(self, fault: RobotFault) -> None:
        super().halted(fault)
        self.step_ended()
        self._journal(FaultRecord(str(fault), list(fault.causes)))


def _copied(readings: Readings) -> Readings:
    """Copy what a board might give as a list, and fill again in its next step."""
    if type(readings.ranges) is tuple and type(readings.counts) in (tuple, NoneType):
        return readings
    counts = None if readings.counts is None else (readings.counts[0], readings.counts[1])
    return readings._replace(counts=counts, ranges=tuple(readings.ranges))


def _rounded(pose: Pose) -> Pose:
    return Pose(round(pose.x, 1), round(pose.y, 1), round(pose.heading, 4))
