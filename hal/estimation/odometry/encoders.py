"""Odometry: from encoder totals to distance rolled, through readings that are missing or wild."""

from collections import deque

from hal.config.sections import RobotConfig
from hal.drivers.board import Counts
from hal.errors import RobotFault
from hal.estimation.odometry.motor_model import CoarseOdometer, ModelOdometer, Volts

_PLAUSIBLE = 8000.0  # mm/s² that a count may imply without being doubted: a third more than tyres give
_FASTEST = 1.5  # times the speed at full volts, beyond which no wheel has really turned
_SPEED_SECONDS = 0.01  # a speed is off by up to one count in this time, the period of a loop at 100 Hz

# Set by judgement, and tried in simulation.
_LONGEST_GUESS_SECONDS = 0.4  # for which a wheel is taken to roll on, while its counts make no sense
_NEAR_ZERO_MM = 3.0  # beyond a step's travel, within which a total may have just started again
_RESET_JUMP_MM = 20.0  # beyond twice that, by which it must have jumped to get there


class _WheelOdometer:
    """Follows one wheel. A count is trusted if it is near the prediction, which is a steady speed."""

    def __init__(self, side: str, config: RobotConfig) -> None:
        motors = config.motors
        self._side, self._mm_per_count = side, config.wheels.mm_per_count
        self._fastest = _FASTEST * motors.max_volts * max(motors.left_gain, motors.right_gain)
        self._offset: float | None = None  # mm from the encoder's total to the position
        self._position = 0.0  # mm, as last reported
        self._speeds = deque([0.0] * 3, maxlen=3)  # mm/s, between the last counts that were trusted
        # Of the last count that was trusted:
        self._trusted = 0.0  # its position,
        self._surprise = 0.0  # by how much that missed the prediction,
        self._age = 0.0  # the seconds since,
        self._doubted = False  # and whether a count has been doubted since

    def roll(self, count: int | None, elapsed: float, other: int) -> float:
        """Take the total, if there is one, and the `other` wheel's. Returns the mm since the last call."""
        before = self._position
        self._age += elapsed
        speed = sorted(self._speeds)[1]
        self._position = self._trusted + speed * self._age
        if count is not None:
            if self._offset is None:
                self._offset = self._position - count * self._mm_per_count
            measured = count * self._mm_per_count + self._offset
            self._check_reset(max(abs(count), abs(other)), speed, jump=measured - self._position)
            self._weigh(measured)
        return self._position - before

    def _check_reset(self, larger_count: int, speed: float, jump: float) -> None:
        """Raise a fault if both totals are about zero, and this one has jumped there."""
        just_started = abs(speed) * self._age + _NEAR_ZERO_MM
        near_zero = larger_count * self._mm_per_count < just_started
        jumped = abs(jump) > 2 * just_started + _RESET_JUMP_MM
        if near_zero and jumped:
            raise RobotFault(
                "The encoder counts went back to zero: the board was reset. Check that its supply holds "
                "up when the motors start.",
                causes=["board reset"],
            )

    def _weigh(self, measured: float) -> None:
        """Trust a position that is plausible. Pass over one that is not, and give way to the second."""
        surprise, count_mm = measured - self._position, self._mm_per_count
        slack = 2 * count_mm + (_PLAUSIBLE * self._age + count_mm / _SPEED_SECONDS) * self._age
        # The return from a wrong count that was small enough to be believed is no surprise either.
        if abs(surprise) <= slack or abs(surprise + self._surprise) <= slack:
            self._trust(measured, surprise)
        elif not self._doubted:
            self._doubted = True
        elif abs(surprise) <= self._fastest * self._age:
            self._trust(measured, 0.0)  # the wheel was really stopped or freed,
            self._speeds.append(self._speeds[-1])  # so its new speed outvotes the old
        else:
            self._rebase(surprise)

    def _trust(self, measured: float, surprise: float) -> None:
        self._speeds.append((measured - self._trusted) / self._age)
        self._position = self._trusted = measured
        self._surprise = surprise
        self._age, self._doubted = 0.0, False

    def _rebase(self, jump: float) -> None:
        """Count on from a total that has itself jumped. If it keeps doing so, raise a fault."""
        assert self._offset is not None
        self._offset -= jump
        if self._age > _LONGEST_GUESS_SECONDS:
            raise RobotFault(
                f"The {self._side} encoder's count makes no sense. Check its cable.",
                causes=[f"{self._side} encoder"],
            )


class Odometer:
    """Follows both wheels.

    Where a count is missing or doubted, the wheel is taken to roll on; the next total puts that right.
    """

    def __init__(self, config: RobotConfig) -> None:
        self._left, self._right = _WheelOdometer("left", config), _WheelOdometer("right", config)

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts = (0, 0)) -> tuple[float, float]:
        """Take the totals, `elapsed` seconds after the last. Returns the mm that each wheel has rolled."""
        left, right = counts or (None, None)
        return self._left.roll(left, elapsed, right or 0), self._right.roll(right, elapsed, left or 0)


class SureOdometer(Odometer):
    """Believes every total, as it may behind a checksum. After a gap any speed is plausible."""

    def __init__(self, config: RobotConfig) -> None:
        self._mm_per_count = config.wheels.mm_per_count
        self._last: Counts | None = None

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts = (0, 0)) -> tuple[float, float]:
        last = self._last or counts
        self._last = counts or last
        if not (counts and last):
            return 0.0, 0.0
        return (counts[0] - last[0]) * self._mm_per_count, (counts[1] - last[1]) * self._mm_per_count


def odometer_for(
    config: RobotConfig, takes_volts: bool, sure_counts: bool = False
) -> Odometer | CoarseOdometer | ModelOdometer:
    """Choose how to follow the wheels. The motors' model is of use only if the board `takes_volts`."""
    if config.encoders == "none":
        return ModelOdometer(config)
    if config.has_coarse_encoders and takes_volts:
        return CoarseOdometer(config)
    return SureOdometer(config) if sure_counts else Odometer(config)
