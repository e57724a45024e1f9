"""The line of live values."""

from dataclasses import replace

from hal import load_robot
from hal.doctor.live_values import in_words, sample
from simulator import Simulation
from tests.hal.doctor.helpers import with_a_module
from tests.helpers import hall


def test_live_values_show_every_part():
    config = replace(with_a_module(), gyro=load_robot("pi-car").gyro)
    line = in_words(config, sample(Simulation(hall(3, 3), config).rig, 0.2))
    assert all(part in line for part in ("left ", " mm", "ir on", "target off", " V", "°/s", "counts 0, 0"))
