"""Driving a board that keeps time itself: each step sends it a short plan, which ends at rest on the path.

The next step's plan replaces it before its braking has begun. If none comes, the robot stops.
"""

import math
from collections import deque
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.drivers.board import TimedBoard
from hal.drivers.link.limits import LONGEST_BRAKING_SECONDS, SLEW, TICK_SECONDS
from hal.errors import RobotFault
from hal.model.segments import Pose
from hal.motion.follower import Follower
from hal.motion.wheel_loop import WORST_LAG, forward_and_turn, wheel_speeds

# Judgements.
_LEAD = 0.75  # periods from a plan's sending to its start. One that comes later is joined on its way.
_GOING_SECONDS = 0.08  # at most, from its sending until it brakes: so two in a row may be lost unfelt
_STALE_SECONDS = 0.1  # readings that are older are not steered by
_LONGEST_STALE_SECONDS = 2.5  # longer than a link may be silent, which is a fault of its own

Velocity = tuple[float, float]
"""A speed in mm/s and a turn rate in radians a second, or else the left and the right wheel's mm/s."""


class _SentPlan(NamedTuple):
    start: float
    points: list[Velocity]


class TimedDrive:
    """Plans ahead for a `TimedBoard`, and reports on its wheels as `WheelLoop` does."""

    def __init__(self, board: TimedBoard, config: RobotConfig) -> None:
        self.speeds = 0.0, 0.0
        """The mm/s that the wheels were meant to have at the last reading."""
        self.expected = 0.0, 0.0
        """And on average since the one before."""
        self.blind_seconds = 0.0
        """For how long, in all, steps have had no recent readings."""
        self._stale_steps = 0  # in a row
        self._board = board
        self._track, self._period = config.wheels.track, config.driving.period
        self._grip = config.driving.grip
        self._going_steps = int(_GOING_SECONDS / self._period - _LEAD)
        self._sent: deque[_SentPlan] = deque(maxlen=math.ceil(_STALE_SECONDS / self._period) + 3)

    @property
    def volts(self) -> tuple[float, float]:
        """What the board has given the motors since the reading before."""
        return self._board.tracking.volts

    @property
    def strain(self) -> float:
        """How far the worse wheel trails: above 1, it cannot be made to follow."""
        tracking = self._board.tracking
        return math.inf if tracking.stalled else max(map(abs, tracking.lags)) / WORST_LAG

    @property
    def is_behind(self) -> bool:
        """Whether newer readings wait."""
        return not self._board.tracking.is_newest

    def observe(self) -> None:
        """Take note of new readings."""
        (left_before, right_before), (left, right) = self.speeds, self._board.tracking.speeds
        self.speeds = left, right
        self.expected = (left_before + left) / 2, (right_before + right) / 2

    def can_plan(self, time: float) -> bool:
        """Tell whether readings of this time are the newest, and recent enough to steer by.

        Raises a fault if readings keep coming, but always too late.
        """
        if self.is_behind:
            return False
        age = self._board.tracking.now - time
        if age < _STALE_SECONDS:
            self._stale_steps = 0
            return True
        self.blind_seconds += self._period
        self._stale_steps += 1
        if self._stale_steps * self._period > _LONGEST_STALE_SECONDS:
            raise RobotFault(
                f"The link is too slow: the board's readings are {1000 * age:.0f} ms old, and must be under "
                f"{1000 * _STALE_SECONDS:.0f}. On Wi-Fi, move nearer the access point or to a quiet channel.",
                causes=["cable"],
            )
        return False

    def plan(self, follower: Follower, pose: Pose, time: float) -> None:
        """Have the follower take a step, and send that with the way on to rest. `pose` is that at `time`."""
        start = max(self._board.tracking.now, time) + _LEAD * self._period
        pose, first = self._foresee(pose, time, start)
        follower.resume(*first)
        second = follower.step(pose)
        forward, turn = (
            (before + after) / 2 * self._period for before, after in zip(first, second, strict=True)
        )
        braking = max(self._grip, abs(second[0]) / LONGEST_BRAKING_SECONDS)
        rest = follower.way_to_rest(pose.advanced(forward, turn), self._going_steps - 1, braking)
        points = [first, second, *rest]
        self._board.set_points(start, points)
        self._sent.append(_SentPlan(start, points))

    def as_planned(
        self, since: float, seconds: float, left: float, right: float
    ) -> list[tuple[float, float]]:
        """Split the mm that the wheels have rolled while readings were lost, as the plans sent would have.

        Which of them the board got is not known. But all keep to one path, and the last goes farthest.
        """
        count = math.ceil(2 * seconds / self._period)
        pieces, to_go = [], abs(left) + abs(right)
        for piece in range(count):
            speeds = wheel_speeds(*self._planned(since + (piece + 0.5) * seconds / count), self._track)
            planned = sum(map(abs, speeds)) * seconds / count
            share = min(to_go / planned, 1) if planned else 0
            pieces.append((share * speeds[0] * seconds / count, share * speeds[1] * seconds / count))
            to_go -= share * planned
        planned_left, planned_right = map(sum, zip(*pieces, strict=True))
        left_over, right_over = (left - planned_left) / count, (right - planned_right) / count
        return [(each_left + left_over, each_right + right_over) for each_left, each_right in pieces]

    def rest(self) -> None:
        """Stop driving the wheels."""
        self._sent.clear()
        self._board.set_volts(0, 0)

    def _foresee(self, pose: Pose, time: float, until: float) -> tuple[Pose, Velocity]:
        """Predict the pose and the velocity at a later time, if the board gets all that it has been sent.

        As the board does, this spreads any jump from its set-points to the plans'.
        """
        pose = pose.advanced(*forward_and_turn(*self._board.tracking.lags, self._track))
        ticks = math.ceil((until - time) / TICK_SECONDS)
        seconds = (until - time) / ticks
        most_change = SLEW * self._grip * seconds
        left, right = self.speeds
        for tick in range(1, ticks + 1):
            planned_left, planned_right = wheel_speeds(*self._planned(time + tick * seconds), self._track)
            left_change, right_change = planned_left - left, planned_right - right
            share = most_change / max(abs(left_change), abs(right_change), most_change)
            rolled = (left + share * left_change / 2) * seconds, (right + share * right_change / 2) * seconds
            pose = pose.advanced(*forward_and_turn(*rolled, self._track))
            left, right = left + share * left_change, right + share * right_change
        return pose, forward_and_turn(left, right, self._track)

    def _planned(self, time: float) -> Velocity:
        """Look up the speed and the turn rate at a time, in the last plan that had begun by then."""
        for start, points in reversed(self._sent):
            if start <= time:
                index, share = divmod((time - start) / self._period, 1)
                (speed, turn_rate), (next_speed, next_rate), *_ = *points[int(index) :][:2], (0, 0), (0, 0)
                return speed + share * (next_speed - speed), turn_rate + share * (next_rate - turn_rate)
        return 0.0, 0.0
