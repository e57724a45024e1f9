"""Choosing a rate of control steps that this computer can keep up."""

import math
from collections.abc import Callable
from typing import NamedTuple

from hal import system
from hal.config.sections import LOWEST_RATE, RobotConfig
from hal.motion.dry_run import time_a_step

# Shares of the period that the timed step may take. The drivers, the log and the other threads need about
# twice as much again. Both were tuned with `micromouse bench host`.
_EASY_SHARE = 0.2
_MOST_SHARE = 0.26  # where the rate can be lowered no further
_RATE_STEP = 10  # a lowered rate is a multiple of this, so that it seldom differs from one run to the next


class HostFit(NamedTuple):
    """How a robot's control step fits this computer."""

    asked: RobotConfig
    """The robot as its file describes it."""
    config: RobotConfig
    """The robot as it is run."""
    step_seconds: float

    @property
    def share(self) -> float:
        """The share of the period that a step takes."""
        return self.step_seconds * self.config.driving.rate

    @property
    def is_overloaded(self) -> bool:
        """Whether that is too much even at the lowest rate."""
        return self.share > _MOST_SHARE

    @property
    def is_as_asked(self) -> bool:
        """Whether the robot can be run as its file says."""
        return self.config is self.asked and not self.is_overloaded

    def __str__(self) -> str:
        asked, rate = self.asked.driving.rate, self.config.driving.rate
        took = f"A control step takes {1000 * self.step_seconds:.2f} ms on this computer"
        if self.is_as_asked:
            return f"{took}, or {self.share:.0%} of its period. That fits."
        if self.is_overloaded:
            took += f", which is too long even for {rate:g} steps a second. Runs may end in faults."
        else:
            took += f", which is too long for {asked:g} steps a second."
        if rate == asked:
            return took
        return f"{took} Runs make {rate:g} steps a second, at {rate / asked:.0%} of the file's speeds."


def fit_to_host(config: RobotConfig, stopwatch: Callable[[], float] = system.stopwatch) -> HostFit:
    """Time the control step by the processor's time, and lower its rate until it fits.

    It is timed anew at each rate, since a longer step has more samples to take in.
    """
    fit = HostFit(config, config, time_a_step(config, stopwatch))
    while fit.share > _EASY_SHARE and fit.config.driving.rate > LOWEST_RATE:
        rate = (math.ceil(_EASY_SHARE / fit.step_seconds / _RATE_STEP) - 1) * _RATE_STEP
        slower = config.at_rate(max(rate, LOWEST_RATE))
        fit = HostFit(config, slower, time_a_step(slower, stopwatch))
    return fit
