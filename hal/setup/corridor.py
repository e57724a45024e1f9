"""The calibration corridor, and what a wall sensor should read in it, for many poses at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hal.model.body import MazeSection

Floats = NDArray[np.float64]
Places = NDArray[np.complex128]

_RAYS = 9
_FAN = (np.arange(_RAYS) + 0.5) / _RAYS - 0.5  # each ray's angle from the axis, in beam widths
AXIS = _RAYS // 2


class Hits(NamedTuple):
    """Where beams meet the walls: a row for each beam, a column for each of its rays."""

    distance: Floats
    cosine: Floats
    """Of the angle of incidence."""
    on_side: NDArray[np.bool_]
    spot: Places

    def ranged(self, falloff: float) -> Floats:
        """The mean distance of each beam, its rays weighted by cos(incidence) / distance ** falloff."""
        weight = self.cosine * (self.distance.min(axis=1, keepdims=True) / self.distance) ** falloff
        return np.asarray((weight * self.distance).sum(axis=1) / weight.sum(axis=1))

    def reflected(self, offset: float, incidence_power: float) -> Floats:
        """The light that each beam returns, to the power of -1/2: mm, before the sensor's offset."""
        light = self.cosine**incidence_power / np.maximum(self.distance - offset, 1) ** 2
        return np.asarray(light.mean(axis=1) ** -0.5)


class Corridor:
    """A row of cells along x, closed all round. The first has its centre at 0."""

    def __init__(self, maze: MazeSection, cells: int) -> None:
        self.cells, self.pitch = cells, maze.cell
        self.room = maze.room
        """From a cell's centre to its walls."""
        self.last = (cells - 1) * maze.cell
        """The centre of the last cell."""
        self.panels = 2 * cells + 2
        """Walls from post to post."""

    def cast(self, origin: Places, angle: Floats, width: float) -> Hits:
        """Trace a beam of this width in radians from each origin."""
        ray = np.exp(1j * angle)[:, None] * np.exp(1j * width * _FAN)
        along, across = np.abs(ray.real) + 1e-9, np.abs(ray.imag) + 1e-9
        start = origin[:, None] - self.last / 2
        to_end = (self.last / 2 + self.room - np.sign(ray.real) * start.real) / along
        to_side = (self.room - np.sign(ray.imag) * start.imag) / across
        on_side, distance = to_side < to_end, np.maximum(np.minimum(to_side, to_end), 1)
        return Hits(distance, np.where(on_side, across, along), on_side, origin[:, None] + distance * ray)

    def flaws(self, hits: Hits, offset: float) -> Floats:
        """By what share each beam's range grows with each panel's flaws: beams by flaws by panels.

        The flaws are standing a mm farther out, a mm farther out at one end and in at the other, and
        returning less light. `offset` is that of a reflective sensor, or 0.
        """
        x, y = hits.spot.real / self.pitch, hits.spot.imag / self.pitch
        cell = np.clip(np.rint(x), 0, self.cells - 1)
        panel = np.where(hits.on_side, 2 * cell + (y > 0), 2 * self.cells + (x > 0)).astype(int)
        outward = 1 / (hits.cosine * np.maximum(hits.distance - offset, 1))
        effects = outward, outward * 2 * np.where(hits.on_side, x - cell, y), np.ones_like(outward)
        beams = len(panel)
        index = (np.arange(beams)[:, None] * self.panels + panel).ravel()
        sums = [np.bincount(index, effect.ravel(), beams * self.panels) for effect in effects]
        return np.stack([each.reshape(beams, self.panels) for each in sums], axis=1) / _RAYS
