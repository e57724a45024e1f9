"""The checks that only some boards need."""

from dataclasses import replace

from hal import load_robot
from hal.doctor.wheel_checks import check_wheels
from simulator import Simulation
from tests.hal.doctor.helpers import problems
from tests.helpers import hall


def test_an_edge_rate_that_the_pi_cannot_count_is_named():
    config = load_robot()
    config = replace(
        config,
        wheels=replace(config.wheels, counts_per_turn=1400),
        board=replace(config.board, edge_rate=1e5),
    )
    (finding,) = problems(check_wheels, Simulation(hall(3, 3), config, wire=True))
    assert 8000 < int(finding.cure.split()[3]) <= 16_000
