"""Turning readings into a belief: odometry predicts the pose, and the wall sensors correct it."""

import math
from collections.abc import Mapping
from typing import cast

from hal.config.sections import RobotConfig
from hal.drivers.board import Readings, Volts
from hal.estimation.belief import Belief
from hal.estimation.odometry.odometry import GapShape, Odometry, Travel
from hal.estimation.ranging.ranger import SUSPECT_SECONDS, Measurement, Ranger, Sensor
from hal.estimation.scan import Scan
from hal.model.grid import Site

GAP_SECONDS = 0.015
"""By which readings may be late before steps count as missed: five times the usual jitter."""

# Tuned in simulation.
_MOST_SIDEWAYS_STD, _MOST_FORWARD_STD = 0.11, 0.3  # cells
_RUN_UP_SECONDS = 1.5  # before the robot knows that it is lost, in which a sensor's dissent is part of that


class Estimator:
    """Keeps the `belief` up to date. In each step call `predict`, and then `correct`."""

    def __init__(
        self, config: RobotConfig, odometry: Odometry, time: float, wall_correction: bool = True
    ) -> None:
        """`time` is that of the board's first readings."""
        self.odometry, self.pose_filter = odometry, odometry.pose_filter
        self.belief = Belief(config, odometry, wall_correction)
        self.time = time
        """The board's time of the latest readings, in seconds."""
        self._elapsed = 0.0  # seconds from the readings before those
        self._config = config
        self._sensors = [
            cast(type[Sensor], spec.model)(name, spec, self.belief)
            for name, spec in config.sensors.named().items()
        ]
        self.rangers = [sensor for sensor in self._sensors if isinstance(sensor, Ranger)]
        """The wall sensors that measure a distance."""
        self.foremost = min(self.rangers, key=lambda ranger: abs(ranger.spec.angle))
        """The one that looks most nearly ahead."""

    def predict(self, readings: Readings, volts: Volts, gap: GapShape | None) -> Travel:
        """Move the pose on to new readings. `gap` serves if steps were missed while the robot was driven."""
        self._elapsed, self.time = readings.time - self.time, readings.time
        missed_steps = self._elapsed > self._config.driving.period + GAP_SECONDS
        return self.odometry.predict(readings, self._elapsed, volts, gap if missed_steps else None)

    def correct(self, readings: Readings) -> list[Measurement]:
        """Judge walls and floors, and correct the pose. Returns what the rangers have newly measured."""
        belief = self.belief
        measurements = [
            sensor.take(raw, self.time, self._elapsed)
            for sensor, raw in zip(self._sensors, readings.ranges, strict=True)
            if raw is not None and not math.isnan(raw)
        ]
        belief.catch_up()
        if self._config.target and readings.target is not None:
            std = None if belief.is_localising else self.pose_filter.std
            belief.floor.take(self._config.target.is_on(readings.target), self.pose_filter.pose, std)
        return list(filter(None, measurements))

    # How far the pose can be trusted

    @property
    def dissenters(self) -> list[Ranger]:
        """The rangers whose last few readings have contradicted the belief."""
        return [ranger for ranger in self.rangers if ranger.dissents]

    @property
    def is_lost(self) -> bool:
        """Whether one has kept doing so, though the pose's variance has been widened more and more."""
        return any(ranger.insists for ranger in self.rangers)

    @property
    def is_adrift(self) -> bool:
        """Whether the pose is so uncertain to either side that walls can hardly be judged."""
        most = _MOST_SIDEWAYS_STD * self.belief.maze.cell
        return self.belief.wall_correction and self.pose_filter.sideways_std > most

    @property
    def has_lost_count(self) -> bool:
        """Whether the pose is so uncertain along the way that one cell could pass for the next."""
        most = _MOST_FORWARD_STD * self.belief.maze.cell
        return self.belief.wall_correction and self.pose_filter.forward_std > most

    def has_judged(self, site: Site) -> bool:
        """Tell whether a side's verdict can be an answer. A wall also takes a pose that none disputes."""
        walls = self.belief.walls
        return walls.is_settled(site) and not (walls.verdicts[site] and self.dissenters)

    # Finding the pose again

    def unlearn(self, now: float) -> None:
        """Drop what may have misled a robot that is lost `now`: its newest walls, and a sensor gone blind."""
        dissents = [time for ranger in self.rangers for time in ranger.dissent_times]
        began = min((time for time in dissents if now - time < _RUN_UP_SECONDS), default=now)
        self.belief.walls.retract(began - SUSPECT_SECONDS)
        for ranger in self.dissenters:
            ranger.distrust()

    def begin_scan(self) -> Scan:
        """Gather the ranges from here on in a new scan, and correct nothing by them."""
        self.belief.scan = Scan(
            self.pose_filter.dead_reckoning, self.pose_filter.history.time, self.belief.maze.scale
        )
        self.belief.deferred.clear()
        return self.belief.scan

    def end_scan(self, darkness: float = 1.0, odd_walls: Mapping[Site, float] = {}) -> None:
        """Let ranges correct the pose again, now that it has been found.

        The scan has shown that reflective sensors read too far by the further factor `darkness`, and by
        another at each of the `odd_walls`.
        """
        belief = self.belief
        for ranger in self.rangers:
            ranger.restart(darkness)
        belief.darkness.presume(odd_walls)
        if belief.scan:
            belief.walls.unsettle(belief.scan.began)
        belief.scan = None
