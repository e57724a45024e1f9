"""Choosing between the old and the new description, by how far each misses on a drive that was not fitted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hal.config.checks import conflicts
from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.setup.fit import Misses
from hal.setup.guards import missed
from hal.setup.moves import Rolling
from hal.setup.unknowns import Prior, SensorUnknowns, Unknowns

Say = Callable[[str], None]

# Both are judgements.
_POOR = 3.0  # mm by which a score may exceed the file's `noise`; a well described sensor scores about that
_START_DOUBT = 2.0, 2.0, 0.02  # mm, mm and radians

_LEAST_SPEED, _LEAST_ACCELERATION = 50, 200  # mm/s and mm/s²: the least that a robot file may state


def path_prior(
    config: RobotConfig, old: RobotConfig, fitted: Unknowns, start: tuple[float, float, float]
) -> Prior:
    """Make a prior that holds the robot to `config`, and leaves only its path free.

    What no robot file states (the walls' flaws, the samples' age, the veer) is as `fitted` found it.
    The steps' mm are those of `old`.
    """
    size = config.wheels.diameter / old.wheels.diameter
    turn = size * old.wheels.track / config.wheels.track
    rolling = Rolling(size, turn, veer=Rolling(*fitted.rolling).veer)
    sensors = zip(config.sensors.named().values(), fitted.optics, strict=True)
    optics = [SensorUnknowns.stated(sensor, SensorUnknowns(*row).age) for sensor, row in sensors]
    guess = Unknowns(np.array(rolling), np.array(optics), fitted.panels, slips=np.array([start]))
    return Prior(guess, doubt=guess.zeroed()._replace(slips=np.array([_START_DOUBT])))


def better_geometry(
    old: RobotConfig,
    new: RobotConfig,
    old_misses: list[Misses],
    new_misses: list[Misses],
    cells: int,
    say: Say,
) -> RobotConfig:
    """Choose the description with the better wheels and sensors, scored on the same samples.

    Raise `RobotFault` if `new` is poor.
    """
    before = [each.score(other.visible) for each, other in zip(old_misses, new_misses, strict=True)]
    after = [each.score(each.visible) for each in new_misses]
    for (name, sensor), miss in zip(old.sensors.named().items(), after, strict=True):
        if not miss <= sensor.noise + _POOR:  # NaN fails too
            raise missed(name, miss, "in the proof", cells)
    mean_before, mean_after = sum(before) / len(before), sum(after) / len(after)
    better = improves("The wheels and sensors miss the walls", mean_before, mean_after, "mm", say)
    return new if better else old


def improves(what: str, before: float, after: float, unit: str, say: Say) -> bool:
    """Say both scores, and return whether the new one is the lower."""
    verdict = "" if after < before else " The old values are kept."
    say(
        f"{what} by {before:.2f} {unit} with the old values, and by {after:.2f} {unit} with the new.{verdict}"
    )
    return after < before


def within_checks(config: RobotConfig, say: Say) -> RobotConfig:
    """Return the robot, slowed by up to half if its motors are too weak for its file.

    Raise `RobotFault` if it fails the file's checks even so.
    """
    stated = config.driving
    for percent in range(100, 45, -5):
        speed = max(stated.search_speed * percent / 100, _LEAST_SPEED)
        acceleration = max(stated.acceleration * percent / 100, _LEAST_ACCELERATION)
        slowed = replace(config, driving=replace(stated, search_speed=speed, acceleration=acceleration))
        mistakes = conflicts(slowed)
        if not mistakes:
            if percent < 100:
                say(f"The motors are too weak for search_speed and acceleration: both are cut to {percent}%.")
            return slowed
    listed = "; ".join(f"{key}: {why}" for key, why in mistakes)
    raise RobotFault(
        f"The robot as measured cannot run a maze ({listed}). Check those parts.", causes=["motor power"]
    )
