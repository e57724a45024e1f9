"""Holding an optical ranger's views against a guessed pose, by casting rays."""

import math
from collections.abc import Sequence

from hal.estimation.mapping.rays import Hit, RayCaster
from hal.estimation.ranging.beam_model import WELL_IN_REACH, BeamModel, Fan
from hal.estimation.ranging.ranger import GRAZING, obliquity
from hal.estimation.ranging.scan_model import (
    TOLERANCE,
    TOLERANCE_MM,
    UNEXPLAINED,
    Fit,
    ScanModel,
    Scene,
    cost,
)
from hal.estimation.scan import GRID
from hal.model.grid import Site
from hal.model.segments import Pose

# Tuned in simulation.
_EDGE_TOLERANCE = 0.08  # the share of the reading that an edge adds to its standard deviation
_UNEXPLAINED_AT_EDGE = 0.15  # the likelihood of a reading that misses altogether there
_UNTELLING = 0.5  # the likelihood of any reading, from too near a wall
_PASSED = 0.78  # of a reading: a wall that would read less than this has not sent it
_DIM_WALL = 1.2  # the darkness that such a wall may have beyond the maze's


class RayScanModel(ScanModel):
    """A view's likelihood is a bell curve round the expected reading, with a floor for wild ones."""

    def __init__(self, sensor: BeamModel) -> None:
        self._sensor, maze = sensor, sensor.belief.maze
        self._tolerance = TOLERANCE_MM * maze.scale
        # The mm that are yet to be learned of the sensor: on a square wall, and at one unit of obliquity.
        self._square_std = sensor.std(maze.cell / 2, 1)
        self._oblique_std = sensor.std(maze.cell / 2, 1 / math.e)

    def fit(self, reading: float, pose: Pose, scene: Scene) -> Fit:
        sensor = self._sensor
        choices = sensor.darkness_choices(scene.lighting)
        seen = reading if reading < sensor.farthest else math.inf
        fan, known = self._fan(seen, pose, scene.rays)
        costs = self._costs(reading, fan, choices)
        if_darkest = sensor.darkened(seen, 1 / max(choices))
        if not known and if_darkest < seen:
            # The beam may as well have stopped at a dark wall that it seems to have passed.
            dark_fan, _ = self._fan(if_darkest, pose, scene.rays)
            if dark_fan != fan:
                fan, costs = dark_fan, list(map(min, costs, self._costs(reading, dark_fan, choices)))
        wall = next((hit.site for hit in fan if hit and hit.inset > 0), None)
        return Fit(costs, known, wall)

    def passed(self, reading: float, pose: Pose, scene: Scene, darkness: float) -> Site | None:
        sensor = self._sensor
        hit = scene.rays.cast(*pose, sensor.farthest)
        if not hit or hit.known or hit.inset <= 0:
            return None
        if_dim = sensor.darkened(min(reading, sensor.farthest), 1 / (_DIM_WALL * darkness))
        return hit.site if self._has_passed(if_dim, hit) else None

    def _fan(self, reading: float, pose: Pose, rays: RayCaster) -> tuple[Fan, bool]:
        """Cast the beam's axis and, near an edge, its two sides. Also returns whether all hits are known."""
        x, y, angle = pose
        spread = max(self._sensor.width / 3, GRID.heading)
        axis, known = self._cast(reading, x, y, angle, rays)
        if axis and axis.inset * axis.cos_incidence > 1.5 * spread * axis.distance:
            return [axis], known
        right, right_known = self._cast(reading, x, y, angle - spread, rays)
        left, left_known = self._cast(reading, x, y, angle + spread, rays)
        return [axis, right, left], known and right_known and left_known

    def _cast(
        self, reading: float, x: float, y: float, angle: float, rays: RayCaster
    ) -> tuple[Hit | None, bool]:
        """Cast a ray, and tell whether its hit is known. An unjudged wall is open if the beam passed it."""
        horizon = self._sensor.horizon
        hit = rays.cast(x, y, angle, horizon)
        known = not hit or hit.known
        while hit and not hit.known and self._has_passed(reading, hit):
            hit = rays.cast(x, y, angle, horizon, beyond=hit.distance)
        return hit, known

    def _has_passed(self, reading: float, hit: Hit) -> bool:
        """Tell whether a reading is too long to have come from this hit."""
        return hit.distance * self._sensor.stretch(hit.cos_incidence) < _PASSED * reading

    def _costs(self, reading: float, fan: Fan, choices: Sequence[float]) -> list[float]:
        """Find the cost of a reading for each choice of darkness. The fan has its axis first."""
        sensor, hits = self._sensor, [hit for hit in fan if hit]
        if not hits:
            return [cost(1.0 if reading > WELL_IN_REACH * sensor.farthest else UNEXPLAINED)] * len(choices)
        nearest = min(hits)
        if nearest.distance < sensor.nearest:
            return [cost(_UNTELLING)] * len(choices)

        cos_incidence = nearest.cos_incidence
        usual = sensor.expected(sensor.reading(fan if sensor.rays > 1 else fan[:1]), cos_incidence)
        flat = len(hits) == len(fan) and all(hit.face == nearest.face for hit in hits)
        share = TOLERANCE + sensor.surface_error + (0 if flat else _EDGE_TOLERANCE)
        # On an oblique wall, the coarse steps of heading between the guesses add to it.
        share += GRID.heading * (1 - cos_incidence) * sensor.stretch(max(cos_incidence, GRAZING))
        unlearned = self._square_std + (self._oblique_std - self._square_std) * obliquity(cos_incidence)
        floor = UNEXPLAINED if flat else _UNEXPLAINED_AT_EDGE
        reading, costs = min(reading, sensor.farthest), []
        for darkness in choices:
            expected = min(sensor.darkened(usual, darkness), sensor.farthest)
            miss = (reading - expected) / math.hypot(self._tolerance + share * expected, unlearned)
            costs.append(cost(floor + (1 - floor) * math.exp(-miss * miss / 2)))
        return costs
