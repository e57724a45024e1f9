"""What a fit on the way must pass before the robot moves on by it. Each check raises `RobotFault`."""

from collections.abc import Sequence

import numpy as np

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.setup.fit import Misses
from hal.setup.moves import Step
from hal.setup.unknowns import Prior, SensorUnknowns, Unknowns

_LOST = 8.0  # mm by which a score may exceed the file's `noise`: half the room that a turn has to spare
_ENOUGH = 12  # samples, so that a wild one cannot decide a score
_UNLIKELY = 5.0  # doubts: three times as far as a robot as first built is off
_ROUNDING = 1e-9  # for unknowns that have no doubt


def check_alive(config: RobotConfig, steps: Sequence[Step], turned: bool) -> None:
    """Each sensor's reading must have changed. Until the robot has `turned`, the front one need not."""
    for index, name in enumerate(config.sensors.named()):
        if len({step.ranges[index] for step in steps} - {None}) < 2 and (turned or name != "front"):
            raise RobotFault(
                f"The {name} sensor gives no readings, or always the same. Check that the corridor is "
                "closed, then the sensor's cable and `input` with `micromouse robot doctor`.",
                causes=[f"{name} sensor", "placement"],
            )


def check_misses(config: RobotConfig, misses: list[Misses], since: float, where: str, cells: int) -> None:
    """The samples since that time must meet the walls: on the whole, and the last few by themselves."""
    for (name, sensor), each in zip(config.sensors.named().items(), misses, strict=True):
        if name != "front" and each.usable.sum() < _ENOUGH:
            raise _sensor_fault(name, f"The {name} sensor does not see the side wall {where}.", cells)
        recent = each.visible & (each.time >= since)
        if recent.sum() >= _ENOUGH:
            last = recent & (each.time >= each.time[recent][-_ENOUGH])
            if not (miss := max(each.score(recent), each.score(last))) <= sensor.noise + _LOST:
                raise missed(name, miss, where, cells)


def check_likely(config: RobotConfig, values: Unknowns, prior: Prior, where: str, cells: int) -> None:
    """The fit must not have explained the readings by a robot that is nothing like its file."""
    rows = zip(config.sensors.named(), values.optics - prior.guess.optics, prior.doubt.optics, strict=True)
    for name, change, doubt in rows:
        far_off = SensorUnknowns(*(np.abs(change) > _UNLIKELY * doubt + _ROUNDING))
        if far_off.log_scale or far_off.offset or far_off.aim:
            raise _sensor_fault(name, f"The {name} sensor reads nothing like its file says {where}.", cells)
    if (np.abs(values.rolling - prior.guess.rolling) > _UNLIKELY * prior.doubt.rolling + _ROUNDING).any():
        raise RobotFault(
            f"The walls and the wheels disagree {where}. Check that the corridor has {cells} cells "
            "(--cells), and diameter, track and counts_per_turn in [wheels].",
            causes=["placement", "wheel size"],
        )


def missed(name: str, miss: float, where: str, cells: int) -> RobotFault:
    """The fault for a sensor whose score is `miss` mm."""
    seen = f"The {name} sensor's readings miss the walls by {miss:.0f} mm or more {where}."
    return _sensor_fault(name, seen, cells)


def _sensor_fault(name: str, seen: str, cells: int) -> RobotFault:
    return RobotFault(
        f"{seen} Check that the corridor is closed and has {cells} cells (--cells), that the robot began in "
        "an end cell, facing along it, and the sensor's cable, mounting, place, angle and `response`.",
        causes=["placement", f"{name} sensor"],
    )
