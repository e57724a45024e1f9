"""Dead reckoning over a whole recording, for any values of its unknowns. Each kind of odometry is a class.

A prior's standard deviation is about 0.6 of the most by which a robot as first built may be off.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from hal.calibration.motors import driven_speeds, with_motors
from hal.calibration.recording import Recording
from hal.calibration.unknowns import Rolling, updated
from hal.calibration.walls import Floats, Places
from hal.config.sections import RobotConfig

_HELD = Rolling._make(0.0 for _ in Rolling._fields)
_GYRO_STD = 0.025
_SIDE_SLIP, _SIDE_SLIP_STD = 0.007, 0.0035
_FRICTION_STD, _LEAST_FRICTION = 0.8, 0.2  # of the file's friction, or of so many volts if that is more
_OTHER_FRICTIONS = 0.0, 0.15, -0.15, 0.3, -0.3, 0.45, -0.45, 0.6  # volts
_RIPPLE_STD, _USUAL_PLAY = 0.07, 0.012  # radians of a wheel; the second is half of its backlash
_SLIP, _SLIP_COUNTS = 0.4, 0.4  # in mm, or in counts if that is more; found in simulation


class Path(NamedTuple):
    """A series of poses: places as x + iy in mm, and headings in radians."""

    place: Places
    heading: Floats

    @classmethod
    def of(cls, poses: Floats) -> "Path":
        """Make one of rows of x, y and the heading."""
        x, y, heading = poses.T
        return cls(x + 1j * y, heading)

    @property
    def rows(self) -> Floats:
        """The poses as rows of x, y and the heading."""
        return np.column_stack([self.place.real, self.place.imag, self.heading])

    def take(self, indices: object) -> "Path":
        """Pick some of the poses."""
        return Path(*(part[indices] for part in self))  # type: ignore[call-overload]

    def offset_of(self, other: "Path") -> "Path":
        """Express each of the other poses in the frame of the matching one of these."""
        return Path((other.place - self.place) * np.exp(-1j * self.heading), other.heading - self.heading)

    def then(self, offset: "Path") -> "Path":
        """Move each pose by an offset in its own frame."""
        return Path(self.place + offset.place * np.exp(1j * self.heading), self.heading + offset.heading)


class Reckoned(NamedTuple):
    """The dead reckoning of each step."""

    path: Path
    by_wheels: Floats
    """The headings by the wheels alone."""
    turn_scale: float
    """The radians that the wheels count, by the file, for each true one."""


class Reckoning(ABC):
    """How one kind of odometry follows a recording, for a robot that `config` describes."""

    keys: dict[str, tuple[str, ...]]
    """The unknowns that the robot file can state, under the name of the keys that they stand for."""
    slip: float
    """The standard deviation, in mm, of a wheel's travel in one stretch of the path."""
    counts: bool
    """Whether encoders measure the wheels, so that the motors can be fitted to them."""

    def __init__(self, config: RobotConfig, recording: Recording) -> None:
        self._config, self._recording = config, recording

    @abstractmethod
    def rolled(self, rolling: Rolling) -> Floats:
        """Find the mm that each wheel has rolled in each step."""

    def prior(self) -> tuple[Rolling, Rolling]:
        """Return a guess at the unknowns, and their standard deviations."""
        gyro = _GYRO_STD if self._config.gyro else 0.0
        return Rolling(side_slip=_SIDE_SLIP), _HELD._replace(track=0.045, gyro=gyro, side_slip=_SIDE_SLIP_STD)

    def described(self, rolling: Rolling) -> RobotConfig:
        """Return the robot with the values that these unknowns stand for."""
        config = self._config
        wheels = updated(config.wheels, track=config.wheels.track * rolling.track)
        gyro = config.gyro and updated(config.gyro, scale=config.gyro.scale * rolling.gyro)
        return replace(config, wheels=wheels, gyro=gyro)

    def guesses_near(self, rolling: Rolling) -> list[Rolling]:
        """List the values from which to search, if these are the best so far. The likeliest comes first."""
        return [rolling]

    def turns(self, rolling: Rolling) -> tuple[Floats, Floats]:
        """Find the radians of each step by the wheels, and by the gyro wherever that has spoken."""
        left, right = self.rolled(rolling).T
        by_wheels = (right - left) / (self._config.wheels.track * rolling.track)
        stated, recorded = self._config.gyro, self._recording.config.gyro
        if not (stated and recorded):
            return by_wheels, by_wheels
        by_gyro = self._recording.gyro_turn * rolling.gyro * stated.rate(1) / recorded.rate(1)
        return by_wheels, np.where(np.isnan(by_gyro), by_wheels, by_gyro)

    def reckon(self, rolling: Rolling) -> Reckoned:
        """Add the steps up into a pose for each."""
        forward, (by_wheels, turned) = self.rolled(rolling).mean(axis=1), self.turns(rolling)
        heading = np.cumsum(turned)
        cornering = np.abs(forward) * turned / self._recording.seconds**2 / 1000
        course = heading - turned / 2 - rolling.side_slip * cornering
        path = Path(np.cumsum(forward * np.exp(1j * course)), heading)
        return Reckoned(path, np.cumsum(by_wheels), rolling.track / rolling.size if self.counts else 1.0)


class ByEncoders(Reckoning):
    """The fit finds the wheels' size, and each encoder's ripple and backlash."""

    counts = True
    keys = {"wheels.diameter": ("size",), "wheels.track": ("track",), "gyro.scale": ("gyro",)}  # noqa: RUF012

    def __init__(self, config: RobotConfig, recording: Recording) -> None:
        super().__init__(config, recording)
        wheels = config.wheels
        self.slip = max(_SLIP, _SLIP_COUNTS * wheels.mm_per_count)
        self._counted = recording.rolled * wheels.mm_per_count / recording.config.wheels.mm_per_count
        angle = recording.counts * wheels.mm_per_count / (wheels.diameter / 2)
        pressed = np.array([_pressed(each, _USUAL_PLAY * wheels.diameter / 2) for each in self._counted.T]).T
        phases = np.stack([np.sin(angle), np.cos(angle), pressed], axis=1)
        self._shifts = np.nan_to_num(np.diff(phases, axis=0, prepend=phases[:1]))
        self._shifts[recording.begins] = 0

    def rolled(self, rolling: Rolling) -> Floats:
        ahead = np.einsum("spw,pw->sw", self._shifts, np.reshape(rolling[-6:], (3, 2)))
        return np.asarray((self._counted - ahead) * rolling.sizes)

    def prior(self) -> tuple[Rolling, Rolling]:
        guess, std = super().prior()
        radius = self._config.wheels.diameter / 2
        ripple = 0.0 if self._config.encoders == "slotted" else _RIPPLE_STD * radius  # a disc loses its phase
        play = dict.fromkeys(Rolling._fields[-2:], _USUAL_PLAY * radius)
        ripples = dict.fromkeys(Rolling._fields[-6:-2], ripple)
        return guess._replace(**play), std._replace(size=0.04, veer=0.04, **ripples, **play)

    def described(self, rolling: Rolling) -> RobotConfig:
        config = super().described(rolling)
        return replace(config, wheels=updated(config.wheels, diameter=config.wheels.diameter * rolling.size))


class ByMotors(Reckoning):
    """Without encoders the fit finds the motors' constants, by the walls and the gyro alone."""

    keys = {  # noqa: RUF012
        "motors": ("size", "veer", "lag", "left_friction", "right_friction"),
        "wheels.track": ("track",),
        "gyro.scale": ("gyro",),
    }
    slip, counts = 1.5, False

    def __init__(self, config: RobotConfig, recording: Recording) -> None:
        super().__init__(config, recording)
        self._speeds = lru_cache(maxsize=8)(lambda *motor: driven_speeds(config, recording, *motor))

    def rolled(self, rolling: Rolling) -> Floats:
        motors = self.described(rolling).motors
        speeds = [
            gain * self._speeds(wheel, motor.time_constant, motor.friction)
            for wheel, (gain, motor) in enumerate(motors.each())
        ]
        return np.asarray((np.array(speeds) * self._recording.seconds).T)

    def prior(self) -> tuple[Rolling, Rolling]:
        guess, std = super().prior()
        volts = _FRICTION_STD * max(self._config.motors.friction, _LEAST_FRICTION)
        guess = guess._replace(left_friction=volts, right_friction=volts)  # friction is seldom less
        return guess, std._replace(size=0.15, veer=0.22, lag=0.12, left_friction=volts, right_friction=volts)

    def guesses_near(self, rolling: Rolling) -> list[Rolling]:
        """Try other frictions too, since no slope leads back from a turn that meets the wrong walls."""
        left, right = rolling.left_friction, rolling.right_friction
        return [
            rolling._replace(left_friction=left + more, right_friction=right + more)
            for more in _OTHER_FRICTIONS
        ]

    def described(self, rolling: Rolling) -> RobotConfig:
        motors = self._config.motors
        gains = np.multiply((motors.left_gain, motors.right_gain), rolling.sizes)
        frictions = np.add(motors.frictions, (rolling.left_friction, rolling.right_friction))
        measured = with_motors(motors, gains, motors.time_constant * rolling.lag, frictions)
        return replace(super().described(rolling), motors=measured)


def reckoning_of(config: RobotConfig, recording: Recording) -> Reckoning:
    """Pick the kind that a robot has."""
    return (ByMotors if config.encoders == "none" else ByEncoders)(config, recording)


def _pressed(rolled: Floats, play: float) -> list[float]:
    """Find from -1 to 1 which way a wheel's gears are pressed after each step, if they have so much play."""
    return list(accumulate((rolled / play).tolist(), lambda way, moved: max(min(way + moved, 1.0), -1.0)))
