"""The robot on which a guard is tried. It has skipped its look round."""

import pytest

from hal.relocalise.recovery import Recovery
from tests.hal.guards.helpers import Localised
from tests.helpers import exact_start, hall


@pytest.fixture
def sim(mocker):
    """A robot at speed in a corridor, whose first recovery ends the test."""
    sim = exact_start(hall(1, 6))
    assert sim.robot.move("up")
    mocker.patch.object(Recovery, "run", side_effect=Localised)
    return sim
