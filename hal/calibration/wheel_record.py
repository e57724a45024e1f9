"""What the wheels and the gyro say of a recorded drive, for any values of their unknowns."""

from collections.abc import Sequence

import numpy as np

from hal.calibration.corridor import Floats
from hal.calibration.motor_fit import modelled_motors
from hal.calibration.motor_run import MotorRun
from hal.calibration.tracker import Rolling, Step
from hal.config.sections import RobotConfig

# Both are judgements.
_WINDOW = 0.4  # seconds over which the two are compared: several counts of a slotted disc
_MOVING = 1.0  # mm of a wheel in a window


class WheelRecord:
    """The dead reckoning of these steps. Without encoders it is that of the motors' model."""

    def __init__(self, config: RobotConfig, steps: Sequence[Step]) -> None:
        self._config = config
        period = config.driving.period
        self._counted = np.array([(step.left, step.right) for step in steps])
        self._shifts = np.array([step.shifts for step in steps])
        self._gyro = np.array([step.gyro for step in steps], dtype=float)
        self._runs = [MotorRun(config, steps, wheel) for wheel in (0, 1) if config.encoders == "none"]
        self._windows = np.arange(0, len(steps), round(_WINDOW / period))  # the first step of each
        swung = np.nan_to_num(self._gyro) * config.wheels.track
        travel = np.add.reduceat(np.abs(self._counted).sum(axis=1) + np.abs(swung), self._windows)
        self._compared = (travel > _MOVING) & bool(config.gyro)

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
        if self._runs:
            motors = modelled_motors(self._config, rolling)
            left, right = (run.rolled(motor) for run, motor in zip(self._runs, motors, strict=True))
        else:
            evened = rolling.evened(self._counted, self._shifts)
            left, right = (evened * rolling.sizes).T
        return (left + right) / 2, (right - left) / (self._config.wheels.track * rolling.track)
