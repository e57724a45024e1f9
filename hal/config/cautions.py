"""Values of a robot file that can work, but are more often a slip."""

import math
from collections.abc import Iterator

from hal.config.ceilings import UNITS, ceilings
from hal.config.schema import Mistake
from hal.config.sections import RobotConfig


class RobotFileWarning(UserWarning):
    """A robot file can be used, but may not say what was meant. The message names the key and its place."""


def cautions(config: RobotConfig) -> list[Mistake]:
    """List the keys that may not do what was meant, each with why."""
    return [*_lowered_limits(config), *_crossed_sensors(config)]


def _lowered_limits(config: RobotConfig) -> Iterator[Mistake]:
    """Find the limits that the robot keeps below the file's values."""
    for key, ceiling in ceilings(config).items():
        asked = getattr(config.driving, key)
        if ceiling.holds(asked):
            yield (
                f"driving.{key}",
                f"is in effect {math.floor(ceiling.value)} {UNITS[key]}: {ceiling.why(asked)}",
            )


def _crossed_sensors(config: RobotConfig) -> Iterator[Mistake]:
    """Find the side sensors that sit on one side of the robot and look to the other."""
    for name, sensor in config.sensors.named().items():
        if sensor.looks_aside and sensor.angle * sensor.y < 0:
            looks, sits = ("left", "right") if sensor.angle > 0 else ("right", "left")
            seen = f"it looks {looks} but sits on the {sits}, since y counts to the left"
            yield f"sensors.{name}.y", f"{seen}. Unless it looks across the robot, set y = {-sensor.y:g}"
