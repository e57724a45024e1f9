"""Carrying out a look round: at the start, and whenever the robot has had to stop on its way."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial

from hal.config.sections import RobotConfig
from hal.control import look_round
from hal.control.look_round import LookRound
from hal.control.loop import Loop, Result
from hal.control.step import Pilot, Trouble
from hal.errors import RobotFault
from hal.estimation.pose_filter import WHEELS
from hal.estimation.scan_match import Guess
from hal.model.segments import Pivot, Pose, Shift

Wait = Callable[[Callable[[], bool], float], bool]
"""Lets control steps run until a condition holds, or for so many seconds. Returns whether it holds."""

_LISTENING_SAMPLES = 4
_LEAST_SWEEP = math.radians(70)  # before a match from scratch is believed
_LOST_DOUBT = Pose(15.0, 15.0, math.radians(7))  # standard deviations of a pose that the walls contradict
_TURN_DOUBT = 0.015  # of a turn by the encoders
_SUSPECT_SECONDS = 0.6  # before the robot knew that it was lost, in which it may have misjudged walls
_MOST_STOPS, _MOST_LOSSES, _EPISODE_SECONDS = 6, 3, 6.0  # with less driving than that between them
_PATIENCE_SECONDS = 30.0


class Recovery:
    def __init__(self, config: RobotConfig, pilot: Pilot, loop: Loop, wait: Wait) -> None:
        self._config, self._pilot, self._loop, self._wait = config, pilot, loop, wait
        self._episode: deque[Trouble] = deque()
        self._ended = -math.inf

    @property
    def needed(self) -> bool:
        return bool(self._pilot.trouble) or self._pilot.localiser.scan is not None

    def run(self) -> None:
        """Leave the robot at rest near the centre of a cell, and sure of its pose; or raise a fault."""
        starting = self._ended == -math.inf
        while self.needed:
            if trouble := self._pilot.trouble:
                self._find_again(trouble)
            else:
                self._find_start()
            self._ended = self._pilot.time
        if starting:
            self._pilot.estimate.jump = 0j  # no wheel has told where it was put down

    def rest(self) -> None:
        """Wait until the robot stands still."""
        if not self._wait(lambda: self._pilot.at_rest, _PATIENCE_SECONDS):
            raise self._pilot.fault("The robot does not come to rest.", ["obstacle", "motor power"])

    def _find_start(self) -> None:
        guesses = look_round.at_the_start(self._config)
        seen = "The robot cannot find its place in the start cell."
        self._look_round(guesses, _LEAST_SWEEP, seen, ["placement", "cell size", "wheel size"])

    def _find_again(self, trouble: Trouble) -> None:
        pilot, estimate, episode = self._pilot, self._pilot.estimate, self._episode
        if trouble.time - self._ended > _EPISODE_SECONDS:
            episode.clear()
        episode.append(trouble)
        self.rest()
        suspects = pilot.diagnosis.drift_suspects
        if len(episode) > _MOST_STOPS or sum(each.lost for each in episode) > _MOST_LOSSES:
            raise pilot.fault(f"{trouble.seen} Looking round has not helped.", suspects)

        doubt = estimate.doubt
        if trouble.lost:
            doubt = Pose(*map(max, doubt, _LOST_DOUBT))
            pilot.localiser.judge.retract(trouble.time - _SUSPECT_SECONDS)
            estimate.unlearn(WHEELS, 1.0)
        doubt = Pose(*map(min, doubt, (1.4 * limit for limit in _LOST_DOUBT)))
        guesses, sweep = look_round.near(estimate.pose, doubt), _LEAST_SWEEP if trouble.lost else 0.0
        self._look_round(guesses, sweep, f"{trouble.seen} A look round did not find its place.", suspects)

    def _look_round(self, guesses: list[Guess], least_sweep: float, seen: str, suspects: list[str]) -> None:
        """Look until the pose is found or there is new trouble. On failure, raise the fault of `seen`."""
        pilot, estimate, localiser = self._pilot, self._pilot.estimate, self._pilot.localiser
        search = LookRound(self._config, localiser, guesses, least_sweep)
        estimate.place(*search.belief)
        scan = localiser.begin_scan()
        pilot.trouble, pilot.follower.stopping = None, False
        while True:
            self._listen()
            since = scan.origin.offset_of(estimate.dead_reckoning)
            step = self._think(partial(search.decide, scan.views(), dict(pilot.walls.verdicts), since))
            x, y, heading = step.doubt
            estimate.place(step.pose, Pose(x, y, math.hypot(heading, _TURN_DOUBT * since.heading)))
            if step.found:
                localiser.end_scan()
                return
            if not (step.shift or step.turn):
                odd = self._think(partial(search.odd_sensor, scan.views()))
                raise pilot.diagnosis.look_round_fault(seen, suspects, pilot.time, odd)
            spot = step.pose.advanced(step.shift, 0)
            pilot.follower.path += Shift(spot), Pivot(spot.heading + step.turn, spot[:2], gentle=True)
            self.rest()
            if pilot.trouble:  # the wheels have skidded, so the scan no longer holds together
                return

    def _think(self, job: Callable[[], Result]) -> Result:
        future = self._loop.meanwhile(job)
        if not self._wait(future.done, _PATIENCE_SECONDS):
            raise RobotFault("Matching a look round takes too long. Check the Pi's load.", causes=["stall"])
        return future.result()

    def _listen(self) -> None:
        slowest = max(s.period + s.latency for s in self._config.sensors.named().values())
        self._wait(lambda: False, _LISTENING_SAMPLES * max(slowest / 2, self._config.driving.period))
