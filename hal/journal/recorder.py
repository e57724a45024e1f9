"""Recording a run: an observer that turns what a `Robot` does into records."""

from collections.abc import Sequence

from hal.drivers.board import Board, Readings, SpeedBoard, TimedBoard, Tracking
from hal.errors import RobotFault
from hal.estimation.pose_filter import PoseFilter
from hal.journal.records import (
    AnswerRecord,
    CallRecord,
    Command,
    FaultRecord,
    Journal,
    ResumeRecord,
    StartRecord,
    StepRecord,
    WallRecord,
)
from hal.model.grid import Cell, Site
from hal.model.segments import Pose
from hal.motion.observer import Observer


class _Tap:
    """A board that passes everything on, and remembers its last command."""

    def __init__(self, board: Board) -> None:
        self.command: Command | None = None
        self.limits = board.limits
        self._board = board

    def read(self) -> Readings:
        return self._board.read()

    def set_volts(self, left: float, right: float) -> None:
        self.command = Command("volts", (round(left, 4), round(right, 4)))
        self._board.set_volts(left, right)

    def stop(self) -> None:
        self._board.stop()

    def close(self) -> None:
        self._board.close()


class _SpeedTap(_Tap):
    _board: SpeedBoard

    def set_speeds(self, speed: float, turn_rate: float) -> None:
        self.command = Command("speeds", (round(speed, 4), round(turn_rate, 4)))
        self._board.set_speeds(speed, turn_rate)


class _TimedTap(_Tap):
    _board: TimedBoard

    @property
    def tracking(self) -> Tracking:
        return self._board.tracking

    def read_next(self) -> Readings:
        return self._board.read_next()

    def set_points(self, start: float, points: Sequence[tuple[float, float]]) -> None:
        speed, turn_rate = points[1]
        self.command = Command("speeds", (round(speed, 4), round(turn_rate, 4)))
        self._board.set_points(start, points)


def _tapped(board: Board) -> _Tap:
    if isinstance(board, TimedBoard):
        return _TimedTap(board)
    return _SpeedTap(board) if isinstance(board, SpeedBoard) else _Tap(board)


class Recorder(Observer):
    """Tells a journal all that a replay needs: `Robot(recorder.board, config, clock, observer=recorder)`."""

    def __init__(
        self, board: Board, journal: Journal, pace: float = 1.0, wall_correction: bool = True
    ) -> None:
        """`pace` and `wall_correction` say how the robot is made, so that a replay can make it alike."""
        self.board = _tapped(board)
        self._journal = journal
        self._pace, self._wall_correction = pace, wall_correction
        self._step: tuple[float, Readings] | None = None  # the one under way, and the host's time of it

    def started(self, readings: Readings, estimate: PoseFilter) -> None:
        self._estimate = estimate
        self._journal(
            StartRecord(
                _copied(readings),
                self._pace,
                self.board.limits,
                speed_board=isinstance(self.board, _SpeedTap),
                wall_correction=self._wall_correction,
                timed_board=isinstance(self.board, _TimedTap),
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
        self._step = now, _copied(readings)
        self.board.command = None

    def judged(self, site: Site, wall: bool) -> None:
        self._journal(WallRecord(site, wall))

    def step_ended(self) -> None:
        if not self._step:
            return
        now, readings = self._step
        self._step = None
        pose, std = _rounded(self._estimate.pose), _rounded(self._estimate.std)
        command, tracking = self.board.command, getattr(self.board, "tracking", None)
        self._journal(StepRecord(readings.time, now, pose, std, readings, command, tracking=tracking))

    def halted(self, fault: RobotFault) -> None:
        self.step_ended()
        self._journal(FaultRecord(str(fault), list(fault.causes)))


def _copied(readings: Readings) -> Readings:
    """Copy what a board might give as a list, and fill again in its next step."""
    counts = None if readings.counts is None else (readings.counts[0], readings.counts[1])
    return readings._replace(counts=counts, ranges=tuple(readings.ranges))


def _rounded(pose: Pose) -> Pose:
    return Pose(round(pose.x, 1), round(pose.y, 1), round(pose.heading, 4))
