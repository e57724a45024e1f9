"""Finding the motor constants that best explain the volts and the wheels' travel.

Over any span in which a wheel keeps its direction,
mean volts = (mean speed + time constant * mean acceleration) / gain + friction.
The volts are those that were asked for, so the bridge's loss and curve become part of the motor.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hal.config.sections import Motors
from hal.setup.corridor import Floats
from hal.setup.moves import Step
from hal.setup.unknowns import within

# These are judgements.
_TICK = 0.02  # seconds each side of a speed's moment
_SPAN = 8  # ticks: long against the encoders' steps, and short against a start
_SLOWEST = 25.0  # mm/s; below this a wheel may be sticking


class _Spans(NamedTuple):
    """One wheel's means over each span: volts, mm/s and mm/s²."""

    volts: Floats
    speed: Floats
    acceleration: Floats


def fit_motors(motors: Motors, steps: Sequence[Step], size: float = 1.0) -> Motors:
    """Fit the motor constants by weighted least squares. `size` turns the steps' mm into true ones.

    Each is kept within its range in the robot file.
    """
    found = []
    for volts, speed, acceleration in _spans(steps, size):
        terms = np.stack([speed, acceleration, np.sign(speed)], axis=1)
        weight = np.sqrt(np.abs(speed))  # a search is mostly fast, and a calibration mostly slow
        found.append(np.linalg.lstsq(terms * weight[:, None], volts * weight, rcond=None)[0])
    per_speed, per_acceleration, friction = np.array(found).T
    gains = 1 / np.clip(per_speed, 1 / 5000, 1 / 20)
    return replace(
        motors,
        left_gain=float(gains[0]),
        right_gain=float(gains[1]),
        time_constant=within(float(np.mean(per_acceleration * gains)), 0.03, 2),
        friction=within(float(np.mean(friction)), 0, 3),
    )


def volts_missed(motors: Motors, steps: Sequence[Step], size: float) -> float:
    """Measure the mean volts by which these constants miss what the wheels really took."""
    gains = motors.left_gain, motors.right_gain
    misses = []
    for (volts, speed, acceleration), gain in zip(_spans(steps, size), gains, strict=True):
        expected = (speed + motors.time_constant * acceleration) / gain + motors.friction * np.sign(speed)
        misses.append(expected - volts)
    return float(np.abs(np.concatenate(misses)).mean())


def _spans(steps: Sequence[Step], size: float) -> list[_Spans]:
    """Cut the steps into spans, for the left wheel and for the right."""
    time = np.array([step.time for step in steps])
    rolled = np.array([(step.left, step.right) for step in steps])
    volts = np.array([step.volts for step in steps], dtype=float)
    return [_wheel_spans(time, size * np.cumsum(rolled[:, wheel]), volts[:, wheel]) for wheel in (0, 1)]


def _wheel_spans(time: Floats, travel: Floats, volts: Floats) -> _Spans:
    """Resample a wheel's mm and volts at even ticks, and average over each span in which it keeps rolling."""
    ticks = np.arange(time[0], time[-1], _TICK)
    delay = np.median(np.diff(time))  # volts act a step late
    place = np.interp(ticks, time, travel)
    volt_seconds = np.interp(ticks - delay, time[1:], np.cumsum(volts[:-1] * np.diff(time)))
    speed = np.gradient(place, _TICK)
    windows = np.lib.stride_tricks.sliding_window_view(speed, _SPAN + 1)
    rolling = (windows.min(axis=1) > _SLOWEST) | (windows.max(axis=1) < -_SLOWEST)

    def mean_rate(total: Floats) -> Floats:
        return np.asarray((total[_SPAN:] - total[:-_SPAN])[rolling] / (_SPAN * _TICK))

    return _Spans(volts=mean_rate(volt_seconds), speed=mean_rate(place), acceleration=mean_rate(speed))
