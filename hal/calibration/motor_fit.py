"""Finding the motor constants that best explain the volts and the wheels' travel.

The motors' model is run over the recorded volts, and its travel is held against the encoders'. That needs no
speeds, which coarse counts cannot give. The volts are those that were asked for, so the bridge's loss becomes
part of the motor. So does its curve, unless another `bend` explains the drive much better.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np

from hal.calibration.corridor import Floats
from hal.calibration.motor_run import MotorRun
from hal.calibration.tracker import Rolling, Step, WheelMotor, stated_motors
from hal.calibration.unknowns import within
from hal.config.sections import Motors, RobotConfig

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
_TRIALS = 30  # frictions that are tried for a first guess, and as many volts of breakaway
_GAIN_STD = 0.4  # of a gain's logarithm, in a first guess
_LEAST_STD, _COUNT_STD = (
    0.25,
    0.3,
)  # of a wheel's travel in that guess: in mm, or in counts if that is more
_BREAKAWAYS = 12  # that are tried in a fit
_TINY = 1e-9

_GAINS, _TIME_CONSTANTS, _BENDS = (20, 5000), (0.03, 2), (0, 8)  # what a robot file may state


class MotorRecord:
    """The volts and the counted travel of both wheels."""

    def __init__(
        self, config: RobotConfig, steps: Sequence[Step], rolling: Rolling, size: float = 1.0
    ) -> None:
        """`rolling` has the encoders' ripple, and `size` turns the steps' mm into true ones."""
        self._config = config
        self._runs = [MotorRun(config, steps, wheel) for wheel in (0, 1)]
        period = config.driving.period
        seconds = max(_SPAN, _LEAST_COUNTS * config.wheels.mm_per_count / config.limits.search_speed)
        self._starts = np.arange(0, len(steps), round(seconds / period))  # the first step of each span
        self._seconds = round(seconds / period) * period
        counted = np.array([(step.left, step.right) for step in steps])
        evened = rolling.evened(counted, np.array([step.shifts for step in steps]))
        self._speeds = self._span_speeds(size * evened.T)
        self._rolling = np.abs(self._speeds) > _SLOWEST
        # Each span's weight: a search is mostly fast, and a calibration mostly slow.
        self._pace = np.sqrt(np.abs(self._speeds[self._rolling]))

    def fit(self, start: list[WheelMotor]) -> list[WheelMotor]:
        """Fit both motors behind the file's curve, searching from `start`."""
        motors, bend = start, self._config.power_curve.bend
        for _ in range(2):  # each depends on the other
            motors, _ = self._solve(self._with_breakaways(motors, bend), bend)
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

    def missed(self, section: Motors, known: list[WheelMotor]) -> float:
        """Measure the mean mm/s by which these motors miss the wheels, if they start as the `known` do."""
        config = replace(self._config, motors=section)
        pairs = zip(stated_motors(config), known, strict=True)
        motors = [stated._replace(breakaway=each.breakaway) for stated, each in pairs]
        return self._missed(motors, config.power_curve.bend)

    def _with_breakaways(self, motors: list[WheelMotor], bend: float) -> list[WheelMotor]:
        """Choose each motor's breakaway by trial. A wheel starts or it does not, so there is no slope."""
        for wheel, motor in enumerate(motors):
            trials = [
                [*motors[:wheel], motor._replace(breakaway=volts), *motors[wheel + 1 :]]
                for volts in np.linspace(motor.friction, motor.kick, _BREAKAWAYS).tolist()
            ]
            motors = min(trials, key=lambda trial: self._missed(trial, bend))
        return motors

    def _missed(self, motors: list[WheelMotor], bend: float) -> float:
        return float(np.average(np.abs(self._misses(motors, bend)), weights=self._pace**2))

    def _solve(
        self, start: list[WheelMotor], bend: float, fit_bend: bool = False
    ) -> tuple[list[WheelMotor], float]:
        """Find the motors, and perhaps the bend, by robust least squares, in Gauss-Newton steps."""
        values = _packed(start, bend)
        nudges = _NUDGE * np.eye(len(values))[: None if fit_bend else -1]
        for _ in range(_MOST_ITERATIONS):
            miss, *nudged = (self._misses(*_unpacked(values + nudge, start)) for nudge in (0, *nudges))
            slopes = (miss - np.array(nudged)) / _NUDGE
            weight = self._pace / np.hypot(_WILD * np.median(np.abs(miss)) + _TINY, miss)
            step = np.linalg.lstsq((slopes * weight).T, miss * weight, rcond=None)[0]
            values[: len(step)] += step / max(np.abs(step).max() / _LONGEST_STEP, 1)
            values = _packed(*_unpacked(values, start))  # back within the ranges
            if np.abs(step).max() < _SETTLED:
                break
        return _unpacked(values, start)

    def _misses(self, motors: list[WheelMotor], bend: float) -> Floats:
        """Find the mm/s by which a wheel was faster than its model, in each span in which it rolled."""
        rolled = [run.rolled(motor, bend) for run, motor in zip(self._runs, motors, strict=True)]
        return np.asarray((self._speeds - self._span_speeds(np.array(rolled)))[self._rolling])

    def _span_speeds(self, rolled: Floats) -> Floats:
        """Turn each wheel's mm in each step into its mm/s in each span."""
        return np.asarray(np.add.reduceat(rolled, self._starts, axis=1) / self._seconds)


def guess_motor(
    config: RobotConfig, steps: Sequence[Step], wheel: int, rolled: list[float], kick: float
) -> WheelMotor:
    """Guess a motor's constants from its first few mm, well enough to close its loop.

    `rolled` has its mm in each step, and `kick` the volts by which it had started.
    """
    stated, run = stated_motors(config)[wheel], MotorRun(config, steps, wheel)
    travel = np.cumsum(rolled)
    std = max(_LEAST_STD, 0 if config.encoders == "none" else _COUNT_STD * config.wheels.mm_per_count)
    trials = []
    for friction, breakaway in combinations_with_replacement(np.linspace(0, kick, _TRIALS).tolist(), 2):
        motor = stated._replace(gain=1, friction=friction, breakaway=breakaway, kick=kick)
        shape = np.cumsum(run.rolled(motor))
        gain = within(shape @ travel / (shape @ shape + _TINY), *_GAINS)
        misfit = np.mean(((gain * shape - travel) / std) ** 2)
        surprise = (math.log(gain / stated.gain) / _GAIN_STD) ** 2
        trials.append((misfit + surprise, motor._replace(gain=gain)))
    return min(trials)[1]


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


def _unpacked(values: Floats, start: list[WheelMotor]) -> tuple[list[WheelMotor], float]:
    """Undo `_packed`, keeping the motors within their ranges. They break away as those of `start` do."""
    *gains, time_constant = np.exp(values[:3]).tolist()
    time_constant = within(time_constant, *_TIME_CONSTANTS)
    *frictions, bend = values[3:].tolist()
    motors = [
        motor._replace(gain=within(gain, *_GAINS), time_constant=time_constant, friction=max(friction, 0))
        for motor, gain, friction in zip(start, gains, frictions, strict=True)
    ]
    return motors, bend * _BEND_UNIT
