"""Lowering a robot file's speeds to what the motors, as measured, can reach."""

import math
from collections.abc import Callable
from dataclasses import replace

from hal import causes
from hal.calibration.unknowns import allowed
from hal.config.checks import conflicts
from hal.config.sections import Driving, RobotConfig
from hal.errors import RobotFault

Say = Callable[[str], None]

_HEADROOM = 0.9  # of the weaker motor's speed, by judgement; the rest is for steering


def within_checks(config: RobotConfig, say: Say) -> RobotConfig:
    """Return the robot, with each speed lowered that its motors cannot reach.

    Raise `RobotFault` if it fails the file's checks even so.
    """
    stated = vars(config.driving)
    reachable = {key: max(float(math.floor(most)), _least(key)) for key, most in _reachable(config).items()}
    lowered = {key: most for key, most in reachable.items() if most < math.floor(stated[key])}
    slowed = replace(config, driving=replace(config.driving, **lowered))
    if mistakes := conflicts(slowed):
        listed = "; ".join(f"{key}: {why}" for key, why in mistakes)
        raise RobotFault(
            f"The robot as measured cannot run a maze ({listed}). Check those parts.",
            causes=[causes.MOTOR_POWER],
        )
    if lowered:
        changes = ", ".join(f"{key} from {stated[key]:g} to {most:g}" for key, most in lowered.items())
        say(f"The motors are too weak for [driving], so it is lowered: {changes}.")
    return slowed


def _reachable(config: RobotConfig) -> dict[str, float]:
    """Find the most that the weaker motor allows for each speed of `[driving]`."""
    motors, driving, limits = config.motors, config.driving, config.limits
    fastest = _HEADROOM * min((config.most_volts - each.friction) * gain for gain, each in motors.each())
    # A first-order motor accelerates on the volts that would hold a speed of time_constant * acceleration.
    share = fastest / (limits.search_speed + motors.time_constant * limits.acceleration)
    if share >= 1:
        speed, acceleration = driving.search_speed, driving.acceleration
        spare = fastest - motors.time_constant * limits.acceleration
    else:  # they share the cut, unless one comes to its least
        for_acceleration = (fastest - _least("search_speed")) / motors.time_constant
        acceleration = max(min(share * limits.acceleration, for_acceleration), _least("acceleration"))
        speed = spare = fastest - motors.time_constant * acceleration
    return {
        "search_speed": min(speed, config.wheel_speed),
        "acceleration": acceleration,
        "top_speed": config.wheel_speed,
        "diagonal_speed": config.wheel_speed,
        "turn_rate": math.degrees(spare / (config.wheels.track / 2)),
    }


def _least(key: str) -> float:
    """Look up the least that a robot file may state for a key of `[driving]`."""
    return float(allowed(Driving, key).low)
