"""Finding the motor constants that best explain the volts and the wheels' travel.

The motors' model is run over the recorded volts, and its travel is held against the encoders'. That needs no
speeds, which coarse counts cannot give. The volts are those that were asked for, so the bridge's loss becomes
part of the motor. So does its curve, unless another `bend` explains the drive much better.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hal.config.sections import Motors, RobotConfig
from hal.setup.corridor import Floats
from hal.setup.motor_run import MotorRun
from hal.setup.tracker import Rolling, Step, WheelMotor, stated_motors
from hal.setup.unknowns import within

# These are judgements.
_SPAN = 0.16  # seconds: long against the encoders' steps, and short against a start
_LEAST_COUNTS = 6  # in a span at search speed, or the span is made longer
_SLOWEST = 25.0  # mm/s; below this a wheel may be sticking
_WILD = 4.0  # times the median miss, at which a span has half its weight
_MOST_ITERATIONS, _SETTLED = 15, 0.002
_LONGEST_STEP = 0.5  # of an unknown in one iteration, since slopes hold only nearby
_NUDGE = 1e-3  # for slopes by finite differences
_BEND_UNIT = 4.0  # so that a step of the bend does about as much as one of the others
_LEAST_BEND = 1.0  # from the file's; a battery's sag looks like a smaller one
_BEND_GAIN = 0.96  # of the misses, that another bend must come below
_FRICTIONS = 40  # that are tried for a first guess
_GAIN_DOUBT = 0.5  # of a gain's logarithm, in a first guess
_LEAST_DOUBT = 0.3  # mm, of a wheel's travel
_TINY = 1e-9

_GAINS, _TIME_CONSTANTS, _BENDS = (20, 5000), (0.03, 2), (0, 8)  # what a robot file may state


class MotorRecord:
    """The volts and the counted travel of both wheels. `size` turns the steps' mm into true ones."""

    def __init__(self, config: RobotConfig, steps: Sequence[Step], size: float = 1.0) -> None:
        self._config = config
        self._runs = [MotorRun(config, steps, wheel) for wheel in (0, 1)]
        period = config.driving.period
        seconds = max(_SPAN, _LEAST_COUNTS * config.wheels.mm_per_count / config.limits.search_speed)
        self._starts = np.arange(0, len(steps), round(seconds / period))  # the first step of each span
        self._seconds = round(seconds / period) * period
        self._speeds = self._span_speeds(size * np.array([(step.left, step.right) for step in steps]).T)
        self._rolling = np.abs(self._speeds) > _SLOWEST
        # Each span's weight: a search is mostly fast, and a calibration mostly slow.
        self._pace = np.sqrt(np.abs(self._speeds[self._rolling]))

    def fit(self, start: list[WheelMotor]) -> list[WheelMotor]:
        """Fit both motors behind the file's curve, searching from `start`."""
        motors, _ = self._solve(start, self._config.power_curve.bend)
        return motors

    def fit_section(self, start: list[WheelMotor]) -> Motors:
        """Fit `[motors]`, with another `bend` only if the drive clearly shows one."""
        section, stated = self._config.motors, self._config.power_curve.bend
        plain = self.fit(start)
        bent, bend = self._solve(plain, stated, fit_bend=True)
        bent, bend = self._solve(bent, within(bend, *_BENDS))
        better = self._missed(bent, bend) < _BEND_GAIN * self._missed(plain, stated)
        if better and abs(bend - stated) >= _LEAST_BEND:
            return as_section(replace(section, bend=bend), bent)
        return as_section(section, plain)

    def missed(self, section: Motors) -> float:
        """Measure the mean mm/s by which these motors miss what the wheels really did."""
        config = replace(self._config, motors=section)
        return self._missed(stated_motors(config), config.power_curve.bend)

    def _missed(self, motors: list[WheelMotor], bend: float) -> float:
        return float(np.average(np.abs(self._misses(motors, bend)), weights=self._pace**2))

    def _solve(
        self, start: list[WheelMotor], bend: float, fit_bend: bool = False
    ) -> tuple[list[WheelMotor], float]:
        """Find the motors, and perhaps the bend, by robust least squares, in Gauss-Newton steps."""
        values = _packed(start, bend)
        nudges = _NUDGE * np.eye(len(values))[: None if fit_bend else -1]
        for _ in range(_MOST_ITERATIONS):
            miss = self._misses(*_unpacked(values))
            slopes = np.array([miss - self._misses(*_unpacked(values + nudge)) for nudge in nudges]) / _NUDGE
            weight = self._pace / np.hypot(_WILD * np.median(np.abs(miss)) + _TINY, miss)
            step = np.linalg.lstsq((slopes * weight).T, miss * weight, rcond=None)[0]
            values[: len(step)] += step / max(np.abs(step).max() / _LONGEST_STEP, 1)
            values = _packed(*_unpacked(values))  # back within the ranges
            if np.abs(step).max() < _SETTLED:
                break
        return _unpacked(values)

    def _misses(self, motors: list[WheelMotor], bend: float) -> Floats:
        """Find the mm/s by which a wheel was faster than its model, in each span in which it rolled."""
        rolled = [run.rolled(motor, bend) for run, motor in zip(self._runs, motors, strict=True)]
        return np.asarray((self._speeds - self._span_speeds(np.array(rolled)))[self._rolling])

    def _span_speeds(self, rolled: Floats) -> Floats:
        """Turn each wheel's mm in each step into its mm/s in each span."""
        return np.asarray(np.add.reduceat(rolled, self._starts, axis=1) / self._seconds)


def guess_motors(config: RobotConfig, steps: Sequence[Step]) -> list[WheelMotor]:
    """Guess each motor's gain and friction from its first few mm, well enough to close its loop."""
    guesses = []
    travels = np.cumsum([(step.left, step.right) for step in steps], axis=0).T
    doubt = max(config.wheels.mm_per_count, _LEAST_DOUBT)
    for wheel, stated in enumerate(stated_motors(config)):
        run = MotorRun(config, steps, wheel)
        most = max(step.volts[wheel] for step in steps)
        trials = []
        for friction in np.linspace(0, 0.95 * most, _FRICTIONS).tolist():
            shape = np.cumsum(run.rolled(stated._replace(gain=1, friction=friction)))
            gain = within(shape @ travels[wheel] / (shape @ shape + _TINY), *_GAINS)
            misfit = np.sum(((gain * shape - travels[wheel]) / doubt) ** 2)
            surprise = (math.log(gain / stated.gain) / _GAIN_DOUBT) ** 2
            trials.append((misfit + surprise, stated._replace(gain=gain, friction=friction)))
        guesses.append(min(trials)[1])
    return guesses


def modelled_motors(config: RobotConfig, rolling: Rolling) -> list[WheelMotor]:
    """List the motors of a robot without encoders, as the fit of its path has found them."""
    frictions = rolling.left_friction, rolling.right_friction
    return [
        WheelMotor(motor.gain * size, motor.time_constant * rolling.lag, friction)
        for motor, size, friction in zip(stated_motors(config), rolling.sizes, frictions, strict=True)
    ]


def as_section(section: Motors, motors: list[WheelMotor]) -> Motors:
    """Return `[motors]` with these two, each value kept within its range in the robot file."""
    left, right = motors
    return replace(
        section,
        left_gain=within(left.gain, *_GAINS),
        right_gain=within(right.gain, *_GAINS),
        time_constant=within((left.time_constant + right.time_constant) / 2, *_TIME_CONSTANTS),
        friction=within((left.friction + right.friction) / 2, 0, 3),
        friction_gap=within(right.friction - left.friction, -4, 4),
    )


def _packed(motors: list[WheelMotor], bend: float) -> Floats:
    """Join the fit's unknowns into a vector. What must stay positive is a logarithm."""
    left, right = motors
    logarithms = np.log([left.gain, right.gain, left.time_constant])
    return np.array([*logarithms, left.friction, right.friction, bend / _BEND_UNIT])


def _unpacked(values: Floats) -> tuple[list[WheelMotor], float]:
    """Undo `_packed`, keeping the motors within their ranges."""
    *gains, time_constant = np.exp(values[:3]).tolist()
    *frictions, bend = values[3:].tolist()
    motors = [
        WheelMotor(within(gain, *_GAINS), within(time_constant, *_TIME_CONSTANTS), max(friction, 0))
        for gain, friction in zip(gains, frictions, strict=True)
    ]
    return motors, bend * _BEND_UNIT
