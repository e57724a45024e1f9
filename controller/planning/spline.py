"""A uniform cubic B-spline in the plane, and how it changes as its control points slide sideways.

Points are complex numbers, x + iy in mm. Each span of the curve is shaped by four control points in a row.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Vectors = NDArray[np.complex128]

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
