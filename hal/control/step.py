"""The control step: read, estimate, judge, steer."""

import math

from hal.config.sections import RobotConfig
from hal.control.follower import Follower
from hal.control.speed_drive import drive_for
from hal.errors import ButtonStop
from hal.estimation.odometry import Odometer
from hal.estimation.pose_filter import PoseFilter
from hal.estimation.votes import Votes
from hal.estimation.wall_judge import Survey
from hal.hardware.board import Board, Readings
from hal.model.grid import Cell
from hal.safety.battery import Supply
from hal.safety.button import Button
from hal.safety.health import SensorWatch, WheelWatch

_STILL_SECONDS = 0.06  # without a wheel turning, after which the robot is at rest
_HOLD_SECONDS = 0.25  # after a path's end, the longest that the wheels are held to it
_STALL_SECONDS = 0.09
_CARD_MARGIN = 0.4  # of a cell, from its centre: nearer its edge the target sensor may see the next


class Pilot:
    def __init__(self, board: Board, config: RobotConfig, correct: bool) -> None:
        self.estimate = PoseFilter(config)
        self.survey = Survey(config, self.estimate, correct)
        self.cards: Votes[Cell] = Votes()
        self.follower = Follower(config.limits & board.limits, config.driving.period)
        self._config = config
        self._drive, self._odometer = drive_for(board, config), Odometer(config)
        self._supply, self._button = Supply(config), Button(config.button)
        self._sensors = list(config.sensors.named().values())
        self._last = board.read()
        self._sensor_watch = SensorWatch(config, self._last.time)
        self._wheel_watch = WheelWatch(config.driving.period)
        self._stall = -math.inf, 0.0  # when the last ended, and how long it was
        self._last_driven = self._last_rolled = -math.inf

    @property
    def at_rest(self) -> bool:
        return not self.follower.path and self._last.time - self._last_rolled >= _STILL_SECONDS

    @property
    def cell(self) -> Cell:
        x, y, _ = self.estimate.pose
        return round(x / self._config.maze.cell), round(y / self._config.maze.cell)

    def step(self, readings: Readings) -> None:
        elapsed = readings.time - self._last.time
        if elapsed <= 0:
            return
        self._last = readings
        if elapsed > _STALL_SECONDS and self.follower.path:
            self._stall = readings.time, elapsed
        if self._button.pressed(readings):
            raise ButtonStop("Stopped by the robot's button.")
        self._supply.observe(readings.battery)
        self._supply.check(readings.time)
        left, right = self._odometer.roll(readings.counts, elapsed)
        if abs(left) + abs(right) > 1e-6:
            self._last_rolled = readings.time
        self.estimate.roll(readings.time, left, right)
        self._look(readings, elapsed)

        owed = self._drive.observe(left, right, elapsed)
        speeds = left / elapsed, right / elapsed
        if trouble := self._wheel_watch.trouble(speeds, self._drive.expected, self._drive.strain):
            if readings.time - self._stall[0] < 1:
                trouble = f"The control loop stalled for {self._stall[1]:.2f} s. Check the Pi's load."
            raise self._sensor_watch.explain(trouble)
        if self.follower.path:
            self._last_driven = readings.time
        if readings.time - self._last_driven > _HOLD_SECONDS or self.at_rest:
            self._last_driven = -math.inf
            self._drive.rest()
        else:
            self._drive.drive(*self.follower.step(self.estimate.pose.advanced(*owed)))

    def _look(self, readings: Readings, elapsed: float) -> None:
        now, watch = readings.time, self._sensor_watch
        for index, (sensor, raw) in enumerate(zip(self._sensors, readings.ranges, strict=True)):
            if raw is not None:
                window = min(elapsed, sensor.period)  # in which the sample became ready
                distance = sensor.distance(raw)
                fit = self.survey.take(index, distance, now - sensor.latency - window / 2, 0.3 * window)
                watch.hear(index, now, raw, distance, fit, moving=bool(self.follower.path))
        watch.check_silence(now)

        target, pitch = self._config.target, self._config.maze.cell
        if target and readings.target is not None:
            x, y, _ = self.estimate.pose.advanced(target.ahead, 0)
            cell = round(x / pitch), round(y / pitch)
            if max(abs(x / pitch - cell[0]), abs(y / pitch - cell[1])) < _CARD_MARGIN:
                self.cards.cast(cell, target.is_on(readings.target))
