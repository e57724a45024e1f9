"""The geometry of one wall or post."""

import math

from pytest import approx  # noqa: PT013

from simulator.physics.block import Block


def test_the_gap_between_blocks_is_the_same_from_either():
    square, diamond = Block(0, 0, 1, 0, 5, 5), Block(20, 0, math.sqrt(0.5), math.sqrt(0.5), 5, 5)
    assert square.gap(diamond) == approx(15 - 5 * math.sqrt(2))
    assert diamond.gap(square) == approx(15 - 5 * math.sqrt(2))
