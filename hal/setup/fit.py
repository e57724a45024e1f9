"""Finding the path, wheels and sensors that best explain a drive in the corridor.

This is robust least squares with priors, solved by Gauss-Newton steps. The path is the odometry, with a
small jump after each stretch for the wheels' slip.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hal.config.sections import RobotConfig, WallSensor
from hal.setup.corridor import AXIS, Corridor, Floats, Hits, Places
from hal.setup.moves import Step
from hal.setup.unknowns import SLIP_DOUBT, Prior, SensorUnknowns, Unknowns

_STRETCH = 80.0  # mm of wheel travel: slip moves the pose by well under a sensor's noise in one
_NEAREST = {"linear": 15.0, "inverse": 33.0, "reflective": 18.0}  # mm; nearer walls fold back
_FARTHEST = 0.85  # of a sensor's reach
_SLANT, _GRAZING = math.cos(math.radians(50)), math.cos(math.radians(65))
_ORDINARY = 110.0  # mm; a side wall of the robot's own cell is nearer
_SATURATED = 0.98  # of the largest raw value
_STEADY = 1.2  # of the usual raw value; a sensor that stays below has only seen one distance
_WILD = 3.0  # standard deviations at which a reading has half its weight
_CAP = 20.0  # mm that a wild reading, or one that sees no wall, counts for in a score
_LEAST_SPREAD = 0.7  # mm; even a quiet sensor is not modelled better
_FARTHEST_OFF = 6.0  # doubts from its guess that an unknown may go, even to explain nonsense
_MOST_ITERATIONS = 25
_NUDGE = 1e-5  # for slopes by finite differences


class Samples(NamedTuple):
    sensor: WallSensor
    time: Floats
    straight: Floats
    """The readings, bent so that they are linear in distance. Infinite where nothing was seen."""


class Misses(NamedTuple):
    """How one sensor's samples compare with the walls."""

    time: Floats
    miss: Floats
    """mm by which each reading is too long."""
    leeway: Floats
    """1 for an ordinary wall; more for a far or slanted one, which no model foretells as well."""
    visible: NDArray[np.bool_]
    """Where a wall was within the sensor's working range."""

    @property
    def usable(self) -> NDArray[np.bool_]:
        """Where a wall was within range, and the sensor saw something."""
        return self.visible & np.isfinite(self.miss)

    def spread(self, most_leeway: float = math.inf) -> float:
        """The standard deviation in mm at an ordinary wall, from the median so as to ignore wild readings."""
        chosen = self.usable & (self.leeway <= most_leeway)
        return 1.48 * float(np.median(np.abs(self.miss / self.leeway)[chosen])) if chosen.any() else math.inf

    def score(self, chosen: NDArray[np.bool_]) -> float:
        """The mean mm by which the chosen samples miss, as if at an ordinary wall."""
        capped = np.minimum(np.abs(self.miss / self.leeway), _CAP)[chosen]
        return float(capped.mean()) if chosen.any() else _CAP

    def cost(self, spread: float) -> Floats:
        """What the fit minimises for each sample: Cauchy's loss."""
        return _WILD**2 / 2 * np.log1p((self.miss / self.leeway / spread / _WILD) ** 2)


class Trajectory(NamedTuple):
    place: Places
    heading: Floats


class RecordedDrive:
    """Recorded steps, ready to be fitted. At most `most` samples of each sensor are used."""

    def __init__(self, config: RobotConfig, corridor: Corridor, steps: Sequence[Step], most: int) -> None:
        self._corridor = corridor
        self._time, left, right = np.array([step[:3] for step in steps]).T
        self._rolled, self._track = (left + right) / 2, config.wheels.track
        self._spun = right - left
        travel = np.cumsum(np.abs(self._rolled) + np.abs(self._spun) / 2)
        self._jumps = np.searchsorted(travel, np.arange(0, travel[-1] + 1e-6, _STRETCH))
        raws = np.array([step.ranges for step in steps], dtype=float).T
        sensors = config.sensors.named().values()
        self._samples = [_samples(s, self._time, raw, most) for s, raw in zip(sensors, raws, strict=True)]

    def fit(self, start: Unknowns, prior: Prior) -> Unknowns:
        """The unknowns that best explain the drive, searched for from `start`."""
        stretches = len(self._jumps)
        guess, doubt = prior.guess.extended(stretches).flat(), prior.doubt.extended(stretches, SLIP_DOUBT)
        doubts = doubt.flat()
        free, values = doubts > 0, start.extended(stretches)
        values = values.plus(np.where(free, 0, guess - values.flat()))
        stride, last = 1.0, np.zeros(free.sum())
        for _ in range(_MOST_ITERATIONS):
            slopes, misses = self._linearised(values, doubt)
            slopes = slopes[:, free] * doubts[free]  # in units of doubt, in which the prior is the identity
            information = slopes.T @ slopes + np.eye(slopes.shape[1])
            pull = slopes.T @ misses + (guess - values.flat())[free] / doubts[free]
            step = np.linalg.solve(information, pull)
            stride = stride / 2 if last @ pull < -(last @ information @ last) / 2 else stride  # it overshot
            last = stride * step / max(np.abs(step).max(), 1)  # slopes hold only nearby
            change = np.zeros_like(guess)
            change[free] = doubts[free] * last
            limit, off = _FARTHEST_OFF * doubts, values.flat() - guess
            values = values.plus(np.clip(off + change, -limit, limit) - off)
            if stride * step @ pull < 1:  # within a standard error
                break
        return values

    def path(self, values: Unknowns) -> Trajectory:
        """The pose at each step."""
        size, turn, veer = values.rolling
        jumps = np.zeros((len(self._time), 3))
        np.add.at(jumps, self._jumps, values.slips)
        turned = (self._spun * turn + self._rolled * veer) / self._track
        heading = np.cumsum(turned + jumps[:, 2])
        moved = self._rolled * size * np.exp(1j * (heading - turned / 2))
        return Trajectory(np.cumsum(moved + jumps[:, 0] + 1j * jumps[:, 1]), heading)

    def misses(self, values: Unknowns) -> list[Misses]:
        """For each sensor."""
        path = self.path(values)
        return [
            self._compare(samples, SensorUnknowns(*row), path, values.panels)[0]
            for samples, row in zip(self._samples, values.optics, strict=True)
        ]

    def _linearised(self, values: Unknowns, doubt: Unknowns) -> tuple[Floats, Floats]:
        """The slopes of all usable readings by all unknowns, and their misses, each times its weight."""
        path = self.path(values)
        nudged = [self.path(values._replace(rolling=values.rolling + _NUDGE * unit)) for unit in np.eye(3)]
        all_slopes, all_misses = [], []
        for index, samples in enumerate(self._samples):
            optics = SensorUnknowns(*values.optics[index])
            found, flaws = self._compare(samples, optics, path, values.panels)
            usable = found.usable
            samples = Samples(samples.sensor, samples.time[usable], samples.straight[usable])
            by_optics = np.zeros((usable.sum(), *values.optics.shape))
            by_optics[:, index] = self._by_optics(samples, optics, path, doubt.optics[index] > 0)
            by_rolling, by_slips = self._by_path(samples, optics, path, nudged)
            blocks = by_rolling, by_optics, flaws[usable], by_slips
            shares = np.hstack([b.reshape(len(b), p.size) for b, p in zip(blocks, values, strict=True)])

            miss, noise = found.miss[usable], found.leeway[usable] * max(found.spread(), _LEAST_SPREAD)
            weight = 1 / np.hypot(noise, miss / _WILD)
            expected = samples.straight * math.exp(optics.log_scale) - miss
            all_slopes.append(shares * (expected * weight)[:, None])
            all_misses.append(miss * weight)
        return np.vstack(all_slopes), np.concatenate(all_misses)

    def _compare(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, panels: Floats
    ) -> tuple[Misses, Floats]:
        """A sensor's misses, and how its readings depend on the panels' flaws."""
        sensor, reflective = samples.sensor, samples.sensor.response == "reflective"
        hits = self._cast(sensor, optics, self._poses(samples, optics, path))
        flaws = self._corridor.flaws(hits, optics.offset * reflective)
        flaws[:, 2] *= reflective  # brightness
        expected = _response(sensor, optics, hits) * np.exp(np.tensordot(flaws, panels))
        miss = (samples.straight - expected) * math.exp(optics.log_scale)
        distance, cosine = hits.distance[:, AXIS], hits.cosine[:, AXIS]
        visible = (distance > _NEAREST[sensor.response]) & (distance < _FARTHEST * sensor.reach)
        reading = expected * math.exp(optics.log_scale) + optics.offset
        leeway = np.maximum(reading / _ORDINARY, 1) * np.maximum(_SLANT / cosine, 1) ** 2
        return Misses(samples.time, miss, leeway, visible & (cosine > _GRAZING)), flaws

    def _by_optics(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, free: NDArray[np.bool_]
    ) -> Floats:
        """By what share each reading grows with each of its sensor's unknowns."""

        def log_reading(optics: SensorUnknowns) -> Floats:
            return self._log_reading(samples.sensor, optics, self._poses(samples, optics, path))

        slopes, base = np.zeros((len(samples.time), len(optics))), log_reading(optics)
        for column in np.flatnonzero(free):
            nudged = SensorUnknowns(*(optics + _NUDGE * np.eye(len(optics))[column]))
            slopes[:, column] = (log_reading(nudged) - base) / _NUDGE
        return slopes

    def _by_path(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, nudged: list[Trajectory]
    ) -> tuple[Floats, Floats]:
        """By what share each reading grows with the rolling (a `nudged` path for each) and the slips."""
        place, heading = self._poses(samples, optics, path)
        base = self._log_reading(samples.sensor, optics, Trajectory(place, heading))
        by_x, by_y, by_heading = (
            (self._log_reading(samples.sensor, optics, Trajectory(place + shift, heading + turn)) - base)
            / _NUDGE
            for shift, turn in ((_NUDGE, 0), (1j * _NUDGE, 0), (0, _NUDGE))
        )
        by_rolling = [
            by_x * (moved - place).real + by_y * (moved - place).imag + by_heading * (turned - heading)
            for moved, turned in (self._poses(samples, optics, each) for each in nudged)
        ]
        # A jump in heading swings all that follows about the place of the jump.
        lever = place[:, None] - path.place[self._jumps]
        by_swing = by_heading[:, None] + by_y[:, None] * lever.real - by_x[:, None] * lever.imag
        follows = samples.time[:, None] - optics.age >= self._time[self._jumps]
        follows[:, 0] = True
        by_slips = np.stack([by_x[:, None] * follows, by_y[:, None] * follows, by_swing * follows], axis=2)
        return np.stack(by_rolling, axis=1) / _NUDGE, by_slips

    def _poses(self, samples: Samples, optics: SensorUnknowns, path: Trajectory) -> Trajectory:
        """Where the robot was when each sample was taken."""
        taken = samples.time - optics.age
        return Trajectory(
            np.interp(taken, self._time, path.place), np.interp(taken, self._time, path.heading)
        )

    def _cast(self, sensor: WallSensor, optics: SensorUnknowns, poses: Trajectory) -> Hits:
        mount = complex(sensor.x, sensor.y) + 1j * optics.aside * np.exp(1j * optics.aim)
        origin = poses.place + mount * np.exp(1j * poses.heading)
        return self._corridor.cast(origin, poses.heading + optics.aim, math.exp(optics.log_beam))

    def _log_reading(self, sensor: WallSensor, optics: SensorUnknowns, poses: Trajectory) -> Floats:
        return np.log(_response(sensor, optics, self._cast(sensor, optics, poses)))


def _response(sensor: WallSensor, optics: SensorUnknowns, hits: Hits) -> Floats:
    """The straightened readings that flawless walls would give."""
    if sensor.response == "reflective":
        length = hits.reflected(optics.offset, optics.incidence_power)
    else:
        length = np.maximum(hits.ranged(math.exp(optics.log_falloff)) - optics.offset, 1)
    return length / math.exp(optics.log_scale)


def _samples(sensor: WallSensor, time: Floats, raw: Floats, most: int) -> Samples:
    """An even choice of a sensor's samples, without any at the top of an analogue sensor's scale."""
    top, levels = math.inf, raw[np.isfinite(raw)]
    if sensor.response != "linear" and len(levels):
        top = max(_SATURATED * levels.max(), _STEADY * np.median(levels))
    given = np.flatnonzero((raw < top) | np.isposinf(raw))
    chosen = given[np.linspace(0, len(given) - 1, min(len(given), most)).astype(int)]
    straight = [sensor.straighten(each) if each < math.inf else each for each in raw[chosen].tolist()]
    return Samples(sensor, time[chosen], np.array(straight))
