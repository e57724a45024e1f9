"""The calibration corridor, and what a wall sensor should read in it, for many poses at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hal.model.body import MazeSection

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Places = NDArray[np.complex128]
"""Points as x + iy, in mm."""

_RAYS = 9  # in a beam; a judgement, and odd so that one lies on the axis
_FAN = (np.arange(_RAYS) + 0.5) / _RAYS - 0.5  # each ray's angle from the axis, in beam widths
_LAYERS = np.linspace(1, -1, 25)  # the edges of a beam's level layers, in half widths below its axis
_LAYER_SHARES = np.sqrt(1 - ((_LAYERS[:-1] + _LAYERS[1:]) / 2) ** 2)
_LAYER_SHARES /= _LAYER_SHARES.sum()
BRIGHTNESS = 2
"""Which of the flaws in `ClosedCorridor.flaws` is that of returning less light."""
_TINY = 1e-9  # so that a ray along a wall meets it far away, and is not divided by zero


class Floor(NamedTuple):
    """The floor in a round beam that is `width` radians wide, points `pitch` down and starts `height` mm up.

    It returns the share `shine` of the light that a square wall as far away would.
    """

    width: float
    pitch: float
    height: float
    shine: float

    def before(self, walls: Floats, effect: Callable[[Floats], Floats]) -> Floats:
        """Average an effect of the distance over the beam, counting only what lands before each wall."""
        steepest_first = self.pitch + self.width / 2 * _LAYERS
        reciprocal = np.maximum(steepest_first, _TINY) / self.height  # of the mm at which each layer lands
        effects = effect(2 / (reciprocal[:-1] + reciprocal[1:])) * _LAYER_SHARES
        return np.asarray(np.interp(-self.height / walls, -steepest_first, np.cumsum([0, *effects])))


class Hits(NamedTuple):
    """Where beams meet the walls: a row for each beam, a column for each of its rays."""

    distance: Floats
    cosine: Floats
    """The cosine of the angle of incidence."""
    on_side: Flags
    """Whether the ray meets a side wall, and not an end."""
    spot: Places

    @property
    def axis(self) -> tuple[Floats, Floats]:
        """The distance and the cosine of the ray on each beam's axis."""
        middle = self.distance.shape[1] // 2
        return self.distance[:, middle], self.cosine[:, middle]

    def ranged(self, falloff: float, floor: Floor | None = None) -> Floats:
        """Return each beam's mean distance, its rays weighted by cos(incidence) / distance ** falloff."""
        unit = 1 if floor else self.distance.min(axis=1, keepdims=True)  # or a steep falloff leaves no weight
        weight = self.cosine * (unit / self.distance) ** falloff
        moment = weight * self.distance
        if floor:
            moment = self._over(floor, moment, lambda mm: mm ** (1 - falloff))
            weight = self._over(floor, weight, lambda mm: mm**-falloff)
        return np.asarray(moment.sum(axis=1) / weight.sum(axis=1))

    def reflected(self, offset: float, incidence_power: float, floor: Floor | None = None) -> Floats:
        """Return the light from each beam to the power of -1/2: mm, before the sensor's offset."""

        def dimmed(mm: Floats) -> Floats:
            return np.asarray(np.maximum(mm - offset, 1) ** -2)

        light = self.cosine**incidence_power * dimmed(self.distance)
        if floor:
            light = self._over(floor, light, dimmed)
        return np.asarray(light.mean(axis=1) ** -0.5)

    def _over(self, floor: Floor, by_walls: Floats, effect: Callable[[Floats], Floats]) -> Floats:
        """Give each ray the floor's effect in place of the wall's, for the share that lands before it."""
        landed = floor.before(self.distance, np.ones_like)
        return by_walls * (1 - landed) + floor.shine * floor.before(self.distance, effect)


class ClosedCorridor:
    """A row of cells along x, closed all round. The first has its centre at 0."""

    def __init__(self, maze: MazeSection, cells: int) -> None:
        self.cells, self.pitch = cells, maze.cell
        self.room = maze.room
        """The mm from a cell's centre to its walls."""
        self.last = (cells - 1) * maze.cell
        """The x of the centre of the last cell."""
        self.panels = 2 * cells + 2
        """The number of walls, each from post to post."""

    def cast(self, origin: Places, angle: Floats, width: float, fan: Floats = _FAN) -> Hits:
        """Trace a beam of this width in radians from each origin."""
        ray = np.exp(1j * angle)[:, None] * np.exp(1j * width * fan)
        along, across = np.abs(ray.real) + _TINY, np.abs(ray.imag) + _TINY
        start = origin[:, None] - self.last / 2  # from the corridor's middle
        to_end = (self.last / 2 + self.room - np.sign(ray.real) * start.real) / along
        to_side = (self.room - np.sign(ray.imag) * start.imag) / across
        on_side = to_side < to_end
        distance = np.maximum(np.minimum(to_side, to_end), 1)
        cosine = np.where(on_side, across, along)
        return Hits(distance, cosine, on_side, spot=origin[:, None] + distance * ray)

    def ping(self, origin: Places, angle: Floats) -> Hits:
        """Trace a sonar's echo from each origin: one ray, square to the wall that it most nearly faces."""
        return self.cast(origin, np.rint(angle / (np.pi / 2)) * np.pi / 2, width=0, fan=np.zeros(1))

    def flaws(self, hits: Hits, offset: float) -> Floats:
        """Find by what share each beam's range grows with each panel's flaws: beams by flaws by panels.

        The flaws are standing a mm farther out, a mm farther out at one end and in at the other, and
        returning less light. `offset` is that of a reflective sensor, or 0.
        """
        x, y = hits.spot.real / self.pitch, hits.spot.imag / self.pitch
        cell = np.clip(np.rint(x), 0, self.cells - 1)
        # Panels are numbered right and left of each cell in turn, then the near end and the far one.
        side_panel = np.where(y > 0, 2 * cell + 1, 2 * cell)
        end_panel = np.where(x > 0, 2 * self.cells + 1, 2 * self.cells)
        panel = np.where(hits.on_side, side_panel, end_panel).astype(int)
        outward = 1 / (hits.cosine * np.maximum(hits.distance - offset, 1))
        tilt = outward * 2 * np.where(hits.on_side, x - cell, y)
        effects = outward, tilt, np.ones_like(outward)
        # Average each effect over the rays of a beam, panel by panel.
        beams, rays = len(panel), len(panel.T)
        index = (np.arange(beams)[:, None] * self.panels + panel).ravel()
        sums = [np.bincount(index, effect.ravel(), beams * self.panels) for effect in effects]
        return np.stack([each.reshape(beams, self.panels) for each in sums], axis=1) / rays
