"""The walls that a run has found, and what a wall sensor should read among them, for many poses at once."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hal.model.body import MazeSection
from hal.model.grid import Site, sites_around

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Places = NDArray[np.complex128]
"""Points as x + iy, in mm."""

_LINES = 2  # of walls, across x and across y, that a ray is followed over
_STEEPEST = 3.0  # the tangent of 72°: a range that changes faster from ray to ray has jumped over an edge
_LAYERS = np.linspace(1, -1, 25)  # the edges of a beam's level layers, in half widths below its axis
_LAYER_SHARES = np.sqrt(1 - ((_LAYERS[:-1] + _LAYERS[1:]) / 2) ** 2)
_LAYER_SHARES /= _LAYER_SHARES.sum()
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


class Beams(NamedTuple):
    """Fans of rays: a row for each beam, and a column for each of its rays."""

    origin: Places
    rays: Places
    """The direction of each, with a length of 1."""


class Hits(NamedTuple):
    """Where beams meet the walls: a row for each beam, and a column for each of its rays."""

    distance: Floats
    cosine: Floats
    """The cosine of the angle of incidence."""

    @property
    def axis(self) -> tuple[Floats, Floats]:
        """The distance and the cosine of the ray on each beam's axis."""
        middle = self.distance.shape[1] // 2
        return self.distance[:, middle], self.cosine[:, middle]

    def ranged(self, falloff: float, floor: Floor) -> Floats:
        """Return each beam's mean distance, its rays weighted by cos(incidence) / distance ** falloff."""
        weight = self.cosine * self.distance**-falloff
        moment = self._over(floor, weight * self.distance, lambda mm: mm ** (1 - falloff))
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


class Faces(NamedTuple):
    """The face of a wall or a post that each ray meets."""

    across_y: Flags
    """Whether it runs along x."""
    line: Floats
    """Its y if so, and otherwise its x."""
    block: NDArray[np.intp]
    """The number of its wall or post; 0 if the ray meets nothing that is known."""

    def take(self, index: Flags | tuple[slice, slice]) -> "Faces":
        """Pick some of the beams, or of their rays."""
        return Faces(self.across_y[index], self.line[index], self.block[index])

    def hits(self, beams: Beams) -> Hits:
        """Find where these beams meet the same faces. They may have moved a little since they were cast."""
        start = np.where(self.across_y, beams.origin.imag, beams.origin.real)
        facing = np.where(self.across_y, beams.rays.imag, beams.rays.real) + _TINY
        return Hits(np.maximum((self.line - start) / facing, 1), np.abs(facing))

    def are_plain(self, beams: Beams) -> Flags:
        """Tell which beams lie on known faces, with no edge between two of their rays."""
        jumps = np.abs(np.diff(np.log(self.hits(beams).distance)))
        is_smooth = jumps <= _STEEPEST * np.abs(np.diff(beams.rays)) + _TINY
        return np.asarray(self.block.all(axis=1) & is_smooth.all(axis=1))


class Walls:
    """A map as a grid of sites. A side that was never judged stops a ray, and leaves it of no use."""

    def __init__(self, maze: MazeSection, verdicts: Mapping[Site, bool]) -> None:
        self.maze = maze
        sites = np.array([(0, 0), *verdicts])
        self._corner = sites.min(axis=0) - 2
        self._blocks = np.zeros(sites.max(axis=0) - self._corner + 3, dtype=np.intp)  # -1 is an open side
        walls = [site for site, is_wall in verdicts.items() if is_wall]
        posts = {end for wall in walls for end in sites_around(wall) if end[0] % 2 and end[1] % 2}
        numbers = dict.fromkeys(verdicts, -1) | {site: n for n, site in enumerate([*walls, *posts], start=1)}
        for site, number in numbers.items():
            self._blocks[tuple(site - self._corner)] = number
        self.count = len(walls) + len(posts) + 1
        """The number of blocks, with the one that stands for all that is unknown."""

    def cast(self, beams: Beams) -> Faces:
        """Follow each ray from one line of walls to the next, until something stops it."""
        pitch, skin, shape = self.maze.cell, self.maze.wall / 2, beams.rays.shape
        nearest = np.full(shape, np.inf)
        found = Faces(np.zeros(shape, dtype=bool), np.zeros(shape), np.zeros(shape, dtype=np.intp))
        xs, ys = (beams.origin.real, beams.rays.real), (beams.origin.imag, beams.rays.imag)
        for across_y, ((start, facing), (beside, drift)) in enumerate([(xs, ys), (ys, xs)]):
            way = np.where(facing > 0, 1, -1)
            first = np.floor((way * start + skin) / pitch + 0.5)
            for passed in range(_LINES + 1):
                across = way * (2 * (first + passed) + 1)  # in half cells
                line = across * pitch / 2 - way * skin
                distance = (line - start) / (facing + way * _TINY)
                cells = (beside + distance * drift) / pitch
                off_middle = cells - np.rint(cells)
                along = 2 * np.rint(cells) + np.sign(off_middle) * (np.abs(off_middle) > 0.5 - skin / pitch)
                block = self._at(along, across) if across_y else self._at(across, along)
                block *= passed < _LINES
                stops = (block >= 0) & (distance < nearest)
                nearest[stops] = distance[stops]
                found.across_y[stops] = across_y
                found.line[stops], found.block[stops] = line[stops], block[stops]
        return found

    def flaws(self, beams: Beams, faces: Faces, offset: float, dims: bool) -> sparse.csr_matrix:
        """Find by what share each beam's range grows with each flaw of each block.

        The flaws are standing a mm farther out, a mm farther out at one end and in at the other, and, if
        that `dims` the sensor, returning less light. `offset` is that of a reflective sensor, or 0.
        """
        distance, cosine = faces.hits(beams)
        spot = (beams.origin + distance * beams.rays) / self.maze.cell
        cells = np.where(faces.across_y, spot.real, spot.imag)
        way = np.sign(np.where(faces.across_y, beams.rays.imag, beams.rays.real))
        outward = way / (cosine * np.maximum(distance - offset, 1))
        effects = np.hstack([outward, outward * 2 * (cells - np.rint(cells)), np.full_like(outward, dims)])
        columns = np.hstack([faces.block + flaw * self.count for flaw in range(3)])
        rows = np.repeat(np.arange(len(columns)), columns.shape[1])
        shares = effects.ravel() / distance.shape[1]
        return sparse.csr_matrix((shares, (rows, columns.ravel())), shape=(len(columns), 3 * self.count))

    def _at(self, i: Floats, j: Floats) -> NDArray[np.intp]:
        """Look up the blocks at these sites."""
        (left, bottom), (width, height) = self._corner, self._blocks.shape
        column, row = np.clip(i - left, 0, width - 1), np.clip(j - bottom, 0, height - 1)
        return np.asarray(self._blocks[column.astype(np.intp), row.astype(np.intp)])
