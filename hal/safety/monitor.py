"""The control step's checks: whether the sensors, the wheels and the pose let the robot drive on."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from hal import causes
from hal.config.sections import RobotConfig
from hal.drivers.board import Readings
from hal.estimation.estimator import Estimator
from hal.estimation.odometry.odometry import Travel
from hal.estimation.ranging.ranger import Measurement
from hal.model.numbers import clamp, skew
from hal.model.segments import Pivot, RacingLine, Segment
from hal.safety.controls import BatteryWatch, Button
from hal.safety.diagnosis import Diagnosis
from hal.safety.jolt_watch import JoltWatch
from hal.safety.nose_watch import NoseWatch
from hal.safety.odometry_watch import CountWatch, GyroWatch
from hal.safety.rest_watch import RestWatch
from hal.safety.sensor_watch import SensorWatch
from hal.safety.timing import OverrunWatch, SilenceWatch
from hal.safety.wheel_watch import WheelState, WheelTrouble, WheelWatch

_OFF_PATH = 0.17  # cells: 31 mm, where pi-zero has 42 beside it. From here it stops rather than steers back.
_INTO_A_CORNER = math.radians(25)  # from square, beyond which a sound front sensor may get no light back
_SLID_JUMP = 2 / 3  # of the worst jump, just after a pause: what is left of a slide by about a whole cell

# Tuned in simulation.
_SKID_SECONDS = 0.5  # after an overrun, in which wheels that do not follow may merely be skidding
_EASING_SECONDS = 0.2  # after a wheel has slipped, in which it is given time to grip again
_LISTENING_SECONDS = 0.25  # after the wheels have failed, in which the sensors can tell a lift from a crash
_NOSE_GAP_MM = 6.0  # at which a localisation stops short
_MOST_UNSEEN_CELLS = 3.0  # of driving without sight of a wall or a post
_UNLEARNED_PACE = 0.65  # of a racing line, at first
_LEARNING_CELLS = 10  # of driving, in which that rises to 1
_RESUMING_PACE, _RESUMING_CELLS = 0.3, 5  # the same after a stop that no step has steered,
_HARMLESS_MM = 10.0  # if it was longer than this
_CAUTIOUS_PACE = 0.5  # while readings contradict the pose, or a wall may be ahead

NOTHING_IN_SIGHT = "No wall sensor sees the walls and posts that should be there."
_UNSEEN_WALL = "The sensors on both sides see a wall ahead, where the front sensor sees none."


class Progress(NamedTuple):
    """How the robot is getting on along its path."""

    segment: Segment
    speed: float
    off_path: float
    """The mm by which it is to one side."""

    @property
    def drives_on(self) -> bool:
        """Whether it is doing more than to turn on the spot."""
        return not isinstance(self.segment, Pivot)


class Reason(Enum):
    """Why the robot has to stop, which decides how it recovers."""

    LOST = auto()
    """Its pose may be wrong."""
    MISPLACED = auto()
    """It knows where it is, but cannot go on from there."""
    WALL_AHEAD = auto()
    """There may be a wall that the front sensor has missed."""


class Alarm(NamedTuple):
    """What has made the robot give up its path."""

    seen: str
    time: float
    reason: Reason


class Monitor:
    """Passes each step to the watches. It raises a fault, or else an `alarm`, at which the robot brakes."""

    def __init__(
        self, config: RobotConfig, estimator: Estimator, cut_motors: Callable[[], None], stops_by_itself: bool
    ) -> None:
        """A robot that `stops_by_itself` comes to no harm while the host is paused or the link is silent."""
        self.alarm: Alarm | None = None
        """Why the robot is braking, or has stopped."""
        self._may_be_outside = False
        self._config, self._estimator, self._belief = config, estimator, estimator.belief
        self._cut_motors, self._stops_by_itself = cut_motors, stops_by_itself
        self._wheel_failure: tuple[WheelTrouble, float] | None = None  # and when the motors were cut for it
        self._known_to_fit: Segment | None = None  # the last turn on the spot that had room
        self._stopped_at = -math.inf  # the mm that it had driven when it stopped by itself on this line

        maze, period, rangers = config.maze, config.driving.period, estimator.rangers
        self.sensors = SensorWatch(rangers, maze, estimator.time)
        self.nose = NoseWatch(config, estimator.belief, rangers)
        self._rest = RestWatch(rangers, maze)
        self._wheels = WheelWatch(period)
        self.jolts = JoltWatch(config)
        self._counts = CountWatch(config, estimator.odometry)
        self._gyro = GyroWatch(config, estimator.odometry) if config.gyro else None
        self._overruns = OverrunWatch(period, maze.scale)
        self._silence = SilenceWatch(estimator.time, stops_by_itself)
        self._battery, self._button = BatteryWatch(config), Button(config.button)
        self.diagnosis = Diagnosis(estimator, self.sensors, self._wheels, self._counts, self._overruns)

    @property
    def has_cut_the_motors(self) -> bool:
        """Whether the wheels have failed. The fault follows in a moment."""
        return self._wheel_failure is not None

    @property
    def has_just_slipped(self) -> bool:
        """Whether a wheel has hopped or skidded in the last moment."""
        return self._estimator.time - self.jolts.last_slip < _EASING_SECONDS

    def begin_step(self, readings: Readings, now: float) -> bool:
        """Note that a step begins at the host's time `now`, and tell whether its readings are new."""
        if not self._stops_by_itself:
            self._overruns.observe(now)
        return self._silence.is_new(readings, now)

    def check_before_driving(
        self, readings: Readings, travel: Travel, wheels: WheelState, progress: Progress | None
    ) -> None:
        """Check what must keep this step's command from being sent. `progress` is None without a path.

        Failed wheels have their motors cut at once, and their fault follows a moment later.
        """
        self._button.check(readings)
        self._battery.check(readings)
        self.jolts.take(self._estimator.time, travel, wheels)
        self._note_a_stop(travel, wheels, progress)
        if self._wheel_failure:
            self._name_the_failure(*self._wheel_failure)
        else:
            self._check_wheels(readings, travel, wheels)
        if progress and not (self._wheel_failure or self._belief.is_localising):
            self._check_room(progress.segment)

    def check_measurements(self, measurements: Sequence[Measurement], progress: Progress | None) -> None:
        """Check the wall sensors' new readings, and what has come of them.

        The first fault wins, so the checks that name a cause plainly come first. The checks of the path raise
        an alarm and no fault, since the robot can recover from what they find.
        """
        self._check_sensors(measurements, moving=progress is not None)
        self._check_for_a_hand(driving=progress is not None or self.has_cut_the_motors)
        self._check_sight()
        if progress and not self._wheel_failure:
            if self._belief.is_localising:
                self._check_nose(progress)
            else:
                self._check_pose()
                self._check_path(progress)

    def safe_pace(self, speed: float) -> float:
        """Find the share of this speed, in mm/s, at which it is safe to drive now."""
        cautious = self._estimator.dissenters or self.nose.tries_again
        return min(self._overruns.pace(speed), _CAUTIOUS_PACE if cautious else 1)

    @property
    def racing_pace(self) -> float:
        """The share of a racing line's speeds that is safe.

        It is less until the robot knows its errors, and again for a while after it has stopped by itself.
        """
        cell, driven = self._config.maze.cell, self._estimator.pose_filter.history.distance
        learned = driven / (_LEARNING_CELLS * cell)
        resumed = (driven - self._stopped_at) / (_RESUMING_CELLS * cell)
        return min(_eased_in(_UNLEARNED_PACE, learned), _eased_in(_RESUMING_PACE, resumed))

    def raise_alarm(self, seen: str, reason: Reason) -> None:
        """Have the robot brake to a stop along its path, because of what was `seen`."""
        if not self.alarm:
            self.alarm = Alarm(seen, self._estimator.time, reason)
            self.diagnosis.note_alarm()

    def clear_alarm(self) -> None:
        """Let the robot follow a new path."""
        self.alarm = None

    @contextmanager
    def allow_open_floor(self) -> Iterator[None]:
        """Meanwhile seeing nothing is no fault, since the robot may have left the maze through a gap."""
        before, self._may_be_outside = self._may_be_outside, True
        try:
            yield
        finally:
            self._may_be_outside = before

    # The checks of each step

    def _note_a_stop(self, travel: Travel, wheels: WheelState, progress: Progress | None) -> None:
        """Note where the board has braked to rest on a racing line. That is forgotten with the line."""
        unsteered_mm = (travel.left + travel.right) / 2 if travel.spans_a_gap else 0.0
        if not (progress and isinstance(progress.segment, RacingLine)):
            self._stopped_at = -math.inf
        elif self._stops_by_itself and unsteered_mm > _HARMLESS_MM and not any(wheels.asked):
            self._stopped_at = self._estimator.pose_filter.history.distance

    def _check_sensors(self, measurements: Sequence[Measurement], moving: bool) -> None:
        """Raise the fault of a ranger that is stuck or silent, or that sees the floor."""
        for measurement in measurements:
            self.nose.hear(measurement)
            self.sensors.hear(measurement)
            self._rest.hear(measurement)
            if measurement.ranger.sees_only_floor:
                raise self.diagnosis.floor_fault(measurement.ranger.name)
        self.sensors.end_step(self._estimator.time, self._belief.pose_filter.dead_reckoning, moving)

    def _check_for_a_hand(self, driving: bool) -> None:
        """Raise a fault if the robot has been lifted or slid while it stood."""
        pose, still = self._belief.pose_filter.dead_reckoning, self._estimator.odometry.is_still
        self._rest.note_pause(self._estimator.time, pose, busy=driving or self._belief.is_localising)
        if self._rest.has_been_moved(pose, driving, still):
            raise self.diagnosis.moved_fault()

    def _check_sight(self) -> None:
        """Raise a fault if the walls have gone, or do not move as the robot should."""
        sensors = self.sensors
        walls_have_gone = sensors.misses_known_walls if self._may_be_outside else sensors.blind
        if walls_have_gone:
            raise self.diagnosis.fault(NOTHING_IN_SIGHT, [causes.LIFTED])
        if sensors.held and self._wheels.wired_right:
            seen = "The wheels turn the robot, but the walls stand still: it is stuck, or off the floor."
            raise self.diagnosis.fault(seen, [causes.OBSTACLE, causes.GRIP])

    def _check_wheels(self, readings: Readings, travel: Travel, wheels: WheelState) -> None:
        """Cut the motors if the wheels do not follow; but just after an overrun, only brake."""
        time = self._estimator.time
        if not (
            self._belief.pose_filter.knows_wheels or self.diagnosis.has_had_an_alarm or travel.spans_a_gap
        ):
            self._counts.take(travel, wheels.volts)
        if self._gyro and (trouble := self._gyro.trouble(readings.gyro, travel, wheels.strain)):
            raise self.diagnosis.fault(trouble.seen, trouble.causes)
        if trouble := self._wheels.trouble(time, travel, wheels):
            self.raise_alarm(trouble.seen, Reason.LOST)
            if not self._overruns.any_within(_SKID_SECONDS):
                self._cut_motors()
                self._wheel_failure = trouble, time

    def _name_the_failure(self, trouble: WheelTrouble, since: float) -> None:
        """Raise the wheels' fault, once the sensors have had time to tell a lift from a skid or a crash."""
        if self._estimator.time - since > _LISTENING_SECONDS:
            raise self.diagnosis.wheel_fault(trouble)

    def _check_pose(self) -> None:
        """Raise a fault if the robot may be in another cell than it believes."""
        estimator = self._estimator
        jump = estimator.pose_filter.jump_mm
        worst_jump = estimator.odometry.worst_jump * self._config.maze.cell
        if jump > _SLID_JUMP * worst_jump and self._rest.has_just_paused:
            raise self.diagnosis.moved_fault()
        if jump > worst_jump:
            seen = f"The walls are {jump:.0f} mm from where the wheels say, so it may be in another cell."
            raise self.diagnosis.fault(seen, self.diagnosis.drift_suspects)
        if estimator.has_lost_count:
            seen = "The robot has gone so far without a landmark that it cannot count the cells."
            raise self.diagnosis.fault(seen, [causes.ODOMETRY])

    def _check_path(self, progress: Progress) -> None:
        """Raise an alarm if the path is no longer safe to follow."""
        estimator = self._estimator
        if self.nose.suspects_a_wall:
            self.raise_alarm(_UNSEEN_WALL, Reason.WALL_AHEAD)
        elif estimator.is_lost:
            if self._rest.has_just_paused:
                raise self.diagnosis.moved_fault()
            self.raise_alarm("The wall sensors contradict the known walls and posts.", Reason.LOST)
        elif (estimator.is_adrift and progress.drives_on) or self.sensors.unseen_cells > _MOST_UNSEEN_CELLS:
            self.raise_alarm("The robot has seen too little to keep its place.", Reason.LOST)
        elif progress.off_path > _OFF_PATH * self._config.maze.cell:
            reason = Reason.LOST if estimator.dissenters else Reason.MISPLACED
            self.raise_alarm(f"The robot is {progress.off_path:.0f} mm off its path.", reason)

    def _check_room(self, segment: Segment) -> None:
        """Raise an alarm if a turn on the spot is about to begin too near a wall."""
        if isinstance(segment, Pivot) and segment is not self._known_to_fit:
            self._known_to_fit, pose = segment, self._estimator.pose_filter.pose
            if not self._belief.free_space(pose).allows_turn(pose, segment.heading):
                self.raise_alarm("The robot stands too near a wall to turn.", Reason.MISPLACED)

    def _check_nose(self, progress: Progress) -> None:
        """Stop a localisation short of what lies ahead. With no pose yet, go by the bare range."""
        gap = self.sensors.nose_gap(self._config.body.front)
        if progress.speed > 0 and gap < self._config.maze.scale * _NOSE_GAP_MM:
            self.raise_alarm("A wall is nearer than the robot believed.", Reason.LOST)

    # The checks of a robot that stands

    def check_view(self) -> None:
        """Raise a fault if the robot no longer sees what it saw when it stopped."""
        if self._rest.view_has_changed:
            raise self.diagnosis.moved_fault()

    def check_front(self) -> None:
        """Raise a fault if its nose is at a wall that the front sensor does not see."""
        if abs(skew(self._belief.pose_filter.pose.heading)) > _INTO_A_CORNER:
            return
        unseeing = self.sensors.unseeing
        if unseeing and set(self.sensors.suspects) <= set(unseeing):  # and none aside is covered
            raise self.diagnosis.unseen_wall_fault(_UNSEEN_WALL)

    def check_known_wall(self) -> None:
        """Raise a fault if it is lost only because the front sensor misses a wall that it knew."""
        none_aside_dissents = all(ranger.spec.looks_ahead for ranger in self._estimator.dissenters)
        if none_aside_dissents and self.sensors.misses_the_wall_ahead:
            raise self.diagnosis.unseen_wall_fault("The front sensor no longer sees the wall ahead.")


def _eased_in(first_pace: float, progress: float) -> float:
    """Find a pace that rises steadily from `first_pace` to 1, as `progress` goes from 0 to 1."""
    return clamp(first_pace + (1 - first_pace) * progress, first_pace, 1)
