"""What a fit on the way must pass before the robot moves on by it. Each check raises `RobotFault`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hal.calibration.corridor import Floats
from hal.calibration.fit import Misses
from hal.calibration.tracker import Step
from hal.calibration.unknowns import Prior, SensorUnknowns, Unknowns
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.errors import RobotFault

# These limits are judgements, each for the reason given.
_LOST = 8.0  # mm by which a score may exceed the file's `noise`: half the room that a turn has to spare
_ENOUGH = 12  # samples, so that a wild one cannot decide a score
_SKEW, _SONAR_SKEW = 55.0, 5.0  # degrees off square; a hand adds 8°, and the wall must still be seen
_UNLIKELY = 5.0  # doubts: three times as far as a robot as first built is off

_ROUNDING = 1e-9  # for unknowns that have no doubt


def faces_side(sensor: WallSensor) -> bool:
    """Tell whether a sensor is sure to measure a side wall, on a robot that faces along the corridor."""
    return sensor.is_ranger and abs(abs(sensor.angle) - 90) <= (
        _SONAR_SKEW if sensor.kind == "sonar" else _SKEW
    )


def check_alive(config: RobotConfig, steps: Sequence[Step], turned: bool) -> None:
    """Check that each ranger's reading has changed. Until the robot has `turned`, only those of the sides."""
    for index, (name, sensor) in enumerate(config.sensors.named().items()):
        if not (faces_side(sensor) or (turned and sensor.is_ranger)):
            continue
        different_readings = {step.ranges[index] for step in steps} - {None}
        if different_readings == {0} and sensor.response == "reflective" and not turned:
            continue  # a slanted wall may be too dim for its converter
        if len(different_readings) < 2:
            raise RobotFault(
                f"The {name} sensor gives no readings, or always the same. Check that the corridor is "
                "closed, then the sensor's cable and `input` with `micromouse robot doctor`.",
                causes=[f"{name} sensor", "placement"],
            )


def check_misses(config: RobotConfig, misses: list[Misses], since: float, where: str, cells: int) -> None:
    """Check that the samples since that time meet the walls: on the whole, and the last few alone."""
    for (name, sensor), each in zip(config.sensors.rangers().items(), misses, strict=True):
        if faces_side(sensor) and each.usable.sum() < min(_ENOUGH, len(each.time) / 2):
            raise _sensor_fault(name, f"The {name} sensor does not see the side wall {where}.", cells)
        recent = each.visible & (each.time >= since)
        if recent.sum() >= _ENOUGH:
            last = recent & (each.time >= each.time[recent][-_ENOUGH])
            miss = max(each.score(recent), each.score(last))
            if not miss <= sensor.noise + _LOST:  # NaN fails too
                raise missed(name, miss, where, cells)


def check_likely(config: RobotConfig, values: Unknowns, prior: Prior, where: str, cells: int) -> None:
    """Check that the fit has not explained the readings by a robot that is nothing like its file."""
    rows = zip(config.sensors.rangers(), values.optics - prior.guess.optics, prior.std.optics, strict=True)
    for name, change, std in rows:
        far_off = SensorUnknowns(*_is_unlikely(change, std))
        if far_off.log_scale or far_off.offset or far_off.aim:
            raise _sensor_fault(name, f"The {name} sensor reads nothing like its file says {where}.", cells)
    if _is_unlikely(values.rolling - prior.guess.rolling, prior.std.rolling).any():
        counted = config.encoders != "none"
        keys = "diameter, track and counts_per_turn in [wheels]" if counted else "the track, and [motors]"
        raise RobotFault(
            f"The walls and the wheels disagree {where}. Check that the corridor has {cells} cells "
            f"(--cells), and {keys}{', and the scale in [gyro]' if config.gyro else ''}.",
            causes=["placement", "wheel size"],
        )


def missed(name: str, miss: float, where: str, cells: int) -> RobotFault:
    """Make the fault for a sensor whose score is `miss` mm."""
    seen = f"The {name} sensor's readings miss the walls by {miss:.0f} mm or more {where}."
    return _sensor_fault(name, seen, cells)


def _is_unlikely(change: Floats, std: Floats) -> NDArray[np.bool_]:
    """Tell for each unknown whether it has moved too far from its guess to be believed."""
    return np.abs(change) > _UNLIKELY * std + _ROUNDING


def _sensor_fault(name: str, seen: str, cells: int) -> RobotFault:
    return RobotFault(
        f"{seen} Check that the corridor is closed and has {cells} cells (--cells), that the robot began in "
        "an end cell, facing along it, and the sensor's cable, mounting, place, angle and `response`.",
        causes=["placement", f"{name} sensor"],
    )
