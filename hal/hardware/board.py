"""What `Robot` asks of the electronics."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol, runtime_checkable

from hal.config.sensors import CLASSIC
from hal.model.limits import Limits

Counts = tuple[int, int]
"""The left and right encoder totals."""


class Readings(NamedTuple):
    """A board's raw values at one time; the robot file says what they mean.

    None is "unknown": failed, stale or not fitted.
    """

    time: float
    """When the encoders were read, in seconds. If it has not advanced, there is nothing new."""
    counts: Counts | None
    """The left and right encoder totals; forward is positive. Always None without encoders."""
    ranges: tuple[float | None, ...]
    """The wall sensors, in the file's order. Each sample is given once; infinity means nothing in range."""
    target: float | None = None
    battery: float | None = None
    button: float | None = None
    gyro: float | None = None
    """The raw turn rate in radians a second, left positive."""

    @classmethod
    def of(
        cls,
        time: float,
        counts: Counts | None,
        inputs: Mapping[str, float | None],
        sensors: Iterable[str] = CLASSIC,
    ) -> "Readings":
        """Gather readings from values that are named as in `RobotConfig.inputs`, for these wall `sensors`."""
        get = inputs.get
        return cls(time, counts, tuple(map(get, sensors)), *map(get, ("target", "battery", "button", "gyro")))


class Board(Protocol):
    """A robot's motors and sensors, real or simulated."""

    @property
    def limits(self) -> Limits:
        """The speeds and accelerations that the electronics allow."""

    def read(self) -> Readings:
        """Return the newest readings, without waiting."""

    def set_volts(self, left: float, right: float) -> None:
        """Put these volts on the motors. Forward is positive."""

    def stop(self) -> None:
        """Cut the motors' power now. This raises nothing, even if the board has gone."""

    def close(self) -> None:
        """Stop the motors, and release the hardware."""


@runtime_checkable
class SpeedBoard(Board, Protocol):
    """A board that closes the speed loop itself. `set_volts(0, 0)` lets go of the wheels."""

    def set_speeds(self, speed: float, turn_rate: float) -> None:
        """Drive at a speed in mm/s, and a turn rate in radians a second, left positive."""
