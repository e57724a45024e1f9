"""The gyro."""

from pytest import approx  # noqa: PT013

from simulator import IDEAL
from simulator.physics.world import World
from tests.helpers import hall
from tests.simulator.helpers import CAR


def test_the_gyro_reads_the_turn_rate_of_5_ms_ago():
    world = World(hall(3, 3, start=(1, 1)), CAR, 0, IDEAL)
    world.drive(-0.6, 0.6)
    rates = []
    for millisecond in range(1, 61):
        world.advance_to(millisecond / 1000)
        rates.append(world.chassis.turn_rate)
    assert world.gyro.read(world.time) == approx(rates[-6], rel=0.002)
