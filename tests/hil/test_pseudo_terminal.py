"""The serial drivers in real time, through a real pseudo-terminal to `robot emulate` in another process.

Nothing here is timed, and nothing steers: `micromouse bench link` does both.
"""

from contextlib import closing

import pytest

from hal import load_robot
from hal.connection import with_port
from hal.doctor.live_values import sample
from hal.drivers.host import Host
from hal.rig import Rig
from micromouse.bench.link import emulation
from tests.helpers import SERIAL_ROBOTS


@pytest.mark.linux
@pytest.mark.parametrize(
    "name", ["pico", *(pytest.param(name, marks=pytest.mark.soak) for name in SERIAL_ROBOTS)]
)
def test_link_and_sensors(name):
    with emulation("practice", name) as board, closing(Host()) as host:
        rig, seen = Rig.open(with_port(load_robot(name), board.port), host), {}
        for _ in range(20):
            seen = seen or sample(rig, 0.5)
    # It is set down off centre, so one side reads long by as much as the other reads short.
    assert (seen["left"] + seen["right"]) / 2 == pytest.approx(98, rel=0.25)
    assert not rig.config.battery.input or seen["battery"] == pytest.approx(7.9, rel=0.25)
    assert seen["front"] > 150
