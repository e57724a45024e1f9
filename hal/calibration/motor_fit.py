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
from hal.calibration.tracker import Step
from hal.calibration.unknowns import Rolling, WheelMotor, stated_motors, updated, within
from hal.config.sections import Motors, RobotConfig
from hal.drivers.supply import Supply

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
_LEAST_STD = 0.25  # mm of a wheel's travel in that guess
_BREAKAWAYS = 12  # that are tried in a fit
_TINY = 1e-9
_STRAIGHT = 1e-6  # a bend that is none, but can be divided by


class MotorRun:
    """The volts that one motor was given in these steps, from rest. `wheel` is 0 for the left, or 1."""

    def __init__(self, config: RobotConfig, steps: Sequence[Step], wheel: int) -> None:
        period = config.driving.period
        time, battery, asked = np.array([(step.time, step.battery, step.volts[wheel]) for step in steps]).T
        loss, self._bend = config.power_curve
        self._full = battery - loss
        supply = Supply(config)
        duties = np.array([supply.duty(share) for share in (asked / self._full).tolist()])
        self._duty = np.rint(supply.steps * duties) / supply.steps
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
        bent, bend = self._solve(bent, within(Motors, "bend", bend))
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
    config: RobotConfig, steps: Sequence[Step], wheel: int, rolled: list[float], std: float, kick: float
) -> WheelMotor:
    """Guess a motor's constants from its first few mm, well enough to close its loop.

    `rolled` has its mm in each step, whose running total has the standard deviation `std`.
    `kick` is the volts by which it had started.
    """
    stated, run = stated_motors(config)[wheel], MotorRun(config, steps, wheel)
    travel = np.cumsum(rolled)
    trials = []
    for friction, breakaway in combinations_with_replacement(np.linspace(0, kick, _TRIALS).tolist(), 2):
        motor = stated._replace(gain=1, friction=friction, breakaway=breakaway, kick=kick)
        shape = np.cumsum(run.rolled(motor))
        gain = within(Motors, "left_gain", shape @ travel / (shape @ shape + _TINY))
        misfit = np.mean(((gain * shape - travel) / max(std, _LEAST_STD)) ** 2)
        surprise = (math.log(gain / stated.gain) / _GAIN_STD) ** 2
        trials.append((misfit + surprise, motor._replace(gain=gain)))
    return min(trials)[1]


def as_section(section: Motors, motors: list[WheelMotor]) -> Motors:
    """Return `[motors]` with these two, each value kept within its range in the robot file."""
    left, right = motors
    return updated(
        section,
        left_gain=left.gain,
        right_gain=right.gain,
        time_constant=(left.time_constant + right.time_constant) / 2,
        friction=(left.friction + right.friction) / 2,
        friction_gap=right.friction - left.friction,
    )


def _packed(motors: list[WheelMotor], bend: float) -> Floats:
    """Join the fit's unknowns into a vector. What must stay positive is a logarithm."""
    left, right = motors
    logarithms = np.log([left.gain, right.gain, left.time_constant])
    return np.array([*logarithms, left.friction, right.friction, bend / _BEND_UNIT])


def _unpacked(values: Floats, start: list[WheelMotor]) -> tuple[list[WheelMotor], float]:
    """Undo `_packed`, keeping the motors within their ranges. They break away as those of `start` do."""
    *gains, time_constant = np.exp(values[:3]).tolist()
    gains = [within(Motors, "left_gain", gain) for gain in gains]
    time_constant = within(Motors, "time_constant", time_constant)
    *frictions, bend = values[3:].tolist()
    motors = [
        motor._replace(gain=gain, time_constant=time_constant, friction=max(friction, 0))
        for motor, gain, friction in zip(start, gains, frictions, strict=True)
    ]
    return motors, bend * _BEND_UNIT


def _share(duty: Floats, bend: float) -> Floats:
    """Find the share of the full volts that each duty gives, by `PowerCurve`."""
    bend = bend or _STRAIGHT
    return np.asarray(np.sign(duty) * np.expm1(-bend * np.abs(duty)) / math.expm1(-bend))
