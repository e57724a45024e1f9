"""Odometry by fine quadrature encoders, whose totals may be missing or wild now and then."""

from collections import deque
from typing import cast

from hal import causes
from hal.config.sections import RobotConfig
from hal.drivers.board import Counts, Volts
from hal.errors import RobotFault
from hal.estimation.filter.wheel_errors import MISMATCH, TURN_SCALE, EncoderErrors
from hal.estimation.odometry.odometry import GapShape, Handling, Odometry, Slip, Travel
from hal.estimation.odometry.traction import TractionObserver

_PLAUSIBLE = 8000.0  # mm/s² that a count may imply and still be trusted: a third more than tyres give
_FASTEST = 1.5  # times the speed at full volts, beyond which no wheel has really turned
_SPEED_SECONDS = 0.01  # a speed is off by up to one count in this time, the period of a loop at 100 Hz

# Set by judgement, and tried in simulation.
_LONGEST_GUESS_SECONDS = 0.4  # for which a wheel is taken to roll on, while its counts make no sense
_NEAR_ZERO_MM = 3.0  # beyond a step's travel, within which a total may have just started again
_RESET_JUMP_MM = 20.0  # beyond twice that, by which it must have jumped to get there
_KNOWN_RIPPLE = 0.2  # mm; a standard deviation, within which an observer has learned the ripple
_RIPPLE_ERROR = 0.08  # mm by which an observer may be wrong of it, however sure it is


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
        self._passed_over = False  # and whether a count has been passed over since

    @property
    def is_guessing(self) -> bool:
        """Whether the last count was missing, or has been passed over."""
        return self._age > 0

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
                causes=[causes.BOARD_RESET],
            )

    def _weigh(self, measured: float) -> None:
        """Trust a position that is plausible. Pass over one that is not, and give way to the second."""
        surprise, count_mm = measured - self._position, self._mm_per_count
        slack = 2 * count_mm + (_PLAUSIBLE * self._age + count_mm / _SPEED_SECONDS) * self._age
        # The return from a wrong count that was small enough to be believed is no surprise either.
        if abs(surprise) <= slack or abs(surprise + self._surprise) <= slack:
            self._trust(measured, surprise)
        elif not self._passed_over:
            self._passed_over = True
        elif abs(surprise) <= self._fastest * self._age:
            self._trust(measured, 0.0)  # the wheel was really stopped or freed,
            self._speeds.append(self._speeds[-1])  # so its new speed outvotes the old
        else:
            self._rebase(surprise)

    def _trust(self, measured: float, surprise: float) -> None:
        self._speeds.append((measured - self._trusted) / self._age)
        self._position = self._trusted = measured
        self._surprise = surprise
        self._age, self._passed_over = 0.0, False

    def _rebase(self, jump: float) -> None:
        """Count on from a total that has itself jumped. If it keeps doing so, raise a fault."""
        assert self._offset is not None
        self._offset -= jump
        if self._age > _LONGEST_GUESS_SECONDS:
            raise RobotFault(
                f"The {self._side} encoder's count makes no sense. Check its cable.",
                causes=[causes.encoder(self._side)],
            )


class Quadrature(Odometry):
    """Fine quadrature encoders. Where a count is missing or wild, the wheel is taken to roll on."""

    senses_direction = True

    def __init__(self, config: RobotConfig) -> None:
        super().__init__(config)
        self._left, self._right = _WheelOdometer("left", config), _WheelOdometer("right", config)

    @property
    def handling(self) -> Handling:
        """What steering must allow for. That includes the wheels' errors, since they go by their counts."""
        x = self.pose_filter.x
        return Handling(self.pose_filter.side_slip, x[MISMATCH] / self._track, 1 + x[TURN_SCALE])

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts) -> tuple[float, float]:
        return self._count(counts, elapsed)

    def _count(self, counts: Counts | None, elapsed: float) -> tuple[float, float]:
        """Turn the totals into the mm that each rim has turned."""
        left, right = counts or (None, None)
        return self._left.roll(left, elapsed, right or 0), self._right.roll(right, elapsed, left or 0)

    def _advance(self, time: float, travel: Travel, gap: GapShape | None) -> Travel:
        """Move the filter on. Nothing knows the wheels' travel better than their encoders, even in a gap."""
        if gap:
            self.pose_filter.roll_through_gap(time, gap(travel.seconds, travel.left, travel.right))
            return travel._replace(by_gyro=None, spans_a_gap=True)
        self.pose_filter.roll(time, travel.left, travel.right, travel.by_gyro)
        return travel


class WatchedQuadrature(Quadrature):
    """The same on motors whose volts are known, so that a wheel which slips is noticed."""

    def __init__(self, config: RobotConfig) -> None:
        super().__init__(config)
        self._ripples = cast(EncoderErrors, self.pose_filter.wheels).ripples
        self._slips = 0.0, 0.0  # the mm of each wheel in the last roll
        self._observers = [TractionObserver(*motor, config) for motor in config.motors.each()]

    def roll(self, counts: Counts | None, elapsed: float, volts: Volts) -> tuple[float, float]:
        left_mm, right_mm = super().roll(counts, elapsed, volts)
        left, right = self._observers
        left_pull, right_pull = left.drive(volts[0], elapsed), right.drive(volts[1], elapsed)
        self._slips = (
            left.slipped(left_mm, self._left.is_guessing, right_pull, elapsed),
            right.slipped(right_mm, self._right.is_guessing, left_pull, elapsed),
        )
        self._teach_the_ripple()
        return left_mm, right_mm

    def _without_slip(self, left: float, right: float, elapsed: float) -> tuple[float, float, Slip | None]:
        left_slip, right_slip = self._slips
        left_wheel, right_wheel = self._observers
        slip = None
        if left_wheel.is_slipping or right_wheel.is_slipping:
            speeds, rim_speed = (left_wheel.speed, right_wheel.speed), max(abs(left), abs(right)) / elapsed
            slip = Slip(abs(left_slip) + abs(right_slip), speeds, rim_speed)
        if slip or left_wheel.strain or right_wheel.strain:
            self.pose_filter.allow_for_slip(left_slip, right_slip, elapsed)
        self.pose_filter.allow_for_hops(left_wheel.spin_in_a_hop, right_wheel.spin_in_a_hop, elapsed)
        return left - left_slip, right - right_slip, slip

    def _teach_the_ripple(self) -> None:
        """Hand the pose filter each encoder's ripple, whenever its observer knows that far better."""
        pose_filter = self.pose_filter
        for observer, states in zip(self._observers, self._ripples, strict=True):
            for state, (mm, variance) in zip(states, observer.ripple, strict=True):
                variance += _RIPPLE_ERROR**2
                if variance < min(_KNOWN_RIPPLE**2, pose_filter.P[state][state] / 4):
                    pose_filter.correct(mm - pose_filter.x[state], {state: 1.0}, variance)


class ChecksummedQuadrature(Quadrature):
    """Fine encoders behind a checksum, so every total is believed. After a gap any speed is plausible."""

    def __init__(self, config: RobotConfig) -> None:
        super().__init__(config)
        self._mm_per_count = config.wheels.mm_per_count
        self._last: Counts | None = None

    def _count(self, counts: Counts | None, elapsed: float) -> tuple[float, float]:
        last = self._last or counts
        self._last = counts or last
        if not (counts and last):
            return 0.0, 0.0
        return (counts[0] - last[0]) * self._mm_per_count, (counts[1] - last[1]) * self._mm_per_count


class WatchedChecksummedQuadrature(WatchedQuadrature, ChecksummedQuadrature):
    """Fine encoders behind a checksum, on motors whose volts the board reports."""
