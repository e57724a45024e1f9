"""The control step: read, estimate, judge, steer."""

import math
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.control.follower import Follower
from hal.control.room import Room
from hal.control.speed_drive import drive_for
from hal.errors import ButtonStop, RobotFault
from hal.estimation.floor_judge import FloorJudge
from hal.estimation.localiser import Localiser
from hal.estimation.odometry import Odometer
from hal.hardware.board import Board, Readings
from hal.model.grid import Cell
from hal.model.segments import Pivot, Segment
from hal.safety.battery import BatteryWatch
from hal.safety.button import Button
from hal.safety.diagnosis import Diagnosis
from hal.safety.sensor_watch import SensorWatch
from hal.safety.stalls import StallWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch

_STILL_SECONDS = 0.06  # without a wheel turning, after which the robot is at rest
_HOLD_SECONDS = 0.25  # after a path's end, the longest that the wheels are held to it
_GAP_SECONDS = 0.015  # by which readings may be later than their period, before steps count as missed
_OFF_PATH = 0.17  # of a cell, from which the robot stops rather than steers back
_WORST_JUMP = 0.3  # of a cell. Walls repeat, so near a half they could as well be the next cell's.
_SKID_SECONDS = 0.5  # after a long stall, in which wheels that do not follow may merely be skidding
_SILENCE_SECONDS = 0.25
_NOSE_GAP_MM = 6.0  # at which a look round stops short
_INQUEST_SECONDS = 0.25
_MOST_UNSEEN_CELLS = 3.0
_DOUBTFUL_PACE = 0.5


class Trouble(NamedTuple):
    """What has made the robot give up its path."""

    seen: str
    time: float
    lost: bool
    """Whether the pose itself is in doubt."""


class Pilot:
    def __init__(self, board: Board, config: RobotConfig, wall_correction: bool) -> None:
        self.localiser = Localiser(config, wall_correction)
        self.estimate, self.walls = self.localiser.estimate, self.localiser.judge.votes
        self.floor = FloorJudge(config)
        self.follower = Follower(
            config.limits & board.limits, config.wheels.track, config.driving.period, board.limits
        )
        self.trouble: Trouble | None = None
        """Why the robot is braking, or has stopped, to find its place again."""
        self._board, self._config, self._period = board, config, config.driving.period
        self._drive, self._odometer = drive_for(board, config), Odometer(config)
        self._battery, self._button = BatteryWatch(config), Button(config.button)
        self._last, self._last_new = board.read(), math.inf
        self._stalls = StallWatch(self._period)
        models = zip(config.sensors.named(), (sensor.model for sensor in self.localiser.sensors), strict=True)
        self._sensor_watch = SensorWatch(dict(models), config.maze, self._last.time)
        self._wheel_watch = WheelWatch(self._period)
        self.diagnosis = Diagnosis(
            config, self.localiser, self._sensor_watch, self._wheel_watch, self._stalls
        )
        self._last_driven = self._last_rolled = -math.inf
        self._failure: tuple[WheelTrouble, float] | None = None  # and when the motors were cut for it
        self._silent_since = math.inf  # the first step in a row that had no new readings
        self._checked: Segment | None = None  # the last that was known to have room

    @property
    def time(self) -> float:
        """Of the latest readings."""
        return self._last.time

    @property
    def at_rest(self) -> bool:
        busy = self.follower.path or self._failure
        return not busy and self._last.time - self._last_rolled >= _STILL_SECONDS

    @property
    def cell(self) -> Cell:
        x, y, _ = self.estimate.pose
        return round(x / self._config.maze.cell), round(y / self._config.maze.cell)

    def step(self, readings: Readings, now: float) -> None:
        """Take one step's readings, at the host's time `now`, and command the motors."""
        self._stalls.observe(now)
        elapsed = readings.time - self._last.time
        if elapsed <= 0:
            self._check_silence(now)
            return
        # After a stall, a serial board's readings are those that were asked for before it.
        stale = max(now - self._last_new - elapsed, 0)
        self._last, self._last_new, self._silent_since = readings, now, math.inf
        if self._button.pressed(readings):
            raise ButtonStop("Stopped by the robot's button.", causes=["button"])
        self._battery.check(readings)

        left, right = self._odometer.roll(readings.counts, elapsed)
        if abs(left) + abs(right) > 1e-6:
            self._last_rolled = readings.time
        missed_steps = elapsed > self._period + _GAP_SECONDS and self.follower.path
        if missed_steps:
            self.estimate.roll_through_gap(readings.time, left, right, self._drive.speeds)
        else:
            self.estimate.roll(readings.time, left, right)
        self._take_ranges(readings, elapsed)
        if self._config.target and readings.target is not None:
            pale = self._config.target.is_on(readings.target)
            self.floor.take(pale, self.estimate.pose, moving=bool(self.follower.path))

        if self._failure:
            self._hold_inquest(*self._failure)
            return
        if missed_steps:
            self.follower.resume(*self._drive.resume(left, right, elapsed))
        forward, turn = self._drive.observe(left, right, elapsed)
        speeds = left / elapsed, right / elapsed
        drive = self._drive
        if trouble := self._wheel_watch.trouble(
            readings.time, speeds, drive.speeds, drive.expected, drive.strain
        ):
            self.give_up_path(trouble.seen, lost=True)
            if not self._stalls.longest(_SKID_SECONDS):
                self._board.stop()
                self._failure = trouble, readings.time
                return
        if stale > _GAP_SECONDS:
            forward, turn = forward + stale * self.follower.speed, turn + stale * self.follower.turn_rate
        self._steer(forward, turn)

    def give_up_path(self, seen: str, lost: bool = False) -> None:
        """Brake to a stop along the path."""
        if not self.trouble:
            self.trouble = Trouble(seen, self.time, lost)
            self.diagnosis.note_trouble(self.time)
        self.follower.stopping = True

    def fault(self, seen: str, suspects: list[str]) -> RobotFault:
        """The fault for what was `seen`, which alone points to these `suspects`, likeliest first."""
        return self.diagnosis.fault(seen, suspects, self.time)

    def _check_silence(self, now: float) -> None:
        self._silent_since = min(self._silent_since, now)
        if now - self._silent_since > _SILENCE_SECONDS + self._stalls.longest(_SILENCE_SECONDS):
            raise RobotFault(
                "The board's readings have stopped: their time stands still. Check its cable and its driver.",
                causes=["cable"],
            )

    def _take_ranges(self, readings: Readings, elapsed: float) -> None:
        watch, localiser = self._sensor_watch, self.localiser
        for index, (sensor, raw) in enumerate(zip(localiser.sensors, readings.ranges, strict=True)):
            if raw is not None:
                reading = sensor.model.spec.distance(raw)
                fit = localiser.take(index, reading, readings.time, elapsed)
                watch.hear(index, raw, reading, fit)
        localiser.catch_up()
        watch.end_step(readings.time, self.estimate.dead_reckoning, bool(self.follower.path))
        if watch.blind:
            raise self.fault("No wall sensor sees the walls and posts that should be there.", ["lifted"])
        if watch.held and self._wheel_watch.wired_right:
            raise self.fault("The wheels turn the robot, but the walls stand still.", ["obstacle", "grip"])

    def _steer(self, forward: float, turn: float) -> None:
        """The robot will have gone this much farther by the time that a command acts."""
        follower, now = self.follower, self._last.time
        if follower.path:
            self._last_driven = now
            if self.localiser.scan is None:
                self._check_path()
            elif follower.speed > 0 and self._sensor_watch.nose_gap(self._config.body.front) < _NOSE_GAP_MM:
                self.give_up_path("A wall is nearer than the robot believed.", lost=True)
        if now - self._last_driven > _HOLD_SECONDS or self.at_rest:
            self._last_driven = -math.inf
            follower.resume(0, 0)
            self._drive.rest()
            return
        follower.pace = self._stalls.pace(follower.limits.search_speed)
        if self.localiser.doubtful:
            follower.pace = min(follower.pace, _DOUBTFUL_PACE)
        self._drive.drive(*follower.step(self.estimate.pose.advanced(forward, turn)))

    def _check_path(self) -> None:
        follower, segment = self.follower, self.follower.path[0]
        if (jump := abs(self.estimate.jump)) > _WORST_JUMP * self._config.maze.cell:
            seen = f"The walls are {jump:.0f} mm from where the wheels say, so the cell itself is in doubt."
            raise self.fault(seen, self.diagnosis.drift_suspects)
        if self.localiser.lost:
            self.give_up_path("The wall sensors contradict the known walls and posts.", lost=True)
        elif self.localiser.adrift or self._sensor_watch.unseen_cells > _MOST_UNSEEN_CELLS:
            self.give_up_path("The robot has seen too little to keep its place.", lost=True)
        elif follower.off_path > _OFF_PATH * self._config.maze.cell:
            self.give_up_path(f"The robot is {follower.off_path:.0f} mm off its path.")
        elif isinstance(segment, Pivot) and segment is not self._checked:
            self._checked, pose = segment, self.estimate.pose
            if not Room(self._config, self.walls.verdicts, pose).allows_turn(pose, segment.heading):
                self.give_up_path("The robot stands too near a wall to turn.")

    def _hold_inquest(self, trouble: WheelTrouble, since: float) -> None:
        """The motors are cut. What the sensors see meanwhile tells a lift from a skid, or from a crash."""
        if self.time - since > _INQUEST_SECONDS:
            raise self.diagnosis.wheel_fault(trouble, self.time)
