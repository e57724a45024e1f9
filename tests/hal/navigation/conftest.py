"""The robot on which the navigator is tried."""

import pytest

from tests.hal.navigation.helpers import at_speed


@pytest.fixture
def sim(mocker):
    return at_speed(mocker)
