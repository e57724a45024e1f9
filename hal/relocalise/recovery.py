"""Carrying out a look round: at the start, and whenever the robot has had to stop on its way."""

import math
from collections.abc import Callable
from functools import partial

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.estimation.scan_match import Guess, Scan
from hal.model.segments import Pivot, Pose, Shift
from hal.motion.loop import Result
from hal.motion.room import Room
from hal.motion.step import UNSEEN_WALL, Pilot, Trouble
from hal.motion.supervisor import Supervisor
from hal.relocalise import localisation as look_round
from hal.relocalise.localisation import Localisation
from hal.safety.answer_watch import AnswerWatch

# Tuned in simulation.
_LISTENING_SAMPLES = 4  # of the slowest sensor, at rest, before each match
_LEAST_SWEEP = math.radians(70)  # before a match from scratch is believed
_LOST_STD = Pose(15.0, 15.0, math.radians(7))  # standard deviations of a pose that the walls contradict
_WIDEST_STD = 1.4  # times that, which bounds the number of guesses
_MOST_STOPS, _MOST_LOSSES = 6, 3  # in a row, with less driving between them than:
_IN_A_ROW_SECONDS = 6.0

_TURN_STD = 0.015  # of a turn by the encoders: the filter's own prior for the track
_GYRO_SECONDS = 3.0  # for the gyro's first quiet moment
_PATIENCE_SECONDS = 30.0  # for one motion or one match; a guess at many times what a Pi Zero needs


class Recovery:
    """Finds the robot's place. `Localisation` decides each move; this has it driven."""

    def __init__(
        self, config: RobotConfig, pilot: Pilot, supervisor: Supervisor, answers: AnswerWatch
    ) -> None:
        self._answers = answers
        self._config, self._pilot, self._supervisor = config, pilot, supervisor
        self._in_a_row: list[Trouble] = []
        self._last_ended = -math.inf

    @property
    def needed(self) -> bool:
        """Whether the robot has given up its path, or has yet to find its place at all."""
        return bool(self._pilot.trouble) or self._pilot.localiser.scan is not None

    def run(self) -> None:
        """Leave the robot at rest near the centre of a cell, and sure of its pose; or raise a fault."""
        starting = self._last_ended == -math.inf
        while self.needed:
            if trouble := self._pilot.trouble:
                self._recover_from(trouble)
            else:
                self._find_start()
            self._last_ended = self._pilot.time
        if starting:
            self._pilot.estimate.jump = 0j  # no wheel has told where it was put down

    def rest(self) -> None:
        """Wait until the robot stands still."""
        if not self._supervisor.wait(lambda: self._pilot.at_rest, _PATIENCE_SECONDS):
            raise self._pilot.fault("The robot does not come to rest.", ["obstacle", "motor power"])

    def _find_start(self) -> None:
        guesses = look_round.at_the_start(self._config)
        seen = "The robot cannot find its place in the start cell."
        self._look_round(guesses, _LEAST_SWEEP, seen, ["placement", "cell size", "wheel size"])

    def _recover_from(self, trouble: Trouble) -> None:
        """Come to rest and make ready to go on, unless that has been tried too often in a row."""
        pilot = self._pilot
        if trouble.time - self._last_ended > _IN_A_ROW_SECONDS:
            self._in_a_row.clear()
        self._in_a_row.append(trouble)
        self.rest()
        if trouble.lost:
            pilot.check_known_wall()
        suspects = pilot.diagnosis.drift_suspects
        if trouble.lost and pilot.diagnosis.needs_calibrating:  # a look round would be as wrong as the file
            raise pilot.fault(f"{trouble.seen} The robot is not as its file says.", ["wheel size", *suspects])
        losses = [each for each in self._in_a_row if each.lost]
        if len(self._in_a_row) > _MOST_STOPS or len(losses) > _MOST_LOSSES:
            raise pilot.fault(f"{trouble.seen} Looking round has not helped.", suspects)
        if trouble.seen == UNSEEN_WALL:
            self._check_for_a_wall()
        else:
            self._find_again(trouble, suspects)

    def _check_for_a_wall(self) -> None:
        """Raise a fault if the wall that it has stopped for is surely there. If not, back up to try again."""
        pilot = self._pilot
        self._listen()
        if pilot.nose.sees_a_wall:
            raise pilot.diagnosis.unseen_wall_fault(UNSEEN_WALL, pilot.time)
        pilot.nose.call_off()
        pilot.resume_driving()
        pilot.follower.path.append(Shift(self._centre(pilot.estimate.pose)))
        self.rest()

    def _find_again(self, trouble: Trouble, suspects: list[str]) -> None:
        """Look round near the believed pose."""
        pilot, estimate = self._pilot, self._pilot.estimate
        scale = self._config.maze.scale
        std, least_sweep, lost_std = estimate.std, 0.0, _LOST_STD.scaled(scale)
        if trouble.lost:
            std, least_sweep = Pose(*map(max, std, lost_std)), _LEAST_SWEEP
            pilot.localiser.unlearn(trouble.time)
            self._answers.note_loss()
            estimate.unlearn_wheels(1.0)
        widest = [_WIDEST_STD * deviation for deviation in lost_std]
        guesses = look_round.near(estimate.pose, Pose(*map(min, std, widest)), scale)
        self._look_round(
            guesses, least_sweep, f"{trouble.seen} A look round did not find its place.", suspects
        )

    def _look_round(self, guesses: list[Guess], least_sweep: float, seen: str, suspects: list[str]) -> None:
        """Look until the pose is found or there is new trouble. On failure, raise the fault of `seen`."""
        pilot, estimate, localiser = self._pilot, self._pilot.estimate, self._pilot.localiser
        search = Localisation(self._config, localiser, guesses, least_sweep)
        estimate.place(*search.belief)
        scan = localiser.begin_scan()
        pilot.resume_driving()
        while not pilot.trouble:  # after which the scan no longer holds together
            self._listen()
            pilot.check_front()
            if self._config.encoders == "none":
                self._glance(search, scan, seen, suspects)
                return
            since = scan.origin.offset_of(estimate.dead_reckoning)
            plan = self._think(partial(search.decide, scan.views(), dict(pilot.walls.verdicts), since))
            heading_std = math.hypot(plan.std.heading, _TURN_STD * since.heading)
            estimate.place(plan.pose, plan.std._replace(heading=heading_std))
            if plan.found:
                localiser.end_scan(*search.light)
                return
            if not (plan.shift or plan.turn):
                odd = self._think(partial(search.odd_sensor, scan.views()))
                raise pilot.diagnosis.localisation_fault(seen, suspects, pilot.time, odd)
            spot = (self._on_centre_line(plan.pose) if plan.pull_in else plan.pose).advanced(plan.shift, 0)
            pilot.follower.path.append(Shift(spot))
            pilot.follower.path.append(Pivot(spot.heading + plan.turn, (spot.x, spot.y), gentle=True))
            self.rest()

    def _glance(self, search: Localisation, scan: Scan, seen: str, suspects: list[str]) -> None:
        """Take the pose from where the robot stands, and leave the rest to the filter."""
        pilot = self._pilot
        plan = self._think(partial(search.glance, scan.views(), dict(pilot.walls.verdicts)))
        if not plan.found:
            raise pilot.diagnosis.localisation_fault(seen, suspects, pilot.time, None)
        pilot.estimate.place(plan.pose, plan.std)
        pilot.localiser.end_scan(*search.light)
        pilot.follower.path.append(Shift(plan.pose.advanced(plan.shift, 0)))
        self.rest()

    def _on_centre_line(self, pose: Pose) -> Pose:
        """Square a pose up, and move it sideways onto its cell's centre line."""
        centre = self._centre(pose)
        return centre.advanced(centre.offset_of(pose).x, 0)

    def _centre(self, pose: Pose) -> Pose:
        """Square a pose up, and move it to its cell's centre."""
        square = pose.heading - math.remainder(pose.heading, math.pi / 2)
        return Pose(*Room(self._config, {}, pose).centre, square)

    def _think(self, job: Callable[[], Result]) -> Result:
        """Run a slow job while the control steps go on."""
        future = self._supervisor.loop.meanwhile(job)
        if not self._supervisor.wait(future.done, _PATIENCE_SECONDS):
            raise RobotFault("Matching a look round takes too long. Check the Pi's load.", causes=["stall"])
        return future.result()

    def _listen(self) -> None:
        """Stand still until each sensor has given a few samples from here, and any gyro its bias."""
        rangers = self._config.sensors.rangers().values()
        each = max(self._config.driving.period, *(max(sensor.period, sensor.latency) for sensor in rangers))
        self._supervisor.wait(lambda: False, _LISTENING_SAMPLES * each)
        gyro = self._pilot.reckoner.gyro
        if not gyro or gyro.bias is not None:
            return
        if not self._supervisor.wait(lambda: gyro.bias is not None, _GYRO_SECONDS):
            raise RobotFault(
                "The gyro does not settle. Let go of the robot before it starts, and check the gyro's cable.",
                causes=["gyro"],
            )
