"""What `Robot` asks of the electronics."""

from typing import NamedTuple, Protocol

from hal.limits import Limits


class Readings(NamedTuple):
    """Raw values; the robot file says what they mean. None is "unknown": failed, stale or not fitted."""

    time: float
    """When the encoders were read."""
    left: int
    right: int
    """Encoder totals; forward is positive."""
    ranges: tuple[float | None, ...]
    """Left, front and right. Each sample is given once; infinity means nothing in range."""
    target: float | None = None
    battery: float | None = None
    button: float | None = None


class Board(Protocol):
    @property
    def limits(self) -> Limits: ...

    def read(self) -> Readings:
        """The newest readings, without waiting."""

    def set_volts(self, left: float, right: float) -> None: ...

    def stop(self) -> None:
        """Cut the motors' power now."""

    def close(self) -> None: ...
