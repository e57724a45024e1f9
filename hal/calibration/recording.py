"""What a run's records hold for a fit, as columns with a row for each control step.

Nothing is taken from them that only a simulator knows.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from hal.calibration.walls import Floats
from hal.config.sections import RobotConfig
from hal.drivers.supply import Supply
from hal.errors import RobotFault
from hal.estimation.odometry.kinds import odometry_for
from hal.journal.records import FaultRecord, Record, StartRecord, StepRecord, WallRecord
from hal.journal.stopwatch import Stopwatch
from hal.model.grid import Site
from hal.motion.wheel_loop import wheel_speeds

_STILL = 1e-6  # mm
_UNKNOWN = math.nan, math.nan
# A fit takes memory for all the time and all the floor that a record spans.
_LONGEST_STEP = 1.0  # seconds; a watchdog has stopped the motors long before
_FARTHEST_SITE = 4000  # half cells from the start: the largest maze that can be simulated


class Recording:
    """The steps of all the robots that one run has set down, and the walls that they have judged.

    Pairs are the left and the right wheel. What is not known is NaN.
    """

    def __init__(self, config: RobotConfig, records: Iterable[Record]) -> None:
        """`config` is the robot file that the run was made with."""
        self.config = config
        self.walls: dict[Site, bool] = {}
        self.faults: list[tuple[float, FaultRecord]] = []
        """Those that tell of trouble, each with its time on the stopwatch."""
        self._stopwatch = Stopwatch()
        table = np.fromiter(chain.from_iterable(self._rows(records)), float)
        table = table.reshape(-1, 19 + len(config.sensors.named()))
        self.clock: Floats = table[:, 0]
        """The run's stopwatch."""
        self.begins = table[:, 1] > 0
        """Whether a step is the first of its robot."""
        self.seconds: Floats = table[:, 2]
        """The time since the readings before."""
        self.time: Floats = np.cumsum(self.seconds)
        self.battery: Floats = table[:, 3]
        self.gyro_rate: Floats = table[:, 4]
        """The gyro's raw reading."""
        self.gyro_turn: Floats = table[:, 5]
        """The radians of the step, by the gyro and the file's `scale`."""
        self.counts: Floats = table[:, 6:8]
        self.rolled: Floats = table[:, 8:10]
        """The mm of the step, by the robot's own odometry."""
        self.duty: Floats = table[:, 10:12]
        """The mean duty that the motors have had in the step."""
        self.volts: Floats = table[:, 12:14]
        """The volts that were asked for."""
        self.asked: Floats = table[:, 14:16]
        """The mm/s that a board with its own speed loop was to hold."""
        self.pose: Floats = table[:, 16:19]
        """Where the robot believed itself to be."""
        self.raws = dict(zip(config.sensors.named(), table[:, 19:].T, strict=True))
        """Each wall sensor's raw values, by its name."""

    def _rows(self, records: Iterable[Record]) -> Iterator[tuple[float, ...]]:
        robot = None
        for record in records:
            match record:
                case StartRecord():
                    robot = _Steps(self.config, record)
                case WallRecord():
                    if max(map(abs, record.site)) > _FARTHEST_SITE:
                        raise ValueError("its wall lies beyond any maze")
                    self.walls[record.site] = record.wall
                case FaultRecord() if record.is_trouble:
                    self.faults.append((self._stopwatch.seconds, record))
                case StepRecord() if robot and record.readings:
                    self._stopwatch.tick(record.now)
                    with suppress(RobotFault):  # counts that make no sense, which have ended the run too
                        if row := robot.row(record):
                            yield self._stopwatch.seconds, *row


class _Steps:
    """Turns one robot's steps into rows, by the odometry that the robot itself has."""

    def __init__(self, config: RobotConfig, start: StartRecord) -> None:
        self._config = config = config.at_rate(start.rate) if start.rate else config
        self._odometry = odometry_for(config, "speeds")  # which takes no slip out of the counts
        self._supply = Supply(config)
        self._start, self._time, self._now = start, start.readings.time, -math.inf
        self._commands = [(0.0, 0.0)] * 2  # the one before the last, and the last

    def row(self, step: StepRecord) -> tuple[float, ...] | None:
        """Make the row of a step, unless its readings are not new."""
        readings, config, supply = step.readings, self._config, self._supply
        if step.now < self._now - _LONGEST_STEP:
            raise ValueError("its time is earlier than that of the step before")
        self._now = step.now
        is_placed = math.hypot(*step.pose) < _FARTHEST_SITE * config.maze.cell  # which a NaN is not
        if not readings or readings.time <= self._time or not is_placed:
            return None
        if len(readings.ranges) != len(config.sensors.named()):
            raise ValueError("a step has another number of ranges than the robot has wall sensors")
        begins = self._time == self._start.readings.time
        seconds, self._time = min(readings.time - self._time, _LONGEST_STEP), readings.time
        supply.observe(_finite(readings.battery))

        # A command acts one step late, and until the next. A timed board tells what its motors have had.
        earlier, last = self._commands
        late = min(config.driving.period / seconds, 1)
        volts = late * earlier[0] + (1 - late) * last[0], late * earlier[1] + (1 - late) * last[1]
        asked = _UNKNOWN
        if step.tracking:
            volts, asked = step.tracking.volts, step.tracking.speeds
            last = volts
        duty = [level / supply.steps for level in supply.levels(*volts)]
        if self._start.speed_board:
            volts, asked, duty = _UNKNOWN, wheel_speeds(*volts, config.wheels.track), list(_UNKNOWN)
        self._commands = [self._commands[1], step.command.values if step.command else (0.0, 0.0)]

        left, right = self._odometry.roll(readings.counts, seconds, last)
        turn = None
        if gyro := self._odometry.gyro:
            rolling = abs(left) + abs(right) > _STILL or any(last)
            turn = gyro.turn(readings.gyro, seconds, (right - left) / config.wheels.track, rolling)
        before = begins, seconds, supply.volts, _finite(readings.gyro), turn
        counts = map(_finite, readings.counts or _UNKNOWN)
        row = *before, *counts, left, right, *duty, *volts, *asked, *step.pose, *readings.ranges
        return tuple(math.nan if value is None else value for value in row)


def _finite(raw: float | None) -> float | None:
    """Take a reading that is no finite number for none."""
    return raw if raw is not None and math.isfinite(raw) else None
