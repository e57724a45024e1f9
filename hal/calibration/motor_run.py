"""Running a motor's model over recorded volts, as odometry does one step at a time."""

import math
from collections.abc import Sequence

import numpy as np

from hal.calibration.corridor import Floats
from hal.calibration.tracker import Step, WheelMotor
from hal.config.sections import RobotConfig

_STRAIGHT = 1e-6  # a bend that is none, but can be divided by


class MotorRun:
    """The volts that one motor was given in these steps, from rest. `wheel` is 0 for the left, or 1."""

    def __init__(self, config: RobotConfig, steps: Sequence[Step], wheel: int) -> None:
        period = config.driving.period
        time, battery, asked = np.array([(step.time, step.battery, step.volts[wheel]) for step in steps]).T
        loss, self._bend = config.power_curve
        self._full = battery - loss
        levels = config.board.duty_steps()
        self._duty = np.rint(levels * _duty(asked / self._full, self._bend)) / levels
        self._seconds = np.diff(time, prepend=time[0] - period)
        self._late = np.minimum(period / self._seconds, 1)  # the share of a step before its command acts
        self._known: dict[tuple[float, ...], Floats] = {}

    def rolled(self, motor: WheelMotor, bend: float | None = None) -> Floats:
        """Predict the mm that the wheel rolls in each step. `bend` is the true one, if not the file's."""
        key = motor.time_constant, motor.friction, motor.breakaway, self._bend if bend is None else bend
        if key not in self._known:
            speeds = np.array(self._speeds(*key))
            self._known[key] = (speeds[:-1] + speeds[1:]) / 2 * self._seconds
        return motor.gain * self._known[key]

    def _speeds(self, time_constant: float, friction: float, breakaway: float, bend: float) -> list[float]:
        """List the speed at the start and after each step, for a gain of 1."""
        given = np.concatenate([[0, 0], self._full * _share(self._duty, bend)])
        acting = self._late * given[:-2] + (1 - self._late) * given[1:-1]
        responses = -np.expm1(-self._seconds / time_constant)
        speed, speeds = 0.0, [0.0]
        for volts, response in zip(acting.tolist(), responses.tolist(), strict=True):
            if speed or abs(volts) > breakaway:
                speed += (volts - speed) * response
            lost = friction * response
            speed = speed - lost if speed > lost else speed + lost if speed < -lost else 0.0
            speeds.append(speed)
        return speeds


def _share(duty: Floats, bend: float) -> Floats:
    """Find the share of the full volts that each duty gives, by `PowerCurve`."""
    bend = bend or _STRAIGHT
    return np.asarray(np.sign(duty) * np.expm1(-bend * np.abs(duty)) / math.expm1(-bend))


def _duty(share: Floats, bend: float) -> Floats:
    """Find the duty that a board sets for each share of the full volts."""
    bend = bend or _STRAIGHT
    size: Floats = np.abs(share).clip(0, 1)
    return np.asarray(-np.sign(share) * np.log1p(size * math.expm1(-bend)) / bend)
