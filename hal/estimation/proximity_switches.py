"""Digital infrared modules. They cannot steer, but they vote on the walls that they face."""

import math
from collections.abc import Sequence

from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.errors import RobotFault
from hal.estimation.pose_filter import PoseFilter
from hal.estimation.rays import Walls
from hal.estimation.wall_judge import WallJudge
from hal.model.body import MazeSection
from hal.model.grid import Site
from hal.model.segments import Pose

# Judgements. Where a module trips depends on its potentiometer, the wall's colour and the daylight.
_SURELY_TRIPS, _NEVER_TRIPS = 0.7, 1.5  # of its reach
_SQUARE_ENOUGH = 0.9  # the cosine of the angle of incidence
_WIDEST_BEAM = 1.3  # times the file's
_SIGMAS = 2.0  # of the pose's doubt, that are allowed for
_DISSENT_READINGS = 6  # by which those against a settled wall must lead
_MOST_DISPUTED = 2  # such walls that make a fault


class ProximitySwitch:
    """One module. It has a say only where the verdict is not settled, and elsewhere it is itself on trial."""

    def __init__(self, spec: WallSensor, maze: MazeSection, judge: WallJudge, estimate: PoseFilter) -> None:
        self._spec, self._judge, self._estimate = spec, judge, estimate
        self._mount = Pose(spec.x, spec.y, math.radians(spec.angle))
        self._every_wall = Walls(maze, {})
        self._answers: set[bool] = set()  # that it has given; one that has never changed its mind may be dead
        self._dissents: dict[Site, int] = {}

    @property
    def disputed(self) -> int:
        """The number of settled walls that it keeps contradicting."""
        return sum(lead >= _DISSENT_READINGS for lead in self._dissents.values())

    def take(self, raw: float, now: float, located: bool) -> None:
        """Use one reading. It says nothing of the walls until the robot has been `located`."""
        tripped = self._spec.distance(raw) == 0
        self._answers.add(tripped)
        site = self._wall_in_question(tripped, now) if located else None
        if not site:
            return
        votes = self._judge.votes
        if votes.is_settled(site):
            if tripped != votes.verdicts[site]:
                self._dissents[site] = self._dissents.get(site, 0) + 1
            else:
                self._dissents.pop(site, None)
        elif len(self._answers) == 2 and not self.disputed:
            self._judge.vote(site, tripped, now)

    def _wall_in_question(self, tripped: bool, now: float) -> Site | None:
        """Find the one wall that the reading speaks for or against, if the whole beam is on its place."""
        spec, estimate = self._spec, self._estimate
        then = estimate.dead_reckoning.offset_of(estimate.history.at(now - spec.latency).pose)
        x, y, angle = estimate.pose.then(then).then(self._mount)
        std, farthest = estimate.std, _NEVER_TRIPS * spec.reach
        hit = self._every_wall.cast(x, y, angle, farthest)
        if not hit or hit.cos_incidence < _SQUARE_ENOUGH:
            return None
        spread = _WIDEST_BEAM * spec.beam_width / 2 + _SIGMAS * std.heading
        half_width = hit.distance * math.tan(spread) / hit.cos_incidence
        if hit.inset < half_width + _SIGMAS * std[1 - hit.normal]:
            return None
        if not tripped:
            near = hit.distance + _SIGMAS * std[hit.normal] < _SURELY_TRIPS * spec.reach
            return hit.site if near else None
        next_wall = self._every_wall.cast(x, y, angle, farthest, beyond=hit.distance)
        return None if next_wall else hit.site


class ProximitySwitches:
    """All of a robot's digital modules."""

    def __init__(self, config: RobotConfig, judge: WallJudge, estimate: PoseFilter) -> None:
        self._switches = [
            (index, name, ProximitySwitch(sensor, config.maze, judge, estimate))
            for index, (name, sensor) in enumerate(config.sensors.named().items())
            if not sensor.is_ranger
        ]

    def take(self, ranges: Sequence[float | None], now: float, located: bool) -> None:
        """Use their share of a step's raw values. Raises the fault of one that is often wrong."""
        for index, name, witness in self._switches:
            raw = ranges[index]
            if raw is not None:
                witness.take(raw, now, located)
            if witness.disputed >= _MOST_DISPUTED:
                raise RobotFault(
                    f"The {name} module keeps contradicting the known walls. Check its cable and "
                    "`active_low`, and set it to trip at its `reach`.",
                    causes=[f"{name} sensor"],
                )
