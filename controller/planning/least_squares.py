"""Linear least squares in which each equation holds four unknowns in a row, as a spline's span does."""

import numpy as np
from numpy.typing import NDArray

from controller.planning.spline import ORDER, Reals

Indices = NDArray[np.intp]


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
