"""Driving one wheel in the air, at rising volts."""

import statistics
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.rig import Rig

SIDES = "left", "right"

# These are judgements.
_FIRST_SPEED = 250.0  # mm/s that the first volts should give, by the robot's file
_RISE = 1.5  # from one try's volts to the next
_SPIN_SECONDS, _COAST_SECONDS = 0.8, 0.3  # for which a motor is driven, and then left to stop
_KICK_SECONDS = 0.02  # after which a wheel that cannot keep turning has only twitched
_LEAST_SPEED = 15.0  # mm/s that count as turning


class Spin(NamedTuple):
    """What the encoders made of some volts on one motor."""

    volts: float
    speeds: dict[str, float]
    """Each side's steady mm/s. It is empty without encoders."""

    @property
    def counting(self) -> str | None:
        """The side whose encoder counted most, if either counted."""
        sides = [side for side, speed in self.speeds.items() if abs(speed) >= _LEAST_SPEED]
        return max(sides, key=lambda side: abs(self.speeds[side]), default=None)


def stated_gain(config: RobotConfig, side: str) -> float:
    """Get one motor's mm/s a volt, as the file has it."""
    return config.motors.left_gain if side == "left" else config.motors.right_gain


def rising_volts(config: RobotConfig, side: str) -> list[float]:
    """List the volts at which to try a motor: from a gentle start, to all that it may have."""
    most = config.most_volts
    ladder = [min(config.motors.friction + _FIRST_SPEED / stated_gain(config, side), most / _RISE)]
    while ladder[-1] * _RISE**1.5 < most:  # so the last step is no tiny one
        ladder.append(ladder[-1] * _RISE)
    return [*ladder, most]


def spin_wheel(rig: Rig, side: str, volts: float, kick: float = 0.0) -> Spin:
    """Drive one motor forwards for a moment, and let it stop. It is started with `kick` volts, if more."""
    times, counts = [], []
    kick_steps = round(_KICK_SECONDS / rig.config.driving.period)
    for index, readings in enumerate(rig.steps(_SPIN_SECONDS)):
        given = max(volts, kick) if index < kick_steps else volts
        rig.board.set_volts(*(given if each == side else 0 for each in SIDES))
        if readings.counts:
            times.append(readings.time)
            counts.append(readings.counts)
    rig.idle(_COAST_SECONDS)

    steady = len(times) // 3  # by then a wheel in the air is up to speed
    if not steady:
        return Spin(volts, {})
    scale, speeds = rig.config.wheels.mm_per_count, {}
    for each, totals in zip(SIDES, zip(*counts[steady:], strict=True), strict=True):
        speeds[each] = scale * statistics.linear_regression(times[steady:], totals).slope
    return Spin(volts, speeds)
