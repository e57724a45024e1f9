"""What a beam reads in the corridor."""

import math

import numpy as np
import pytest

from hal import load_robot
from hal.calibration.corridor import ClosedCorridor


def test_a_beam_reads_as_the_closed_forms_say():
    walls = ClosedCorridor(load_robot().maze, 3)
    thin = walls.cast(np.array([0j, 20j, 300 + 0j]), np.radians([180, 30, 0]), 1e-6)
    assert thin.ranged(3) == pytest.approx([84, 128, 144])
    assert thin.reflected(-10, 2) == pytest.approx([94, 138 / 0.5, 154])
    wide = walls.cast(np.array([0j]), np.radians([90]), math.radians(40))
    half = math.radians(20)  # with no falloff, the mean of 84 / cos, weighted by cos
    assert wide.ranged(0) == pytest.approx(84 * half / math.sin(half), rel=1e-3)
