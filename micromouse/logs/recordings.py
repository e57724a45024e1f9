"""Opening a log for a fit. This loads NumPy and SciPy."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from hal.calibration.recording import Recording
from hal.config.load import parse_robot
from hal.config.sections import RobotConfig
from hal.explain.explain import explain
from hal.explain.findings import Explanation
from hal.journal.records import FaultRecord, Record, StartRecord, StepRecord
from micromouse.logs.reader import LogError, LogReader

# Judgements.
_FEWEST_CELLS = 8  # that the faster wheel must have rolled
_TROUBLE_SECONDS = 6.0  # before a fault, in which the robot may have been lost, pushed or broken
_SAME_SIZE, _SAME_PLACE, _SAME_ANGLE = 0.2, 15.0, 15.0  # a share, mm, degrees: more than a file is ever off


def explain_log(path: Path) -> tuple[Explanation, str | None]:
    """Explain a recorded run. Also returns why its log is incomplete, if it is."""
    log = LogReader(path)
    with log.blamed():
        return explain(_robot_of(log), log.records), log.gap


def recording_for(config: RobotConfig, path: Path) -> Recording:
    """Read a log to calibrate this robot by, or raise a `LogError` that says why it will not do."""
    log = LogReader(path)
    with log.blamed():
        recorded = _robot_of(log)
        if difference := next(_differences(recorded, config), None):
            raise LogError(f"{path}: it is from another robot, {recorded.name}: they differ in {difference}")
        recording = Recording(recorded, log.records)
    if log.gap:
        raise LogError(f"{path}: it is cut short: {log.gap}")
    if not len(recording.time):
        raise LogError(f"{path}: it holds no readings to fit (a run on the grid never does)")
    if recording.faults:
        recording = Recording(recorded, _before_trouble(LogReader(path).records))
    cells = abs(recording.rolled).max(axis=1).sum() / recorded.maze.cell
    if not cells >= _FEWEST_CELLS:
        without = f", without the last {_TROUBLE_SECONDS:g} s before its fault" if recording.faults else ""
        raise LogError(
            f"{path}: it is too short to fit: the wheels rolled {cells // 1:.0f} of the {_FEWEST_CELLS} "
            f"cells that are needed{without}. Record a longer run, or calibrate in a corridor"
        )
    if not any(recording.walls.values()):
        raise LogError(f"{path}: the robot found no wall, and a fit has nothing else to measure by")
    return recording


def _robot_of(log: LogReader) -> RobotConfig:
    return parse_robot(log.header.robot_file, "its robot file", check_wiring=False)


def _differences(one: RobotConfig, other: RobotConfig) -> Iterator[str]:
    """Name the parts in which two files differ by more than a calibration or a ruler could explain."""
    if one.board.driver != other.board.driver:
        yield "their board"
    if one.encoders != other.encoders or bool(one.gyro) != bool(other.gyro):
        yield "their encoders or their gyro"
    for key in ("diameter", "track", "counts_per_turn"):
        sizes = (getattr(each.wheels, key) or 0 for each in (one, other))
        if not math.isclose(*sizes, rel_tol=_SAME_SIZE):
            yield f"wheels.{key}"
    if list(one.sensors.named()) != list(other.sensors.named()):
        yield "their wall sensors"
        return
    for name, first in one.sensors.named().items():
        second = other.sensors.named()[name]
        moved, turned = math.dist((first.x, first.y), (second.x, second.y)), abs(first.angle - second.angle)
        if first.kind != second.kind or moved > _SAME_PLACE or turned > _SAME_ANGLE:
            yield f"the {name} sensor"


def _before_trouble(records: Iterable[Record]) -> list[Record]:
    """Leave out what came just before each fault of the robot's."""
    kept: list[Record] = []
    now = 0.0
    for record in records:
        if isinstance(record, StepRecord):
            now = record.now
        elif isinstance(record, FaultRecord) and record.is_trouble:
            while kept and not isinstance(last := kept[-1], StartRecord | FaultRecord):
                if isinstance(last, StepRecord) and last.now < now - _TROUBLE_SECONDS:
                    break
                kept.pop()
        kept.append(record)
    return kept
