"""The control step: read, estimate, check, steer."""

import math
from functools import partial
from itertools import compress
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.drivers.board import Board, Readings, SpeedBoard, TimedBoard
from hal.errors import ButtonStop, RobotFault
from hal.estimation.floor_judge import FloorJudge
from hal.estimation.localiser import Localiser
from hal.estimation.odometry.dead_reckoning import GapShape, Reckoner, Travel, steady_change
from hal.estimation.proximity_switches import ProximitySwitches
from hal.model.grid import Cell
from hal.model.segments import Pivot, Segment
from hal.motion.follower import Follower
from hal.motion.room import Room
from hal.motion.speed_drive import SpeedDrive, drive_for
from hal.motion.timed_drive import TimedDrive
from hal.motion.wheel_loop import WheelLoop
from hal.safety.battery import BatteryWatch
from hal.safety.button import Button
from hal.safety.count_watch import CountWatch
from hal.safety.diagnosis import Diagnosis
from hal.safety.gyro_watch import GyroWatch
from hal.safety.nose_watch import NoseWatch
from hal.safety.overruns import OverrunWatch
from hal.safety.rest_watch import RestWatch
from hal.safety.sensor_watch import SensorWatch
from hal.safety.silence import SilenceWatch
from hal.safety.wheel_watch import WheelTrouble, WheelWatch

_GAP_SECONDS = 0.015  # by which readings may be late before steps count as missed: 5 times the usual jitter
_OFF_PATH = 0.17  # cells: 31 mm, where pi-zero has 42 beside it. From here it stops rather than steers back.
_INTO_A_CORNER = math.radians(25)  # from square, beyond which a sound front sensor may get no light back
_WORST_JUMP = 0.3  # cells. Walls repeat, so near a half they could as well be the next cell's.
_WORST_MODEL_JUMP = 0.42  # without encoders, where a long corridor may well end in a third of a cell
_SLID_JUMP = 2 / 3  # of either, just after a pause: what is left over of a slide by about a whole cell

# Tuned in simulation.
_STILL_SECONDS = 0.06  # without a wheel turning, after which the robot is at rest
_HOLD_SECONDS = 0.25  # after a path's end, the longest that the wheels are held to it
_SKID_SECONDS = 0.5  # after a stall, in which wheels that do not follow may merely be skidding
_INQUEST_SECONDS = 0.25  # for which the sensors are heard after the wheels have failed
_NOSE_GAP_MM = 6.0  # at which a look round stops short
_MOST_UNSEEN_CELLS = 3.0  # of driving without sight of a wall or a post
_DOUBTFUL_PACE = 0.5  # while readings contradict the pose, or a wall may be ahead

NOTHING_IN_SIGHT = "No wall sensor sees the walls and posts that should be there."
UNSEEN_WALL = "The sensors on both sides see a wall ahead, where the front sensor sees none."


class Trouble(NamedTuple):
    """What has made the robot give up its path."""

    seen: str
    time: float
    lost: bool
    """Whether the pose itself is in doubt."""


class _WheelFailure(NamedTuple):
    trouble: WheelTrouble
    time: float
    """When the motors were cut for it."""


class Pilot:
    """Turns each step's readings into a belief and a command. It knows of paths, and nothing of moves."""

    def __init__(self, board: Board, config: RobotConfig, wall_correction: bool) -> None:
        self._board, self._config = board, config
        self._period = config.driving.period
        self.readings = board.read()
        """The latest that were new."""
        _check_shape(self.readings, config)
        is_timed = isinstance(board, TimedBoard)

        # Estimating
        self.localiser = Localiser(config, wall_correction)
        self.estimate = self.localiser.estimate
        self.walls = self.localiser.judge.votes
        self.floor = FloorJudge(config)
        self.reckoner = Reckoner(
            config, self.estimate, takes_volts=not isinstance(board, SpeedBoard), sure_counts=is_timed
        )
        self._is_ranger = [sensor.is_ranger for sensor in config.sensors.named().values()]
        self._switches = ProximitySwitches(config, self.localiser.judge, self.estimate)

        # Checking
        models = [sensor.model for sensor in self.localiser.sensors]
        named_models = dict(zip(config.sensors.rangers(), models, strict=True))
        self._sensor_watch = SensorWatch(named_models, config.maze, self.time)
        self._rest_watch = RestWatch(models, config.maze)
        self.nose = NoseWatch(config, self.localiser)
        self._wheel_watch = WheelWatch(self._period)
        self._count_watch = CountWatch(config)
        self._gyro_watch = GyroWatch(config) if config.gyro else None
        self._overruns = OverrunWatch(self._period, config.maze.scale)
        self._silence = SilenceWatch(self.readings, stops_by_itself=is_timed)
        self._battery = BatteryWatch(config)
        self._button = Button(config.button)
        self.diagnosis = Diagnosis(
            config, self.localiser, self._sensor_watch, self._wheel_watch, self._count_watch, self._overruns
        )
        self.trouble: Trouble | None = None
        """Why the robot is braking, or has stopped, to find its place again."""
        self.may_be_outside = False
        """Whether it is looking for the maze beyond a gap, where seeing nothing is no fault."""
        self._failure: _WheelFailure | None = None
        self._worst_jump = _WORST_MODEL_JUMP if config.encoders == "none" else _WORST_JUMP

        # Steering
        self.follower = Follower(
            config.limits & board.limits, config.wheels.track, self._period, board.limits, config.maze.scale
        )
        self._drive = drive_for(board, config)
        self._known_to_fit: Segment | None = None  # the last turn on the spot that had room

        self._last_new = math.inf  # the host's time of the latest readings
        self._last_driven = self._last_rolled = -math.inf

    @property
    def time(self) -> float:
        """The board's time of the latest readings, in seconds."""
        return self.readings.time

    @property
    def at_rest(self) -> bool:
        """Whether the path has ended, and the wheels stand still."""
        if self.follower.path or self._failure:
            return False
        return self.time - self._last_rolled >= _STILL_SECONDS

    @property
    def cell(self) -> Cell:
        """The cell that holds the believed pose."""
        x, y, _ = self.estimate.pose
        return round(x / self._config.maze.cell), round(y / self._config.maze.cell)

    @property
    def sees_nothing(self) -> bool:
        """Whether no wall sensor has had anything in reach for a moment."""
        return self._sensor_watch.sees_nothing

    @property
    def is_behind(self) -> bool:
        """Whether the board has newer readings than the last step's."""
        return isinstance(self._drive, TimedDrive) and self._drive.is_behind

    @property
    def blind_seconds(self) -> float:
        """For how long, in all, a board that may be waited for has given no recent readings."""
        return self._drive.blind_seconds if isinstance(self._drive, TimedDrive) else 0.0

    def step(self, readings: Readings, now: float) -> None:
        """Take one step's readings, at the host's time `now`, and command the motors. May raise a fault."""
        if isinstance(self._drive, TimedDrive):
            self._step_ahead(self._drive, readings, now)
        else:
            self._step_at_once(self._drive, readings, now)

    def _step_at_once(self, drive: SpeedDrive | WheelLoop, readings: Readings, now: float) -> None:
        """Answer new readings with a command that lasts until the next."""
        self._overruns.observe(now)
        if not self._silence.is_new(readings, now):
            return
        # After a stall, a serial board's readings are those that were asked for before it.
        stale_seconds = now - self._last_new - (readings.time - self.time)
        self._last_new = now
        missed_steps = self._has_missed_steps(readings)
        travel = self._take_in(readings)
        if not travel:
            return

        left, right, elapsed = travel.left, travel.right, travel.seconds
        if missed_steps and self.reckoner.counts_finely:  # or the wheels' speeds cannot be told from the gap
            self.follower.resume(*drive.resume(left, right, elapsed))
        forward, turn = drive.observe(left, right, elapsed)
        self._check_motion(travel)
        if stale_seconds > _GAP_SECONDS:
            forward += stale_seconds * self.follower.speed
            turn += stale_seconds * self.follower.turn_rate
        if not self._failure and self._prepare_to_steer():
            drive.drive(*self.follower.step(self.estimate.pose.advanced(forward, turn)))

    def _step_ahead(self, drive: TimedDrive, readings: Readings, now: float) -> None:
        """Take any new readings, and renew the board's queue. A stall does no harm, so none is noted."""
        if self._silence.is_new(readings, now) and (travel := self._take_in(readings)):
            drive.observe()
            self._check_motion(travel)
        if drive.can_plan(self.time) and not self._failure and self._prepare_to_steer():
            drive.plan(self.follower, self.estimate.pose, self.time)

    def give_up_path(self, seen: str, lost: bool = False) -> None:
        """Brake to a stop along the path, because of what was `seen`. If `lost`, the pose is in doubt."""
        if not self.trouble:
            self.trouble = Trouble(seen, self.time, lost)
            self.diagnosis.note_trouble(self.time)
        self.follower.stopping = True

    def resume_driving(self) -> None:
        """Undo `give_up_path`, so that a new path can be followed."""
        self.trouble = None
        self.follower.stopping = False

    def fault(self, seen: str, suspects: list[str]) -> RobotFault:
        """Make the fault for what was `seen`, which alone points to these `suspects`, likeliest first."""
        return self.diagnosis.fault(seen, suspects, self.time)

    # Estimating

    def _has_missed_steps(self, readings: Readings) -> bool:
        """Tell whether new readings come after a gap, in which the robot was under way."""
        return readings.time - self.time > self._period + _GAP_SECONDS and bool(self.follower.path)

    def _take_in(self, readings: Readings) -> Travel | None:
        """Update the belief by new readings. Returns the travel since the last, unless a wheel has failed."""
        elapsed, missed_steps = readings.time - self.time, self._has_missed_steps(readings)
        self.readings = readings
        if self._button.pressed(readings):
            raise ButtonStop("Stopped by the robot's button.", causes=["button"])
        self._battery.check(readings)

        travel = self._predict(elapsed, missed_steps)
        self._take_ranges(elapsed)
        self._switches.take(readings.ranges, self.time, located=self.localiser.scan is None)
        self._take_floor()
        if self._failure:
            self._hold_inquest(self._failure)
            return None
        return travel

    def _predict(self, elapsed: float, missed_steps: bool) -> Travel:
        """Move the pose on by dead reckoning."""
        volts = (0.0, 0.0) if self._failure else self._drive.volts
        travel = self.reckoner.step(
            self.readings, elapsed, volts, self._gap(elapsed) if missed_steps else None
        )
        if not (self.estimate.knows_wheels or self.diagnosis.has_had_trouble or missed_steps):
            self._count_watch.take(travel, volts)
        if travel.rolled:
            self._last_rolled = self.time
        return travel

    def _gap(self, elapsed: float) -> GapShape:
        """Tell how the wheels may have gone in the last so many seconds, which nobody has watched."""
        if isinstance(self._drive, TimedDrive):
            return partial(self._drive.as_planned, self.time - elapsed, elapsed)
        return partial(steady_change, self._drive.speeds, elapsed)

    def _take_ranges(self, elapsed: float) -> None:
        """Judge walls and correct the pose by each new range, and check that the sensors make sense."""
        watch, localiser = self._sensor_watch, self.localiser
        ranges = compress(self.readings.ranges, self._is_ranger)
        for index, (sensor, raw) in enumerate(zip(localiser.sensors, ranges, strict=True)):
            if raw is not None and not math.isnan(raw):
                reading = sensor.range(raw)
                self.nose.hear(sensor, reading, self.time, elapsed)
                agreement = localiser.take(index, reading, self.time, elapsed)
                watch.hear(index, raw, reading, agreement)
                self._rest_watch.hear(index, reading)
                if sensor.floor.hides_the_walls:
                    raise self.diagnosis.floor_fault(index, self.time)
        localiser.catch_up()
        watch.end_step(self.time, self.estimate.dead_reckoning, moving=bool(self.follower.path))
        driving = bool(self.follower.path or self._failure)
        self._rest_watch.note_pause(self.time, self.estimate.dead_reckoning, driving or bool(localiser.scan))
        if self._rest_watch.has_been_moved(self.estimate.dead_reckoning, driving, self.at_rest):
            raise self._moved()
        if watch.misses_known_walls if self.may_be_outside else watch.blind:
            raise self.fault(NOTHING_IN_SIGHT, ["lifted"])
        if watch.held and self._wheel_watch.wired_right:
            raise self.fault("The wheels turn the robot, but the walls stand still.", ["obstacle", "grip"])

    def _take_floor(self) -> None:
        sensor, raw = self._config.target, self.readings.target
        if sensor and raw is not None:
            std = self.estimate.std if self.localiser.scan is None else None
            self.floor.take(sensor.is_on(raw), self.estimate.pose, std)

    # Checking

    def check_view(self) -> None:
        """Raise a fault if the robot stands, and no longer sees what it saw when it stopped."""
        if self._rest_watch.view_has_changed:
            raise self._moved()

    def check_front(self) -> None:
        """Raise a fault if the robot stands with its nose at a wall that the front sensor does not see."""
        if abs(math.remainder(self.estimate.pose.heading, math.pi / 2)) > _INTO_A_CORNER:
            return
        unseeing = self._sensor_watch.unseeing
        if unseeing and set(self._sensor_watch.suspects) <= set(unseeing):  # and none aside is covered
            raise self.diagnosis.unseen_wall_fault(UNSEEN_WALL, self.time)

    def check_known_wall(self) -> None:
        """Raise a fault if the robot is lost only because the front sensor misses a wall that it knew."""
        others_agree = all(sensor.model.spec.looks_ahead for sensor in self.localiser.dissenters)
        if others_agree and self._sensor_watch.misses_the_wall_ahead:
            raise self.diagnosis.unseen_wall_fault(
                "The front sensor no longer sees the wall ahead.", self.time
            )

    def _moved(self) -> RobotFault:
        seen = "The robot was lifted or slid while it stood: the walls are not where they were."
        return self.diagnosis.direct_fault(seen, ["lifted", "pushed", "wall moved"], self.time)

    def _check_motion(self, travel: Travel) -> None:
        self._check_gyro(travel)
        self._check_wheels(travel)

    def _check_gyro(self, travel: Travel) -> None:
        """Raise a fault if the gyro is silent, or has not turned as the wheels should have."""
        watch = self._gyro_watch
        if watch and (trouble := watch.trouble(self.readings.gyro, travel, self._drive.strain)):
            raise self.fault(trouble.seen, list(trouble.causes))

    def _check_wheels(self, travel: Travel) -> None:
        """Cut the motors if the wheels do not follow; but just after a stall, only brake."""
        drive = self._drive
        measured = travel.left / travel.seconds, travel.right / travel.seconds
        trouble = self._wheel_watch.trouble(self.time, measured, drive.speeds, drive.expected, drive.strain)
        if not trouble:
            return
        self.give_up_path(trouble.seen, lost=True)
        if not self._overruns.any_within(_SKID_SECONDS):
            self._board.stop()
            self._failure = _WheelFailure(trouble, self.time)

    def _hold_inquest(self, failure: _WheelFailure) -> None:
        """Raise the wheels' fault, once the sensors have had time to tell a lift from a skid or a crash."""
        if self.time - failure.time > _INQUEST_SECONDS:
            raise self.diagnosis.wheel_fault(failure.trouble, self.time)

    def _check_path(self) -> None:
        """Give up the path if it is no longer safe to follow."""
        follower, pitch = self.follower, self._config.maze.cell
        jump = abs(self.estimate.jump)
        if jump > _SLID_JUMP * self._worst_jump * pitch and self._rest_watch.has_just_paused:
            raise self._moved()
        if jump > self._worst_jump * pitch:
            seen = f"The walls are {jump:.0f} mm from where the wheels say, so the cell itself is in doubt."
            raise self.fault(seen, self.diagnosis.drift_suspects)
        if self.localiser.has_lost_count:
            seen = "The robot has gone so far without a landmark that it cannot count the cells."
            raise self.fault(seen, ["odometry"])
        if self.nose.suspects_a_wall:
            self.give_up_path(UNSEEN_WALL)
        elif self.localiser.lost:
            if self._rest_watch.has_just_paused:
                raise self._moved()
            self.give_up_path("The wall sensors contradict the known walls and posts.", lost=True)
        elif self.localiser.adrift or self._sensor_watch.unseen_cells > _MOST_UNSEEN_CELLS:
            self.give_up_path("The robot has seen too little to keep its place.", lost=True)
        elif follower.off_path > _OFF_PATH * pitch:
            self.give_up_path(
                f"The robot is {follower.off_path:.0f} mm off its path.", lost=self.localiser.doubtful
            )
        else:
            self._check_room(follower.path[0])

    def _check_room(self, segment: Segment) -> None:
        """Give up the path if a turn on the spot is about to begin that would touch a wall."""
        if isinstance(segment, Pivot) and segment is not self._known_to_fit:
            self._known_to_fit = segment
            pose = self.estimate.pose
            if not Room(self._config, self.walls.verdicts, pose).allows_turn(pose, segment.heading):
                self.give_up_path("The robot stands too near a wall to turn.")

    def _check_nose(self) -> None:
        """Stop a look round short of what lies ahead. The pose is not known yet, so go by the bare range."""
        gap = self._sensor_watch.nose_gap(self._config.body.front)
        if self.follower.speed > 0 and gap < self._config.maze.scale * _NOSE_GAP_MM:
            self.give_up_path("A wall is nearer than the robot believed.", lost=True)

    # Steering

    def _prepare_to_steer(self) -> bool:
        """Check the path and set the pace. Returns False, and lets go of the wheels, if all is done."""
        follower = self.follower
        if follower.path:
            self._last_driven = self.time
            if self.localiser.scan is None:
                self._check_path()
            else:
                self._check_nose()
        if self.time - self._last_driven > _HOLD_SECONDS or self.at_rest:
            self._last_driven = -math.inf
            follower.resume(0, 0)
            self._drive.rest()
            return False
        follower.pace = self._overruns.pace(follower.limits.search_speed)
        if self.localiser.doubtful or self.nose.tries_again:
            follower.pace = min(follower.pace, _DOUBTFUL_PACE)
        return True


def _check_shape(readings: Readings, config: RobotConfig) -> None:
    """Name the usual slips in a new board's `read`, before the robot moves."""
    if not isinstance(readings, Readings):
        raise TypeError(f"a board's read() must return a hal.Readings, not {readings!r}")
    names = config.sensors.named()
    if len(readings.ranges) != len(names):
        raise ValueError(
            f"Readings.ranges needs a value or None for each of {', '.join(names)}, in that order"
        )
