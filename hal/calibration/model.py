"""The robot in its corridor, as the fits see it: its priors, its dead reckoning and its description."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hal.calibration.corridor import ClosedCorridor, Floats
from hal.calibration.odometries import odometry_of
from hal.calibration.rangers import ANY_SHAPE, BeamShape, rangers_of
from hal.calibration.tracker import Step
from hal.calibration.unknowns import Prior, Rolling, SensorUnknowns, Unknowns, WheelMotor, updated
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor, WallSensors
from hal.drivers.board import CommandKind

# Priors, from the simulator's rough conditions.
_GYRO_STD = 0.025
_START_SHARE, _START_SHARE_STD = 0.3, 0.5  # of the way from the centre to a tail against the rear wall
_START_STD = 8.0, 0.08  # y and heading
_PANEL_STD = 0.7, 0.7, 0.025  # posts within 1.5 mm of the grid, and brightness within 8%
_TURN_SLIP, _GYRO_SLIP = 0.007, 0.004  # radians in one stretch of the path; found in simulation

# Both are judgements.
_WINDOW = 0.4  # seconds over which the gyro and the wheels are compared: several counts of a slotted disc
_MOVING = 1.0  # mm of a wheel in a window


class RobotModel:
    """A robot as its file describes it, in a corridor of so many `cells`. Its kinds are picked here."""

    def __init__(self, config: RobotConfig, cells: int, commands: CommandKind = "volts") -> None:
        self.config = config
        self.corridor = ClosedCorridor(config.maze, cells)
        self.odometry = odometry_of(config, commands)
        self.rangers = rangers_of(config, self.corridor)
        self.senses_heading = any(ranger.kind.senses_heading for ranger in self.rangers.values())

    @property
    def slip_std(self) -> tuple[float, float, float]:
        """The standard deviations of the jump in x, y and heading after each stretch of the path."""
        slip = self.odometry.slip
        turn = _TURN_SLIP if self.odometry.is_fine else max(slip / self.config.wheels.track, _TURN_SLIP)
        return slip, slip, _GYRO_SLIP if self.config.gyro else turn

    def prior(self, motors: Sequence[WheelMotor]) -> Prior:
        """Make the prior for a robot that has just been set down, and whose motors are about these."""
        config, panels = self.config, np.ones(self.corridor.panels)
        rolling, rolling_std = self.odometry.prior(motors)
        optics, optics_std = self.optics_prior([ANY_SHAPE] * len(self.rangers))
        to_rear_wall = config.maze.room - config.body.rear
        return Prior(
            guess=Unknowns(
                rolling=np.array(rolling),
                optics=optics,
                panels=np.outer(np.zeros_like(_PANEL_STD), panels),
                slips=np.array([(-_START_SHARE * to_rear_wall, 0.0, 0.0)]),
            ),
            std=Unknowns(
                rolling=np.array(rolling_std._replace(gyro=_GYRO_STD if config.gyro else 0.0)),
                optics=optics_std,
                panels=np.outer(_PANEL_STD, panels),
                slips=np.array([(_START_SHARE_STD * to_rear_wall, *_START_STD)]),
            ),
        )

    def optics_prior(self, shapes: Sequence[BeamShape]) -> tuple[Floats, Floats]:
        """Return a guess at `Unknowns.optics` and its standard deviations, given each ranger's shape."""
        pairs = zip(self.rangers.values(), shapes, strict=True)
        priors = np.array([ranger.prior(shape, self.config.driving.period) for ranger, shape in pairs])
        return priors[:, 0], priors[:, 1]

    def described_rangers(self, values: Unknowns) -> dict[str, WallSensor]:
        """Describe each ranger as a fit has found it."""
        rows = zip(self.rangers.items(), values.optics, strict=True)
        return {name: ranger.described(SensorUnknowns(*row)) for (name, ranger), row in rows}

    def described(self, values: Unknowns, noises: list[float]) -> RobotConfig:
        """Return the robot with the wheels, gyro and rangers that a fit has found."""
        rolling = Rolling(*values.rolling.tolist())
        config = self.odometry.described(rolling)
        wheels = updated(config.wheels, track=config.wheels.track * rolling.track)
        gyro = config.gyro and updated(config.gyro, scale=config.gyro.scale * rolling.gyro)
        sensors = dict(config.sensors.named())
        for (name, sensor), noise in zip(self.described_rangers(values).items(), noises, strict=True):
            sensors[name] = updated(sensor, noise=noise) if math.isfinite(noise) else sensor
        return replace(config, wheels=wheels, gyro=gyro, sensors=WallSensors(sensors))


class WheelRecord:
    """What the wheels and the gyro say of a recorded drive, for any values of their unknowns."""

    def __init__(self, model: RobotModel, steps: Sequence[Step]) -> None:
        config = model.config
        self._track = config.wheels.track
        self._replay = model.odometry.replay(steps)
        self._gyro = np.array([step.gyro for step in steps], dtype=float)
        self._windows = np.arange(0, len(steps), round(_WINDOW / config.driving.period))  # their first steps
        rolled = np.array([abs(step.left) + abs(step.right) for step in steps])
        swung = np.abs(np.nan_to_num(self._gyro)) * self._track
        self._compared = (np.add.reduceat(rolled + swung, self._windows) > _MOVING) & bool(config.gyro)

    def motion(self, rolling: Rolling) -> tuple[Floats, Floats]:
        """Find the mm forward and the radians turned in each step. Where the gyro has spoken, it decides."""
        forward, turned = self._by_wheels(rolling)
        return forward, np.where(np.isnan(self._gyro), turned, self._gyro * rolling.gyro)

    def disagreement(self, rolling: Rolling) -> Floats:
        """Find the radians by which the gyro has turned more than the wheels, in each moment of motion."""
        _, turned = self._by_wheels(rolling)
        excess = np.nan_to_num(self._gyro * rolling.gyro - turned)
        return np.asarray(np.add.reduceat(excess, self._windows)[self._compared])

    def _by_wheels(self, rolling: Rolling) -> tuple[Floats, Floats]:
        """Find the mm forward and the radians turned in each step, by the wheels alone."""
        left, right = self._replay(rolling)
        return (left + right) / 2, (right - left) / (self._track * rolling.track)
