"""Holding one ranger's views against a guessed pose, as a localisation does."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hal.estimation.mapping.darkness import Lighting
from hal.estimation.mapping.rays import RayCaster
from hal.model.grid import Site
from hal.model.segments import Pose

# Tuned in simulation.
TOLERANCE_MM, TOLERANCE = 3.0, 0.02  # the standard deviation of a view: mm, and a share of the reading
UNEXPLAINED = 0.002  # the likelihood of a reading that misses altogether
_SHARED = 0.6  # views share a sensor's errors, so each counts for this much of one


class Scene(NamedTuple):
    """What is known of the maze while a scan is matched."""

    verdicts: Mapping[Site, bool]
    rays: RayCaster
    lighting: Lighting


class Fit(NamedTuple):
    """How well a pose explains a view."""

    costs: Sequence[float]
    """One for each darkness that the wall may have; or just one, if the sensor does not mind that."""
    is_final: bool
    """Whether no later verdict on a wall can change it."""
    wall: Site | None = None
    """The wall that was seen, if any."""


class ScanModel(ABC):
    """A kind of ranger's likelihood model. Each pose here is the sensor's own, and each reading is in mm."""

    @abstractmethod
    def fit(self, reading: float, pose: Pose, scene: Scene) -> Fit:
        """Find how well the pose explains the reading."""

    def passed(self, reading: float, pose: Pose, scene: Scene, darkness: float) -> Site | None:
        """Find an unjudged side that the beam has clearly gone through, in a maze of this darkness."""
        return None


def cost(likelihood: float) -> float:
    """Turn a view's likelihood into its cost: minus the logarithm, weighted by what one view counts."""
    return -_SHARED * math.log(likelihood)
