"""Holding one ranger's samples against the walls, and finding how each miss depends on the unknowns."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hal.calibration.rangers import RangerModel
from hal.calibration.reckoning import Path
from hal.calibration.recording import Recording
from hal.calibration.unknowns import SensorUnknowns, Unknowns
from hal.calibration.walls import Beams, Flags, Floats, Places, Walls

# These are judgements, with the reason beside each that has one.
_OBLIQUE = math.cos(math.radians(50))  # of the angle of incidence beyond which a reading counts for less
_ORDINARY, _ORDINARY_CELLS = 110.0, 0.6  # mm, or more in large cells; a side wall of its own cell is nearer
_LONGEST_STEP = 0.05  # seconds; after a longer one, the pose of a sample is not known
_ROUGHLY = 0.2  # of a distance
_FLAT = 0.1  # mm of a reading for each true mm; no working curve is flatter
_MOUNTING = "aim", "aside", "age"  # the unknowns that only move a beam

NUDGE = 1e-5
"""For slopes by finite differences."""
MEDIAN_TO_SIGMA = 1.48
"""A normal distribution's standard deviation over its median absolute deviation."""


class Sightings(NamedTuple):
    """Some of one ranger's samples."""

    ranger: RangerModel
    recording: Recording
    step: NDArray[np.intp]
    reading: Floats
    """In mm, by the robot file. It is infinite where nothing was seen."""
    pose: NDArray[np.intp]
    """The number of the path's nearest pose,"""
    pose_step: NDArray[np.intp]
    """and its step."""
    faintest: float
    """The reading from which a converter's dead band may have swallowed some samples."""

    @classmethod
    def of(
        cls,
        ranger: RangerModel,
        name: str,
        recording: Recording,
        travel: Floats,
        poses: NDArray[np.intp],
        spacing: float,
    ) -> Self:
        """Choose samples about `spacing` mm of `travel` apart. The path has its `poses` at these steps."""
        raw = recording.raws[name]
        step = np.flatnonzero(ranger.telling(raw) & (recording.seconds < _LONGEST_STEP))
        if spacing:
            step = step[np.diff(travel[step] // spacing, prepend=-1) > 0]
        nearest = nearest_poses(recording, travel, poses)[step]
        return cls(
            ranger, recording, step, ranger.readings(raw[step]), nearest, poses[nearest], ranger.faintest(raw)
        )


def nearest_poses(recording: Recording, travel: Floats, poses: NDArray[np.intp]) -> NDArray[np.intp]:
    """Find for each step the nearest of the poses that its own robot has had."""
    before = np.searchsorted(poses, np.arange(len(travel)), side="right") - 1
    after = np.minimum(before + 1, len(poses) - 1)
    is_nearer = (travel[poses[after]] - travel < travel - travel[poses[before]]) & ~recording.begins[
        poses[after]
    ]
    return np.where(is_nearer, after, before)


class Slopes(NamedTuple):
    """How readings grow with the unknowns, in the blocks of `Unknowns`: a row for each sample."""

    rolling: Floats
    own: Floats
    darkness: Floats
    flaws: sparse.csr_matrix
    pose: Floats
    """By the nearest pose alone."""


class Misses:
    """How one ranger's samples compare with the walls."""

    def __init__(
        self, sightings: Sightings, walls: Walls, values: Unknowns, optics: SensorUnknowns, reckoned: Path
    ) -> None:
        self.sightings = sightings
        self._ranger = ranger = sightings.ranger
        self._optics, self._reckoned, self._poses = optics, reckoned, values.poses[sightings.pose]
        origin, aim = self._mounts(optics, self._poses, reckoned, np.s_[:])
        fan = ranger.fan(optics)
        wide = self._beams(origin, aim, np.array([fan[0] - ranger.margin, *fan, fan[-1] + ranger.margin]))
        faces = walls.cast(wide)
        is_plain = faces.are_plain(wide)
        beams, self._faces = Beams(wide.origin, wide.rays[:, 1:-1]), faces.take(np.s_[:, 1:-1])
        hits = self._faces.hits(beams)
        self._flaws = walls.flaws(
            beams, self._faces, optics.offset * ranger.measures_light, ranger.measures_light
        )
        darkness = values.darkness * ranger.measures_light
        self._factor = np.exp((self._flaws @ values.flaws.ravel() + darkness).clip(-1, 1))
        self._length = ranger.length(optics, hits) * self._factor

        self.distance, cosine = hits.axis
        """The mm to the wall, along each beam's axis."""
        self.expected = ranger.reading(optics, self._length)
        self.miss: Floats = sightings.reading - self.expected
        """The mm by which each reading is too long."""
        self.visible: Flags = self._faces.block.all(axis=1) & ranger.sees(hits, aim)
        self.visible &= self.expected < sightings.faintest
        """Where known walls were within the sensor's working range."""
        self.plain: Flags = self.visible & is_plain
        """Where they also had no edge near the beam."""
        self.in_the_open: Flags = hits.distance.min(axis=1) > ranger.sensor.reach
        """Where the map has nothing within its reach."""
        self.usable: Flags = self.plain & np.isfinite(self.miss)
        """Where the sensor also saw something."""
        ordinary = max(_ORDINARY, _ORDINARY_CELLS * walls.maze.cell)
        true = self._length + optics.offset
        self.leeway: Floats = np.maximum(true / ordinary, 1) * np.maximum(_OBLIQUE / cosine, 1) ** 2
        """1 for an ordinary wall; more for a far or an oblique one, which no model predicts as well."""
        self._by_length = np.maximum(
            (ranger.reading(optics, self._length + NUDGE) - self.expected) / NUDGE, _FLAT
        )
        self.error: Floats = self.miss / self._by_length
        """The miss in true mm, where the file's scale is wrong."""
        self.measured: Floats = ranger.length_at(optics, sightings.reading) + optics.offset
        """The mm that the sensor has measured, by its fitted curve."""

    def spread(self, most_leeway: float = math.inf) -> float:
        """Estimate the standard deviation in mm at an ordinary wall, from samples within this leeway.

        It comes from the median, so as to ignore wild readings. With no samples it is infinite.
        """
        chosen = self.usable & (self.leeway <= most_leeway)
        if not chosen.any():
            return math.inf
        return MEDIAN_TO_SIGMA * float(np.median(np.abs(self.error / self.leeway)[chosen]))

    def agreement(self, since: int) -> int:
        """Count the samples from this step on that roughly meet their wall, less those that miss it."""
        agrees = np.abs(self.error) < _ROUGHLY * self.distance
        return int(np.where(agrees, 1, -1)[self.plain & (self.sightings.step >= since)].sum())

    def weights(self, least_spread: float, wild: float) -> Floats:
        """Weigh each usable miss, so that least squares minimise Cauchy's loss."""
        noise = self.leeway * max(self.spread(), least_spread)
        return np.asarray((1 / self._by_length / np.hypot(noise, self.error / wild))[self.usable])

    def slopes(self, free: Flags, nudged: Sequence[Path | None]) -> Slopes:
        """Find how each usable sample's expected reading grows with each unknown.

        Of the ranger's own, only the `free` ones count. Each of the rolling's has a `nudged` dead reckoning.
        """
        ranger, optics, usable, reckoned = self._ranger, self._optics, self.usable, self._reckoned
        faces, factor = self._faces.take(usable), self._factor[usable]
        expected, poses = self.expected[usable], self._poses[usable]
        mount = self._mounts(optics, poses, reckoned, usable)

        def seen_from(origin: Places, aim: Floats, optics: SensorUnknowns = optics) -> Floats:
            hits = faces.hits(self._beams(origin, aim, ranger.fan(optics)))
            return (ranger.reading(optics, ranger.length(optics, hits) * factor) - expected) / NUDGE

        origin, aim = mount
        by_place = seen_from(origin + NUDGE, aim) + 1j * seen_from(origin + 1j * NUDGE, aim)
        by_aim = seen_from(origin, aim + NUDGE)

        def moved(
            optics: SensorUnknowns = optics, poses: Floats = poses, reckoned: Path = reckoned
        ) -> Floats:
            place, heading = self._mounts(optics, poses, reckoned, usable)
            return np.asarray(((place - origin) * by_place.conj()).real + (heading - aim) * by_aim) / NUDGE

        by_own = np.zeros((len(expected), len(optics)))
        for column in np.flatnonzero(free):
            other = SensorUnknowns(*(optics + NUDGE * np.eye(len(optics))[column]))
            by_own[:, column] = (
                moved(other) if optics._fields[column] in _MOUNTING else seen_from(*mount, other)
            )
        by_share = (self._by_length * self._length)[usable]
        return Slopes(
            rolling=np.column_stack([moved(reckoned=each) if each else 0 * expected for each in nudged]),
            own=by_own,
            darkness=by_share * ranger.measures_light,
            flaws=sparse.diags(by_share) @ self._flaws[usable],
            pose=np.column_stack([moved(poses=poses + nudge) for nudge in NUDGE * np.eye(3)]),
        )

    def _mounts(self, optics: SensorUnknowns, poses: Floats, reckoned: Path, chosen: Flags | slice) -> Path:
        """Find where the sensor was and where it pointed, as each of the chosen samples was taken."""
        sensor, times = self._ranger.sensor, self.sightings.recording.time
        taken = times[self.sightings.step[chosen]] - optics.age
        then = Path(np.interp(taken, times, reckoned.place), np.interp(taken, times, reckoned.heading))
        body = Path.of(poses).then(reckoned.take(self.sightings.pose_step[chosen]).offset_of(then))
        place = complex(sensor.x, sensor.y) + 1j * optics.aside * np.exp(1j * math.radians(sensor.angle))
        return body.then(Path(np.array(place), np.array(optics.aim)))

    def _beams(self, origin: Places, aim: Floats, fan: Floats) -> Beams:
        return Beams(origin[:, None], np.exp(1j * self._ranger.axis(aim))[:, None] * np.exp(1j * fan))
