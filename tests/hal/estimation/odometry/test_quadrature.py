"""Odometry by fine quadrature encoders."""

import pytest
from pytest import approx  # noqa: PT013

from hal import load_robot
from hal.estimation.odometry.quadrature import ChecksummedQuadrature, Quadrature

ROBOT = load_robot()


def counts_rolled(kind, totals):
    """What this kind of odometry makes of each step, if both encoders give these totals."""
    odometry = kind(ROBOT)
    rolled = [odometry.roll(None if total is None else (total, total), 0.01, (0, 0)) for total in totals]
    return [left / ROBOT.wheels.mm_per_count for left, _ in rolled]


def test_a_wheel_that_stops_dead_is_disbelieved_once_and_then_stands():
    rolled = counts_rolled(Quadrature, [*(step * step // 4 for step in range(40)), *[380] * 6])
    assert sum(rolled) == approx(380)
    assert rolled[-4:] == approx([0] * 4)


@pytest.mark.parametrize("total", [5000, None], ids=["wild", "missing"])
def test_a_wheel_is_taken_to_roll_on_through_a_bad_total(total):
    assert counts_rolled(Quadrature, [0, 2, 4, 6, total, 10]) == approx([0, 2, 2, 2, 2, 2])


def test_behind_a_checksum_every_total_is_believed():
    assert counts_rolled(ChecksummedQuadrature, [7, 9, None, 5009]) == approx([0, 2, 0, 5000])
