"""A uniform cubic B-spline in the plane, and least squares for sliding its control points sideways.

Points are complex numbers, x + iy in mm. Each span of the curve is shaped by four control points in a row,
so each equation about the curve has four unknowns in a row, and the normal equations are banded.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Vectors = NDArray[np.complex128]
Indices = NDArray[np.intp]

ORDER = 4
_BASIS = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6  # of 1, u, u² and u³


class CurvePoints(NamedTuple):
    """Points of a curve. Each array goes by span, and then by the place within the span."""

    position: Vectors
    heading: Reals
    curvature: Reals
    stride: Reals
    """The mm that a whole span would have, if it were all as here."""


class Spline:
    """The curve of some control points, looked at in the same places of every span."""

    def __init__(self, controls: Vectors, places: Sequence[float]) -> None:
        """`places` are shares of a span, from 0 to 1."""
        self._weights = np.array([_powers(u) for u in places]).transpose(1, 0, 2) @ _BASIS
        windows = sliding_window_view(controls, ORDER)
        position, self._first, self._second = (np.einsum("sc,pc->sp", windows, w) for w in self._weights)
        stride = abs(self._first)
        curvature = (self._second / self._first).imag / stride
        self.points = CurvePoints(position, np.angle(self._first), curvature, stride)
        tangents = np.gradient(controls)
        self.normals: Vectors = 1j * tangents / abs(tangents)
        """For each control point, the unit vector to its left."""

    def derivatives(self) -> CurvePoints:
        """Differentiate `points` by a slide to the left of each of a span's control points: a third axis."""
        normals = sliding_window_view(self.normals, ORDER)[:, None, :]
        position, first, second = (normals * weights for weights in self._weights)
        tangent, stride = self._first[..., None], self.points.stride[..., None]
        relative = first / tangent  # its real part stretches the curve, and its imaginary part turns it
        bending = ((second - relative * self._second[..., None]) / tangent).imag / stride
        curvature = bending - self.points.curvature[..., None] * relative.real
        return CurvePoints(position, relative.imag, curvature, stride * relative.real)


def _powers(u: float) -> list[list[float]]:
    """List 1, u, u² and u³, and then their first and their second derivatives."""
    return [[1, u, u**2, u**3], [0, 1, 2 * u, 3 * u**2], [0, 0, 2, 6 * u]]


class BandedLeastSquares:
    """Gathers equations J x = -r as the normal equations, and solves those by Cholesky's method."""

    def __init__(self, unknowns: int) -> None:
        self._spans: list[Indices] = []
        self._jacobians: list[Reals] = []
        self._residuals: list[Reals] = []
        self._size = unknowns

    def add(self, spans: Indices, residuals: Reals, jacobians: Reals) -> None:
        """Add an equation for each residual. Its four derivatives are by the unknowns from its span on."""
        self._spans.append(spans.ravel())
        self._residuals.append(residuals.ravel())
        self._jacobians.append(jacobians.reshape(-1, ORDER))

    def solve(self, damping: Reals) -> Reals:
        """Find the unknowns with the least sum of squares. Each one's own square counts `damping` times."""
        spans, residuals = np.concatenate(self._spans), np.concatenate(self._residuals)
        columns = np.concatenate(self._jacobians).T.copy()
        bands, wanted = np.zeros((ORDER, self._size)), np.zeros(self._size)
        bands[0] = damping
        for row in range(ORDER):
            unknowns = spans + row
            wanted -= np.bincount(unknowns, columns[row] * residuals, self._size)
            for band in range(row + 1):
                bands[band] += np.bincount(unknowns, columns[row] * columns[row - band], self._size)
        return np.array(_solve_banded(bands.T.tolist(), wanted.tolist()))


def _solve_banded(rows: list[list[float]], wanted: list[float]) -> list[float]:
    """Solve A x = `wanted` by A = L D Lᵀ. Each row of A is given from its diagonal to three places left."""
    pivots, lower, forward = [1.0] * 3, [(0.0, 0.0, 0.0)] * 3, [0.0] * 3  # padded, for the first rows
    for (diagonal, a1, a2, a3), value in zip(rows, wanted, strict=True):
        a2 -= a3 * lower[-2][0]
        a1 -= a2 * lower[-1][0] + a3 * lower[-1][1]
        l1, l2, l3 = a1 / pivots[-1], a2 / pivots[-2], a3 / pivots[-3]
        pivots.append(diagonal - l1 * a1 - l2 * a2 - l3 * a3)
        lower.append((l1, l2, l3))
        forward.append(value - l1 * forward[-1] - l2 * forward[-2] - l3 * forward[-3])

    solution = [value / pivot for value, pivot in zip(forward, pivots, strict=True)]
    for row in reversed(range(3, len(solution))):
        value, (l1, l2, l3) = solution[row], lower[row]
        solution[row - 1] -= l1 * value
        solution[row - 2] -= l2 * value
        solution[row - 3] -= l3 * value
    return solution[3:]
