"""What all kinds of odometry share: from a step's counts, volts and turn rate to the filter's prediction."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, NamedTuple

from hal import causes
from hal.causes import Cause
from hal.config.sections import RobotConfig
from hal.drivers.board import Counts, Readings, Volts
from hal.estimation.filter.pose_filter import PoseFilter
from hal.estimation.filter.wheel_errors import EncoderErrors, WheelErrors
from hal.estimation.odometry.gyro import Gyro

_STILL_MM = 1e-6
_STILL_SECONDS = 0.06  # without a wheel turning, after which they stand still; tuned in simulation

GapShape = Callable[[float, float, float], list[tuple[float, float]]]
"""Takes the seconds of some missed steps, and the mm that the left and the right wheel have rolled in them.
Splits those mm into pieces, in their order."""


class Slip(NamedTuple):
    """A step in which a wheel has hopped or skidded."""

    mm: float
    """How far the rims have turned beyond their travel, both together."""
    speeds: tuple[float, float]
    """The mm/s that the left and the right wheel will have once they grip."""
    rim_speed: float
    """The mm/s of the rim that turns faster."""


class Handling(NamedTuple):
    """How the robot answers its steering, as far as that has been learned."""

    side_slip: float = 0.0
    """The radians by which the body runs wide of its heading, for each mm/s² of cornering."""
    veer: float = 0.0
    """The curvature, to the left, that it drives when it is told to go straight."""
    turn_scale: float = 1.0
    """The turn that it makes, over the one that it is told to."""


class Travel(NamedTuple):
    """What the robot has done since the last step."""

    left: float
    right: float
    """The mm of each wheel, as well as they are known. The wheel loop is closed on these."""
    seconds: float
    by_wheels: float
    by_gyro: float | None
    """The radians of its turn, by each."""
    spans_a_gap: bool = False
    """Whether steps were missed, and the mm are exact enough to tell how fast the wheels now turn."""
    slip: Slip | None = None
    """None if the wheels grip, or if this robot cannot tell."""


class Odometry(ABC):
    """Moves the pose on by the wheels, and by the gyro if there is one.

    A kind says in `roll` how far the wheels have gone. Its attributes tell the rest of the robot how far
    that can be trusted.
    """

    wheel_errors: ClassVar[type[WheelErrors]] = EncoderErrors
    """What the pose filter is to learn of the wheels."""
    senses_direction: ClassVar[bool] = False
    """Whether it can tell which way a wheel has really turned."""
    can_join_views: ClassVar[bool] = True
    """Whether it is exact enough to piece together what was seen from several poses."""
    worst_jump: ClassVar[float] = 0.3
    """The most cells by which the walls may correct it. Near a half, they could be the next cell's."""
    substitute_causes: ClassVar[Mapping[Cause, Cause]] = {}
    """What is to blame instead, where the signs point to something that this robot cannot sense."""
    senses_turns = True
    """Whether anything but the walls tells how far the robot has really turned."""
    wander = 0.0
    """The mm by which a turn on the spot may leave its spot."""

    def __init__(self, config: RobotConfig) -> None:
        self.pose_filter = PoseFilter(config, self.wheel_errors)
        self.gyro = Gyro(config.gyro, config) if config.gyro else None
        self._track = config.wheels.track
        self._last_rolled = -math.inf

    @property
    def is_still(self) -> bool:
        """Whether the wheels have stood still for a moment."""
        return self.pose_filter.history.time - self._last_rolled >= _STILL_SECONDS

    @property
    def handling(self) -> Handling:
        """What steering must allow for. The wheels' own errors are already left out of their `Travel`."""
        return Handling(self.pose_filter.side_slip)

    def knows_speed(self, speed: float) -> bool:
        """Tell whether the robot knows how far it gets at so many mm/s, so that it can count cells."""
        return True

    @classmethod
    def gyro_suspects(cls, by_gyro: float, by_wheels: float) -> list[Cause]:
        """List what may have made the gyro and the wheels turn these radians, likeliest first."""
        if by_gyro * by_wheels > 0 and 1 / 3 < by_gyro / by_wheels < 3:
            return [causes.WHEEL_SIZE, causes.GYRO, causes.GRIP]
        return [causes.GYRO, causes.GRIP, causes.OBSTACLE]

    @abstractmethod
    def roll(self, counts: Counts | None, elapsed: float, volts: Volts) -> tuple[float, float]:
        """Find the mm that each wheel has rolled in the `elapsed` seconds since `volts` were commanded."""

    def predict(self, readings: Readings, elapsed: float, volts: Volts, gap: GapShape | None) -> Travel:
        """Move the pose on by new readings. If steps were missed, `gap` tells how the wheels went."""
        left, right = self.pose_filter.wheels.take(*self.roll(readings.counts, elapsed, volts), elapsed)
        left, right, slip = self._without_slip(left, right, elapsed)
        by_wheels = (right - left) / self._track
        rolled = abs(left) + abs(right) > _STILL_MM
        if rolled:
            self._last_rolled = readings.time
        by_gyro = (
            self.gyro.turn(readings.gyro, elapsed, by_wheels, rolled or any(volts)) if self.gyro else None
        )
        return self._advance(readings.time, Travel(left, right, elapsed, by_wheels, by_gyro, slip=slip), gap)

    def _without_slip(self, left: float, right: float, elapsed: float) -> tuple[float, float, Slip | None]:
        """Take the slip out of the last `roll`, if this kind can notice any."""
        return left, right, None

    def _advance(self, time: float, travel: Travel, gap: GapShape | None) -> Travel:
        """Move the filter on. Returns the travel as it has it, since the gyro and the walls know better."""
        forward, turn = self.pose_filter.roll(time, travel.left, travel.right, travel.by_gyro)
        if self._last_rolled < time:
            return travel
        return travel._replace(left=forward - turn * self._track / 2, right=forward + turn * self._track / 2)
