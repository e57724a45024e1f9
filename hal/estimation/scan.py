"""The ranges that the robot gathers while it looks for its place."""

import math
from typing import NamedTuple

from hal.model.segments import Pose

GRID = Pose(6.0, 6.0, math.radians(4))
"""The steps between the poses that are tried against a scan: about the standard deviations from which the
Kalman filter can take over. Small cells have finer ones."""

# Tuned in simulation.
_VIEW_MM, _VIEW_ANGLE = 14.0, math.radians(13)  # samples from nearer together than this make one view,
_MOST_SAMPLES = 8  # which keeps its first sample and so many of its latest


class View(NamedTuple):
    """What the sensor of this name read from one pose, which counts from where the scan began."""

    sensor: str
    reading: float
    pose: Pose


class Scan:
    """Ranges, thinned to one view for each little move."""

    def __init__(self, origin: Pose, began: float, scale: float = 1.0) -> None:
        self.origin, self.began = origin, began
        """Where it began, by dead reckoning, and when."""
        self._view_mm = scale * _VIEW_MM
        self._groups: dict[str, list[list[View]]] = {}

    def add(self, sensor: str, reading: float, pose: Pose) -> None:
        """Add a reading in mm, taken at this pose by dead reckoning."""
        groups = self._groups.setdefault(sensor, [])
        pose = self.origin.offset_of(pose)
        if not groups or not self._are_near(groups[-1][0].pose, pose):
            groups.append([])
        groups[-1].append(View(sensor, reading, pose))
        del groups[-1][1:-_MOST_SAMPLES]

    def views(self) -> list[View]:
        """Pick the sample with the median reading from each group, so that a wild one is passed over."""
        return [sorted(group)[len(group) // 2] for groups in self._groups.values() for group in groups]

    def _are_near(self, a: Pose, b: Pose) -> bool:
        return math.dist(a[:2], b[:2]) < self._view_mm and abs(a.heading - b.heading) < _VIEW_ANGLE
