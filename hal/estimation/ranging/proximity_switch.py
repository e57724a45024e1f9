"""A proximity switch: a digital infrared module. It cannot steer, but it votes on the walls that it faces."""

import math

from hal import causes
from hal.config.sensors import WallSensor
from hal.errors import RobotFault
from hal.estimation.belief import Belief
from hal.estimation.mapping.rays import RayCaster
from hal.estimation.noise import SIGMAS, SURE_IN_A_ROW
from hal.estimation.ranging.beam_model import WIDEST_BEAM
from hal.estimation.ranging.ranger import Sensor
from hal.model.grid import Site
from hal.model.segments import Pose

# Judgements. Where a module trips depends on its potentiometer, the wall's colour and the daylight.
_SURELY_TRIPS, _NEVER_TRIPS = 0.7, 1.5  # of its reach
_SQUARE_ENOUGH = 0.9  # the cosine of the angle of incidence
_LEAST_TRIP = 1.5  # times the distance to its wall, since a dark wall trips it only from nearer
_DISSENT_READINGS = 2 * SURE_IN_A_ROW  # by which those against a settled wall must lead
_MOST_DISPUTED = 2  # such walls that make a fault


class ProximitySwitch(Sensor):
    """It votes only on a side whose verdict is not settled. The settled ones serve to check the switch."""

    kind = "digital"
    is_ranger = False

    def __init__(self, name: str, spec: WallSensor, belief: Belief) -> None:
        super().__init__(name, spec, belief)
        self._mount = Pose(spec.x, spec.y, math.radians(spec.angle))
        self._every_wall = RayCaster(belief.maze, {})
        self._answers: set[bool] = set()  # that it has given; one that has never changed its mind may be dead
        self._dissents: dict[Site, int] = {}

    @classmethod
    def distance(cls, sensor: WallSensor, raw: float) -> float:
        """Give 0 before a wall, and otherwise infinity."""
        return 0.0 if (raw > 0.5) != sensor.active_low else math.inf

    @classmethod
    def least_reach(cls, sensor: WallSensor, room: float) -> float:
        return _LEAST_TRIP * (room - abs(sensor.y if sensor.looks_aside else sensor.x))

    def take(self, raw: float, now: float, elapsed: float) -> None:
        """Vote, once the robot knows its place. Raises the fault of a switch that is often wrong."""
        tripped = self.distance(self.spec, raw) == 0
        self._answers.add(tripped)
        site = None if self.belief.is_localising else self._wall_in_question(tripped, now)
        if not site:
            return
        votes = self.belief.walls
        if not votes.is_settled(site):
            if len(self._answers) == 2 and not self._disputed:
                votes.cast(site, tripped, now)
        elif tripped == votes.verdicts[site]:
            self._dissents.pop(site, None)
        else:
            self._dissents[site] = self._dissents.get(site, 0) + 1
        if self._disputed >= _MOST_DISPUTED:
            raise RobotFault(
                f"The {self.name} module keeps contradicting the known walls. Check its cable and "
                "`active_low`, and set it to trip at its `reach`.",
                causes=[causes.sensor(self.name)],
            )

    @property
    def _disputed(self) -> int:
        """The number of settled walls that it keeps contradicting."""
        return sum(lead >= _DISSENT_READINGS for lead in self._dissents.values())

    def _wall_in_question(self, tripped: bool, now: float) -> Site | None:
        """Find the one wall that the reading speaks for or against, if the whole beam is on its place."""
        spec, pose_filter = self.spec, self._pose_filter
        then = pose_filter.dead_reckoning.offset_of(pose_filter.history.at(now - spec.latency).pose)
        x, y, angle = pose_filter.pose.then(then).then(self._mount)
        std, farthest = pose_filter.std, _NEVER_TRIPS * spec.reach
        hit = self._every_wall.cast(x, y, angle, farthest)
        if not hit or hit.cos_incidence < _SQUARE_ENOUGH:
            return None
        spread = WIDEST_BEAM * spec.beam_width / 2 + SIGMAS * std.heading
        half_width = hit.distance * math.tan(spread) / hit.cos_incidence
        if hit.inset < half_width + SIGMAS * std[1 - hit.normal]:
            return None
        if not tripped:
            near = hit.distance + SIGMAS * std[hit.normal] < _SURELY_TRIPS * spec.reach
            return hit.site if near else None
        next_wall = self._every_wall.cast(x, y, angle, farthest, beyond=hit.distance)
        return None if next_wall else hit.site
