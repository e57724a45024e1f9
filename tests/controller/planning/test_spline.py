import numpy as np
import pytest

from controller.planning.spline import BandedLeastSquares, Spline


def test_the_splines_derivatives_are_those_by_differences():
    controls = np.cumsum(np.exp(1j * np.array([0, 0.2, 0.9, 1.1, 0.6]))) * 70
    spline = Spline(controls, (0.2, 0.7))
    for index in range(4):
        slid = Spline(controls + 1e-6 * spline.normals * (np.arange(5) == index), (0.2, 0.7))
        for before, after, change in zip(spline.points, slid.points, spline.derivatives(), strict=True):
            assert (after - before)[0] / 1e-6 == pytest.approx(change[0, :, index], rel=1e-4, abs=1e-8)


def test_banded_least_squares_agree_with_dense_ones():
    rng = np.random.default_rng(0)
    spans, residuals, rows = rng.integers(0, 9, 60), rng.normal(size=60), rng.normal(size=(60, 4))
    dense = np.zeros((60, 12))
    np.put_along_axis(dense, spans[:, None] + np.arange(4), rows, axis=1)
    equations = BandedLeastSquares(12)
    equations.add(spans, residuals, rows)
    expected = np.linalg.solve(dense.T @ dense + np.eye(12), -dense.T @ residuals)
    assert equations.solve(np.ones(12)) == pytest.approx(expected)
