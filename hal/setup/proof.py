"""Choosing between the old and the new description, by how far each misses on a drive that was not fitted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hal.config.checks import conflicts
from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.setup.fit import Misses
from hal.setup.guards import missed
from hal.setup.unknowns import Prior, SensorUnknowns, Unknowns

Say = Callable[[str], None]

_POOR = 3.0  # mm by which a score may exceed the file's `noise`; a well described sensor scores about that
_START_DOUBT = 2.0, 2.0, 0.02  # mm, mm and radians


def path_prior(
    config: RobotConfig, old: RobotConfig, fitted: Unknowns, start: tuple[float, float, float]
) -> Prior:
    """A prior that holds the robot to `config`, and leaves only its path free.

    What no robot file states (the walls' flaws, the samples' age, the veer) is as `fitted` found it.
    The steps' mm are those of `old`.
    """
    size = config.wheels.diameter / old.wheels.diameter
    rolling = size, size * old.wheels.track / config.wheels.track, fitted.rolling[2]
    sensors = zip(config.sensors.named().values(), fitted.optics, strict=True)
    optics = [SensorUnknowns.stated(sensor, SensorUnknowns(*row).age) for sensor, row in sensors]
    guess = Unknowns(np.array(rolling), np.array(optics), fitted.panels, np.array([start]))
    return Prior(guess, Unknowns(*map(np.zeros_like, guess))._replace(slips=np.array([_START_DOUBT])))


def better_geometry(
    old: RobotConfig,
    new: RobotConfig,
    old_misses: list[Misses],
    new_misses: list[Misses],
    cells: int,
    say: Say,
) -> RobotConfig:
    """Whichever has the better wheels and sensors, on the same samples. `RobotFault` if `new` is poor."""
    chosen = [each.visible for each in new_misses]
    before, after = (list(map(Misses.score, misses, chosen)) for misses in (old_misses, new_misses))
    for (name, sensor), miss in zip(old.sensors.named().items(), after, strict=True):
        if not miss <= sensor.noise + _POOR:
            raise missed(name, miss, "in the proof", cells)
    mean_before, mean_after = sum(before) / len(before), sum(after) / len(after)
    return (
        new if improves("The wheels and sensors miss the walls", mean_before, mean_after, "mm", say) else old
    )


def improves(what: str, before: float, after: float, unit: str, say: Say) -> bool:
    """Whether the new score is the lower one. Says both."""
    verdict = "" if after < before else " The old values are kept."
    say(
        f"{what} by {before:.2f} {unit} with the old values, and by {after:.2f} {unit} with the new.{verdict}"
    )
    return after < before


def within_checks(config: RobotConfig, say: Say) -> RobotConfig:
    """The robot, slowed by up to half if its motors are too weak for its file. `RobotFault` if it fails."""
    stated = config.driving
    for percent in range(100, 45, -5):
        speed = max(stated.search_speed * percent / 100, 50)
        acceleration = max(stated.acceleration * percent / 100, 200)
        slowed = replace(config, driving=replace(stated, search_speed=speed, acceleration=acceleration))
        if not (mistakes := conflicts(slowed)):
            if percent < 100:
                say(f"The motors are too weak for search_speed and acceleration: both are cut to {percent}%.")
            return slowed
    listed = "; ".join(f"{key}: {why}" for key, why in mistakes)
    raise RobotFault(
        f"The robot as measured cannot run a maze ({listed}). Check those parts.", causes=["motor power"]
    )
