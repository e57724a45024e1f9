"""Driving a board that keeps time itself: each step sends it a short plan, which ends at rest on the path.

The next step's plan replaces it before its braking has begun. If none comes, the robot stops.
"""

import math
from collections import deque
from typing import NamedTuple, cast

from hal import causes
from hal.config.sections import RobotConfig
from hal.drivers.board import Board, Command, PlanBoard, Readings
from hal.drivers.link.set_points import LONGEST_BRAKING_SECONDS, SLEW, TICK_SECONDS
from hal.errors import RobotFault
from hal.estimation.odometry.odometry import Travel
from hal.model.segments import Pose
from hal.motion.drives import Drive, Forecast
from hal.motion.follower import Follower, Velocity
from hal.motion.load import MotorLoad
from hal.motion.wheel_loop import WORST_LAG, forward_and_turn, wheel_speeds
from hal.safety.wheel_watch import WheelState

# Judgements.
_LEAD = 0.75  # periods from a plan's sending to its start. One that comes later is joined on its way.
_GOING_SECONDS = 0.08  # at most, from its sending until it brakes: so two in a row may be lost unfelt
_STALE_SECONDS = 0.1  # readings that are older are not steered by
_LONGEST_STALE_SECONDS = 2.5  # longer than a link may be silent, which is a fault of its own


class _SentPlan(NamedTuple):
    start: float
    points: list[Velocity]


class PlanDrive(Drive):
    """Plans ahead for a `PlanBoard`."""

    commands = "plans"
    stops_by_itself = True

    def __init__(self, board: Board, config: RobotConfig) -> None:
        super().__init__(board, config)
        self._plan_board = cast(PlanBoard, board)
        self._grip = config.driving.grip
        self._loads = [MotorLoad(*motor, self._grip) for motor in config.motors.each()]
        self._going_steps = int(_GOING_SECONDS / self._period - _LEAD)
        self._sent: deque[_SentPlan] = deque(maxlen=math.ceil(_STALE_SECONDS / self._period) + 3)
        self._speeds = 0.0, 0.0  # the mm/s that the wheels were meant to have at the last new reading
        self._time = -math.inf  # the board's, of that reading
        self._stale_steps = 0  # in a row
        self._next: tuple[float, Forecast] | None = None  # when the next plan is to start, and how

    def read(self) -> Readings:
        """Get the oldest readings that have not been taken, so that none is missed after an overrun."""
        readings = self._plan_board.read_next()
        self.command, self._time = None, readings.time
        self.tracking = tracking = self._plan_board.tracking
        self.volts, self.is_behind = tracking.volts, not tracking.is_newest
        return readings

    def observe(self, travel: Travel, now: float) -> WheelState:
        tracking = self._plan_board.tracking
        (left_before, right_before), (left, right) = self._speeds, tracking.speeds
        self._speeds = left, right
        is_backing = left <= 0 and right <= 0  # it does so gently, and may find the wall behind that way
        for load, volts, rolled in zip(self._loads, self.volts, (travel.left, travel.right), strict=True):
            load.take(volts, rolled, travel.seconds, may_push=is_backing)
        pushing = min(load.strain for load in self._loads)  # a body that is held loads both motors
        strain = math.inf if tracking.stalled else max(max(map(abs, tracking.lags)) / WORST_LAG, pushing)
        return WheelState(
            self._speeds, ((left_before + left) / 2, (right_before + right) / 2), self.volts, strain
        )

    def take_forecast(self, pose: Pose) -> Forecast | None:
        """Look ahead, if the readings are the newest and recent enough. Raises a fault if they never are."""
        if self.is_behind:
            return None
        board_time = self._plan_board.tracking.now
        if board_time - self._time >= _STALE_SECONDS:
            self._wait_for_readings(age=board_time - self._time)
            return None
        self._stale_steps = 0
        start = max(board_time, self._time) + _LEAD * self._period
        forecast = self._foresee(pose, self._time, start)
        self._next = start, forecast
        return forecast

    def send(self, velocity: Velocity, follower: Follower) -> None:
        """Send the step that the follower has chosen, and with it the follower's way on to rest."""
        assert self._next
        start, (pose, first) = self._next
        forward, turn = (
            (before + after) / 2 * self._period for before, after in zip(first, velocity, strict=True)
        )
        braking = max(self._grip, abs(velocity.speed) / LONGEST_BRAKING_SECONDS)
        rest = follower.way_to_rest(pose.advanced(forward, turn), self._going_steps - 1, braking)
        points = [first, velocity, *rest]
        self.command = Command("speeds", velocity)
        self._plan_board.set_points(start, points)
        self._sent.append(_SentPlan(start, points))

    def split_gap(self, seconds: float, left: float, right: float) -> list[tuple[float, float]]:
        """Split the mm as the plans that were sent would have.

        Which of them the board got is not known. But all keep to one path, and the last goes farthest.
        """
        since = self._time - seconds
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

    def _release(self) -> None:
        self._sent.clear()

    def _wait_for_readings(self, age: float) -> None:
        """Count a step whose readings are too old to steer by."""
        self.blind_seconds += self._period
        self._stale_steps += 1
        if self._stale_steps * self._period > _LONGEST_STALE_SECONDS:
            raise RobotFault(
                f"The link is too slow: the board's readings are {1000 * age:.0f} ms old, and must be under "
                f"{1000 * _STALE_SECONDS:.0f}. On Wi-Fi, move nearer the access point or to a quiet channel.",
                causes=[causes.CABLE],
            )

    def _foresee(self, pose: Pose, time: float, until: float) -> Forecast:
        """Predict the pose and the velocity at a later time, if the board gets all that it has been sent.

        As the board does, this spreads any jump from its set-points to the plans'.
        """
        pose = pose.advanced(*forward_and_turn(*self._plan_board.tracking.lags, self._track))
        ticks = math.ceil((until - time) / TICK_SECONDS)
        seconds = (until - time) / ticks
        most_change = SLEW * self._grip * seconds
        left, right = self._speeds
        for tick in range(1, ticks + 1):
            planned_left, planned_right = wheel_speeds(*self._planned(time + tick * seconds), self._track)
            left_change, right_change = planned_left - left, planned_right - right
            share = most_change / max(abs(left_change), abs(right_change), most_change)
            rolled = (left + share * left_change / 2) * seconds, (right + share * right_change / 2) * seconds
            pose = pose.advanced(*forward_and_turn(*rolled, self._track))
            left, right = left + share * left_change, right + share * right_change
        return Forecast(pose, Velocity(*forward_and_turn(left, right, self._track)))

    def _planned(self, time: float) -> tuple[float, float]:
        """Look up the speed and the turn rate at a time, in the last plan that had begun by then."""
        for start, points in reversed(self._sent):
            if start <= time:
                index, share = divmod((time - start) / self._period, 1)
                (speed, turn_rate), (next_speed, next_rate), *_ = *points[int(index) :][:2], (0, 0), (0, 0)
                return speed + share * (next_speed - speed), turn_rate + share * (next_rate - turn_rate)
        return 0.0, 0.0
