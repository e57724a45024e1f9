"""Finding the motors' constants from their duties and the wheels' travel.

A motor obeys  volts = (v + T dv/dt) / K + f sign v.  Both sides are averaged over a smooth window, in which
the wheel turns one way. That needs no speeds, which coarse counts cannot give, and leaves a regression.
The bridge's loss becomes part of the motor. So does its curve, unless another `bend` fits much better.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from hal.calibration.recording import Recording
from hal.calibration.unknowns import updated
from hal.calibration.walls import Flags, Floats
from hal.config.sections import Motors, RobotConfig

# These are judgements.
_WINDOW = 0.24  # seconds at least
_COUNTS = 25, 60  # in a window, at search speed. With fewer, a disc's ripple makes the gain seem too high.
_WINDOWS = 40  # that the whole record should have room for, before they get more than the fewest counts
_TICK = 0.005  # seconds between the points of a window
_SLOWEST = 20.0  # mm/s; below this a wheel may be sticking
_WILD, _COARSE_WILD = 0.1, 0.3  # volts from which a window counts for less
_PRIOR_STD = 0.3, 0.3, 0.3, 0.8, 0.8, 0.01  # see `_packed`
_BENDS, _BEND_GAIN = range(9), 0.8  # that are tried, and the share of the misses that another must come below
_STRAIGHT = 1e-6  # a bend that is none, but can be divided by


def given_volts(config: RobotConfig, recording: Recording) -> Floats:
    """Find the volts that each motor has had in each step, by this file's `PowerCurve`."""
    (loss, bend), duty = config.power_curve, recording.duty
    bend = bend or _STRAIGHT
    is_known = bool(config.battery.input) & (recording.battery > config.battery.volts / 2)
    battery = np.where(is_known, recording.battery, config.battery.volts)
    return np.asarray(
        (battery - loss)[:, None] * np.sign(duty) * np.expm1(-bend * np.abs(duty)) / math.expm1(-bend)
    )


def driven_speeds(
    config: RobotConfig, recording: Recording, wheel: int, time_constant: float, friction: float
) -> Floats:
    """Run a motor's model over its volts, with a gain of 1. Returns its mean speed in each step."""
    responses = -np.expm1(-recording.seconds / time_constant)
    steps = given_volts(config, recording)[:, wheel].tolist(), responses.tolist(), recording.begins.tolist()
    speed, speeds = 0.0, []
    for volts, response, begins in zip(*steps, strict=True):
        before = 0.0 if begins else speed
        free, lost = before + (volts - before) * response, friction * response
        speed = free - lost if free > lost else free + lost if free < -lost else 0.0
        speeds.append((before + speed) / 2)
    return np.array(speeds)


def with_motors(
    section: Motors, gains: Iterable[float], time_constant: float, frictions: Iterable[float]
) -> Motors:
    """Return `[motors]` with these left and right values, each kept within its range in the robot file."""
    (left_gain, right_gain), (left, right) = gains, (max(each, 0) for each in frictions)
    return updated(
        section,
        left_gain=left_gain,
        right_gain=right_gain,
        time_constant=time_constant,
        friction=(left + right) / 2,
        friction_gap=right - left,
    )


class Windows(NamedTuple):
    """The means over each window in which a wheel has turned one way."""

    time: Floats
    wheel: Floats
    """0 for the left, or 1."""
    volts: Floats
    volts_rate: Floats
    speed: Floats
    acceleration: Floats

    @classmethod
    def of(cls, config: RobotConfig, runs: Sequence[tuple[Recording, Floats]]) -> "Windows":
        """Gather them from recordings, each with the true mm that its wheels have rolled in each step."""
        mm_per_count = config.wheels.mm_per_count
        all_counts = sum(np.abs(rolled).mean(axis=1).sum() for _, rolled in runs) / mm_per_count
        counts = float(np.clip(all_counts / _WINDOWS, *_COUNTS))
        seconds = max(_WINDOW, counts * mm_per_count / config.limits.search_speed)
        ticks = np.arange(0, seconds, _TICK)
        weights = np.hanning(len(ticks) - 1) ** 2
        weights /= weights.sum()
        mean, growth = weights / _TICK, -np.gradient(weights) / _TICK**2
        found = []
        for recording, rolled in runs:
            time = recording.time
            times = np.arange(time[0], time[-1] - seconds, seconds / 3)[:, None] + ticks
            robots = np.interp(times[:, [0, -1]], time, np.cumsum(recording.begins))
            impulses = given_volts(config, recording) * recording.seconds[:, None]
            for wheel in (0, 1):
                travel = np.interp(times, time, np.cumsum(rolled[:, wheel]))
                volts, speed = np.diff(np.interp(times, time, np.cumsum(impulses[:, wheel]))), np.diff(travel)
                quarters = np.diff(travel[:, :: (len(ticks) - 1) // 4]) * np.sign(speed @ mean)[:, None]
                turns = (quarters.min(axis=1) > _SLOWEST * seconds / 4) & (robots[:, 0] == robots[:, 1])
                means = volts @ mean, volts @ growth, speed @ mean, speed @ growth
                columns = np.array([times[:, 0], np.full(len(times), wheel), *means])
                found.append(columns[:, turns & np.isfinite(columns).all(axis=0)])
        return cls(*np.hstack(found))

    def only(self, chosen: Flags) -> "Windows":
        """Pick some of them."""
        return Windows(*(column[chosen] for column in self))

    def misses(self, values: Floats) -> Floats:
        """Find the volts by which each has had more than motors with these `values` need."""
        wheel, (*gains, time_constant) = self.wheel.astype(int), np.exp(values[:3])
        needed = (self.speed + time_constant * self.acceleration) / np.array(gains)[wheel]
        frictions, delay = values[3:5], values[5]
        return np.asarray(
            self.volts - delay * self.volts_rate - needed - frictions[wheel] * np.sign(self.speed)
        )

    def missed(self, motors: Motors) -> float:
        """Measure the median volts by which these motors miss."""
        return float(np.median(np.abs(self.misses(_packed(motors))))) if len(self.time) else math.inf

    def fit(self, config: RobotConfig) -> tuple[Motors, float]:
        """Fit both motors. Also returns the standard deviation of the less certain gain, as a share."""
        stated = config.motors
        guess, wild = _packed(stated), _COARSE_WILD if config.has_coarse_encoders else _WILD

        def residuals(values: Floats) -> Floats:
            return np.concatenate([np.arcsinh(self.misses(values) / wild), (values - guess) / _PRIOR_STD])

        found = least_squares(residuals, guess)
        *gains, time_constant = np.exp(found.x[:3])
        variances = np.diag(np.linalg.pinv(found.jac.T @ found.jac))
        return with_motors(stated, gains, time_constant, found.x[3:5]), math.sqrt(variances[:2].max())


def likeliest_curve(config: RobotConfig, runs: Sequence[tuple[Recording, Floats]]) -> RobotConfig:
    """Return the robot with another `bend`, if the recordings clearly show one."""

    def missed(robot: RobotConfig) -> float:
        windows = Windows.of(robot, runs)
        return windows.missed(windows.fit(robot)[0])

    others = [replace(config, motors=replace(config.motors, bend=float(bend))) for bend in _BENDS]
    least, best = min(((missed(each), each) for each in others), key=lambda pair: pair[0])
    differs = abs(best.power_curve.bend - config.power_curve.bend) >= 1  # a battery's sag looks like less
    return best if differs and least < _BEND_GAIN * missed(config) else config


def _packed(motors: Motors) -> Floats:
    """List the unknowns: the logarithms of the gains and of the time constant, the frictions, and a delay.

    That is the seconds by which a command acts later than one step. No key states it, but it would bias them.
    """
    return np.array(
        [*np.log([motors.left_gain, motors.right_gain, motors.time_constant]), *motors.frictions, 0]
    )
