"""Carrying out a localisation: at the start, and whenever an alarm has stopped the robot on its way."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from hal import causes
from hal.causes import Cause
from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.estimation.filter.wheel_errors import TURN_SCALE
from hal.estimation.scan import Scan
from hal.model.numbers import squared
from hal.model.segments import Pivot, Pose, Shift
from hal.motion.loop import Result
from hal.motion.step import ControlStep
from hal.motion.supervisor import MOVE_SECONDS, Supervisor
from hal.relocalise.localisation import Localisation, at_the_start, near
from hal.relocalise.scan_match import Guess
from hal.safety.answer_watch import AnswerWatch
from hal.safety.monitor import Alarm, Reason

# Tuned in simulation.
_LISTENING_SAMPLES = 4  # of the slowest sensor, at rest, before each match
_LEAST_SWEEP = math.radians(70)  # before a match from scratch is believed
_LOST_STD = Pose(15.0, 15.0, math.radians(7))  # standard deviations of a pose that the walls contradict
_WIDEST_STD = 1.4  # times that, which bounds the number of guesses
_HOPELESS_HEADING_STD = math.radians(15)  # from which one wall could pass for the next
_MOST_STOPS, _MOST_LOSSES = 6, 3  # in a row, with less driving between them than:
_IN_A_ROW_SECONDS = 6.0

_GYRO_SECONDS = 3.0  # for the gyro's first quiet moment


class Recovery:
    """Finds the robot's place. `Localisation` decides each move; this has it driven."""

    def __init__(
        self, config: RobotConfig, step: ControlStep, supervisor: Supervisor, answers: AnswerWatch
    ) -> None:
        self._config, self._step, self._supervisor, self._answers = config, step, supervisor, answers
        self._estimator, self._belief, self._pose_filter = (
            step.estimator,
            step.estimator.belief,
            step.estimator.pose_filter,
        )
        self._monitor, self._diagnosis = step.monitor, step.monitor.diagnosis
        self._will_turn = step.estimator.odometry.can_join_views
        self._needs_a_first_view = not config.gyro  # to tell later whether its first turns were real
        self._in_a_row: list[Alarm] = []
        self._last_ended = -math.inf

    @property
    def needed(self) -> bool:
        """Whether the robot has given up its path, or has yet to find its place at all."""
        return self._monitor.alarm is not None or self._belief.is_localising

    def run(self) -> None:
        """Leave the robot at rest near the centre of a cell, and sure of its pose; or raise a fault."""
        starting = self._last_ended == -math.inf
        while self.needed:
            if alarm := self._monitor.alarm:
                self._recover_from(alarm)
            else:
                self._find_start()
            self._last_ended = self._estimator.time
        if starting:
            self._pose_filter.jump = 0j  # no wheel has told where it was put down
            if not self._estimator.odometry.senses_turns:
                self._answers.keep_bearings()

    def reckon(self, start: Pose, path: Sequence[Shift | Pivot]) -> None:
        """Follow a path from `start` as a localisation would, and stop short of any wall ahead."""
        self._pose_filter.place(start, self._pose_filter.std)
        self._listen()
        for segment in path:
            self._drive(segment)
            self._monitor.clear_alarm()

    def rest(self) -> None:
        """Wait until the robot stands still."""
        if not self._supervisor.wait(lambda: self._step.at_rest, MOVE_SECONDS):
            raise self._diagnosis.fault(
                "The robot does not come to rest.", [causes.OBSTACLE, causes.MOTOR_POWER]
            )

    def _find_start(self) -> None:
        guesses = at_the_start(self._config, self._will_turn)
        seen = "The robot cannot find its place in the start cell."
        self._localise(guesses, _LEAST_SWEEP, seen, [causes.PLACEMENT, causes.CELL_SIZE, causes.WHEEL_SIZE])

    def _recover_from(self, alarm: Alarm) -> None:
        """Come to rest and make ready to go on, unless that has been tried too often in a row."""
        diagnosis = self._diagnosis
        if alarm.time - self._last_ended > _IN_A_ROW_SECONDS:
            self._in_a_row.clear()
        self._in_a_row.append(alarm)
        self.rest()
        suspects = diagnosis.drift_suspects
        if alarm.reason is Reason.LOST:
            self._monitor.check_known_wall()
            if diagnosis.needs_calibrating:  # a localisation would be as wrong as the file
                seen = f"{alarm.seen} The robot is not as its file says."
                raise diagnosis.fault(seen, [causes.WHEEL_SIZE, *suspects])
        losses = sum(each.reason is Reason.LOST for each in self._in_a_row)
        if len(self._in_a_row) > _MOST_STOPS or losses > _MOST_LOSSES:
            raise diagnosis.fault(f"{alarm.seen} Finding its place again has not helped.", suspects)
        if alarm.reason is Reason.WALL_AHEAD:
            self._check_for_a_wall(alarm)
        else:
            self._find_again(alarm, suspects)

    def _check_for_a_wall(self, alarm: Alarm) -> None:
        """Raise a fault if the wall that it has stopped for is surely there. If not, back up to try again."""
        self._listen()
        if self._monitor.nose.sees_a_wall:
            raise self._diagnosis.unseen_wall_fault(alarm.seen)
        self._monitor.nose.call_off()
        self._monitor.clear_alarm()
        self._drive(Shift(self._centre(self._pose_filter.pose)))

    def _find_again(self, alarm: Alarm, suspects: Sequence[Cause]) -> None:
        """Localise the robot near the believed pose."""
        scale = self._config.maze.scale
        std, least_sweep, lost_std = self._pose_filter.std, 0.0, _LOST_STD.scaled(scale)
        has_only_arcs = self._belief.turns_to_look and not self._estimator.odometry.senses_turns
        if std.heading > _HOPELESS_HEADING_STD or (has_only_arcs and alarm.reason is Reason.LOST):
            raise self._diagnosis.fault(f"{alarm.seen} It cannot tell which way it faces.", suspects)
        if alarm.reason is Reason.LOST:
            std, least_sweep = Pose(*map(max, std, lost_std)), _LEAST_SWEEP
            self._estimator.unlearn(alarm.time)
            self._answers.note_loss()
        widest = [_WIDEST_STD * deviation for deviation in lost_std]
        guesses = near(self._pose_filter.pose, Pose(*map(min, std, widest)), scale)
        self._localise(guesses, least_sweep, f"{alarm.seen} It could not find its place again.", suspects)

    def _localise(
        self, guesses: list[Guess], least_sweep: float, seen: str, suspects: Sequence[Cause]
    ) -> None:
        """Look until the pose is found or there is a new alarm. On failure, raise the fault of `seen`."""
        search = Localisation(self._config, self._estimator, guesses, least_sweep)
        self._pose_filter.place(*search.start)
        scan = self._estimator.begin_scan()
        self._monitor.clear_alarm()
        look = self._look_and_turn if self._will_turn else self._glance
        # After an alarm, the scan no longer holds together.
        while self._belief.is_localising and not self._monitor.alarm:
            self._listen()
            if self._needs_a_first_view:
                self._needs_a_first_view = False
                self._answers.note_first_view()
            self._monitor.check_front()
            if not look(search, scan):
                raise self._diagnosis.localisation_fault(seen, suspects, search.blind_sensor(scan.views()))

    def _look_and_turn(self, search: Localisation, scan: Scan) -> bool:
        """Match the scan so far, and either end it or make the next move. Returns False if it has failed."""
        since = scan.origin.offset_of(self._pose_filter.dead_reckoning)
        plan = self._think(partial(search.decide, scan.views(), dict(self._belief.walls.verdicts), since))
        heading_std = math.hypot(plan.std.heading, self._pose_filter.priors[TURN_SCALE] * since.heading)
        self._pose_filter.place(plan.pose, plan.std._replace(heading=heading_std))
        if plan.found:
            self._estimator.end_scan(*search.light)
        elif plan.shift or plan.turn:
            spot = (self._on_centre_line(plan.pose) if plan.pull_in else plan.pose).advanced(plan.shift, 0)
            self._drive(Shift(spot), Pivot(spot.heading + plan.turn, (spot.x, spot.y), gentle=True))
        return bool(plan.found or plan.shift or plan.turn)

    def _glance(self, search: Localisation, scan: Scan) -> bool:
        """Take the pose from where it stands, and leave the rest to the filter. Returns False on failure."""
        plan = self._think(partial(search.glance, scan.views(), dict(self._belief.walls.verdicts)))
        if plan.found:
            self._pose_filter.place(plan.pose, plan.std)
            self._estimator.end_scan(*search.light)
            self._drive(Shift(plan.pose.advanced(plan.shift, 0)))
        return plan.found

    def _drive(self, *moves: Shift | Pivot) -> None:
        self._step.follower.path.extend(moves)
        self.rest()

    def _on_centre_line(self, pose: Pose) -> Pose:
        """Square a pose up, and move it sideways onto its cell's centre line."""
        centre = self._centre(pose)
        return centre.advanced(centre.offset_of(pose).x, 0)

    def _centre(self, pose: Pose) -> Pose:
        """Square a pose up, and move it to its cell's centre."""
        return Pose(*self._belief.free_space(pose).centre, squared(pose.heading))

    def _think(self, job: Callable[[], Result]) -> Result:
        """Run a slow job while the control steps go on."""
        future = self._supervisor.loop.meanwhile(job)
        if not self._supervisor.wait(future.done, MOVE_SECONDS):
            raise RobotFault("Matching a scan takes too long. Check the Pi's load.", causes=[causes.OVERRUN])
        return future.result()

    def _listen(self) -> None:
        """Stand still until each sensor has given a few samples from here, and any gyro its bias."""
        rangers = self._config.sensors.rangers().values()
        each = max(self._config.driving.period, *(max(sensor.period, sensor.latency) for sensor in rangers))
        self._supervisor.wait(lambda: False, _LISTENING_SAMPLES * each)
        gyro = self._estimator.odometry.gyro
        if not gyro or gyro.bias is not None:
            return
        if not self._supervisor.wait(lambda: gyro.bias is not None, _GYRO_SECONDS):
            raise RobotFault(
                "The gyro does not settle. Let go of the robot before it starts, and check the gyro's cable.",
                causes=[causes.GYRO],
            )
