"""Writing fitted values into a robot file."""

import pytest

from hal import load_robot
from hal.calibration.unknowns import updated


@pytest.mark.parametrize(
    ("key", "value", "written"), [("left_gain", 1, 20), ("left_gain", 300, 300), ("friction_gap", 9, 4)]
)
def test_a_value_is_kept_within_what_a_file_may_state(key, value, written):
    assert getattr(updated(load_robot().motors, **{key: value}), key) == written
