"""Finding the path, wheels and sensors that best explain a drive in the corridor.

This is robust least squares with priors, solved by Gauss-Newton steps. The path is the dead reckoning,
with a small jump after each stretch for the wheels' slip.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hal.calibration.corridor import BRIGHTNESS, Flags, Floats, Hits, Places
from hal.calibration.model import RobotModel, WheelRecord
from hal.calibration.rangers import SHAPES, BeamShape, RangerModel
from hal.calibration.tracker import Step
from hal.calibration.unknowns import Prior, Rolling, SensorUnknowns, Unknowns

# These are judgements, with the reason beside each that has one.
_STRETCH = 80.0  # mm of wheel travel: slip moves the pose by well under a sensor's noise in one
_OBLIQUE = math.cos(math.radians(50))  # of the angle of incidence beyond which a reading counts for less
_ORDINARY, _ORDINARY_CELLS = 110.0, 0.6  # mm, or more in large cells; a side wall of its own cell is nearer
_PATCHY = 0.02  # of a range: from here a beam that lies on two unlike walls counts for less
_WILD = 3.0  # standard deviations at which a reading has half its weight
_CAP = 20.0  # mm that a wild reading, or one that sees no wall, counts for in a score
_LEAST_SPREAD = 0.7  # mm; even a quiet sensor is not modelled better
_LEAST_TURN_SPREAD = 0.01  # radians; nor are the wheels, against a gyro
_FARTHEST_OFF = 6.0  # standard deviations from its guess that an unknown may go, even to explain nonsense
_MOST_ITERATIONS = 25
_NUDGE = 1e-5  # for slopes by finite differences

_MEDIAN_TO_SIGMA = 1.48  # a normal distribution's standard deviation over its median absolute deviation


class Samples(NamedTuple):
    """The readings of one sensor that are fitted, and their times."""

    ranger: RangerModel
    time: Floats
    raw: Floats
    """Infinite where nothing was seen."""


class Misses(NamedTuple):
    """How one sensor's samples compare with the walls."""

    time: Floats
    miss: Floats
    """The mm by which each reading is too long."""
    leeway: Floats
    """1 for an ordinary wall; more for a far, oblique or patchy one, which no model predicts as well."""
    visible: Flags
    """Where a wall was within the sensor's working range."""

    @property
    def usable(self) -> Flags:
        """Where a wall was within range, and the sensor saw something."""
        return self.visible & np.isfinite(self.miss)

    def spread(self, most_leeway: float = math.inf) -> float:
        """Estimate the standard deviation in mm at an ordinary wall, from samples within this leeway.

        It comes from the median, so as to ignore wild readings. With no samples it is infinite.
        """
        chosen = self.usable & (self.leeway <= most_leeway)
        if not chosen.any():
            return math.inf
        return _MEDIAN_TO_SIGMA * float(np.median(np.abs(self.miss / self.leeway)[chosen]))

    def score(self, chosen: Flags) -> float:
        """Return the mean mm by which the chosen samples miss, as if at an ordinary wall."""
        capped = np.minimum(np.abs(self.miss / self.leeway), _CAP)[chosen]
        return float(capped.mean()) if chosen.any() else _CAP

    def cost(self, spread: float) -> Floats:
        """Return what the fit minimises for each sample: Cauchy's loss."""
        return _WILD**2 / 2 * np.log1p((self.miss / self.leeway / spread / _WILD) ** 2)


class Trajectory(NamedTuple):
    """A series of poses: places as x + iy in mm, and headings in radians."""

    place: Places
    heading: Floats


class RecordedDrive:
    """Recorded steps, ready to be fitted. At most `most` samples of each ranger are used."""

    def __init__(self, model: RobotModel, steps: Sequence[Step], most: int) -> None:
        self._model = model
        self._ordinary = max(_ORDINARY, _ORDINARY_CELLS * model.corridor.pitch)
        self._wheels = WheelRecord(model, steps)
        self._time, left, right = np.array([(step.time, step.left, step.right) for step in steps]).T
        travel = np.cumsum(np.maximum(np.abs(left), np.abs(right)))
        # The step at which each stretch begins:
        self._jumps = np.searchsorted(travel, np.arange(0, travel[-1] + 1e-6, _STRETCH))
        columns = np.array([step.ranges for step in steps], dtype=float).T
        raws = dict(zip(model.config.sensors.named(), columns, strict=True))
        self._samples = [_samples(each, self._time, raws[name], most) for name, each in model.rangers.items()]

    def fit(self, start: Unknowns, prior: Prior) -> Unknowns:
        """Find the unknowns that best explain the drive, searching from `start`."""
        stretches = len(self._jumps)
        guess = prior.guess.extended(stretches).flat()
        std = prior.std.extended(stretches, self._model.slip_std)
        free = std.flat() > 0
        values = start.extended(stretches)
        values = values.plus(np.where(free, 0, guess - values.flat()))  # the others are held at their guess
        stride = 1.0  # the share of each Gauss-Newton step that is taken
        taken = np.zeros(free.sum())
        for _ in range(_MOST_ITERATIONS):
            std = _allowing_odd_walls(std, prior, values)
            stds = std.flat()
            limit = _FARTHEST_OFF * stds
            information, pull = self._normal_equations(values, guess, std)
            step = np.linalg.solve(information, pull)
            overshot = taken @ pull < -(taken @ information @ taken) / 2
            if overshot:
                stride /= 2
            taken = stride * step / max(np.abs(step).max(), 1)  # slopes hold only nearby
            change = np.zeros_like(guess)
            change[free] = stds[free] * taken
            off = values.flat() - guess
            values = values.plus(np.clip(off + change, -limit, limit) - off)
            if stride * step @ pull < 1:  # within a standard error
                break
        return values

    def path(self, values: Unknowns) -> Trajectory:
        """Integrate the dead reckoning, with the slips, into the pose at each step."""
        forward, turned = self._wheels.motion(Rolling(*values.rolling.tolist()))
        jumps = np.zeros((len(self._time), 3))
        np.add.at(jumps, self._jumps, values.slips)
        jump_x, jump_y, jump_heading = jumps.T
        heading = np.cumsum(turned + jump_heading)
        moved = forward * np.exp(1j * (heading - turned / 2))
        return Trajectory(np.cumsum(moved + jump_x + 1j * jump_y), heading)

    def misses(self, values: Unknowns) -> list[Misses]:
        """Compare each ranger's samples with the walls, given these unknowns."""
        path = self.path(values)
        found = []
        for samples, row in zip(self._samples, values.optics, strict=True):
            misses, _ = self._compare(samples, SensorUnknowns(*row), path, values.panels)
            found.append(misses)
        return found

    def beam_shapes(self, values: Unknowns) -> list[BeamShape]:
        """Choose the likeliest shape of each ranger's beam. `values` were fitted with beams of any shape."""
        costs = [self._shape_costs(values, shape) for shape in SHAPES]
        return [SHAPES[best] for best in np.argmin(costs, axis=0)]

    def _shape_costs(self, values: Unknowns, shape: BeamShape) -> Floats:
        """Fit the rangers with beams of one shape, and return the cost of each: its prior's and its misses'.

        All else is held at `values`, or a ranger of another shape would bend the path for the rest.
        """
        guess, std = self._model.optics_prior([shape] * len(self._samples))
        trial = self.fit(values, Prior(values._replace(optics=guess), values.zeroed()._replace(optics=std)))
        surprises = (((trial.optics - guess) / np.where(std > 0, std, np.inf)) ** 2).sum(axis=1) / 2
        pairs = zip(self.misses(values), self.misses(trial), strict=True)
        misfits = [after.cost(before.spread())[before.usable].sum() for before, after in pairs]
        return np.asarray(shape.odds_against + surprises + misfits)

    def _normal_equations(self, values: Unknowns, guess: Floats, std: Unknowns) -> tuple[Floats, Floats]:
        """Return the matrix and the right-hand side for a Gauss-Newton step of the free unknowns.

        The step is in standard deviations, in which the prior's information is the identity.
        """
        stds = std.flat()
        free = stds > 0
        slopes, misses = self._linearised(values, std)
        slopes = slopes[:, free] * stds[free]
        information = slopes.T @ slopes + np.eye(slopes.shape[1])
        pull = slopes.T @ misses + (guess - values.flat())[free] / stds[free]
        return information, pull

    def _linearised(self, values: Unknowns, std: Unknowns) -> tuple[Floats, Floats]:
        """Return the Jacobian and the misses: a row for each usable reading, times that reading's weight."""
        path = self.path(values)
        nudges = np.diag(np.where(std.rolling > 0, _NUDGE, 0.0))
        nudged = [self.path(values._replace(rolling=values.rolling + n)) if n.any() else path for n in nudges]
        slopes, misses = self._gyro_rows(values, nudges)
        all_slopes, all_misses = [slopes], [misses]
        for index, samples in enumerate(self._samples):
            optics = SensorUnknowns(*values.optics[index])
            found, flaws = self._compare(samples, optics, path, values.panels)
            usable = found.usable
            samples = Samples(samples.ranger, samples.time[usable], samples.raw[usable])

            # By what share each reading grows with each unknown, in the order of `Unknowns.flat`:
            by_optics = np.zeros((usable.sum(), *values.optics.shape))
            by_optics[:, index] = self._by_optics(samples, optics, path, free=std.optics[index] > 0)
            by_rolling, by_slips = self._by_path(samples, optics, path, nudged)
            blocks = zip((by_rolling, by_optics, flaws[usable], by_slips), values, strict=True)
            shares = np.hstack([block.reshape(len(block), part.size) for block, part in blocks])

            miss = found.miss[usable]
            noise = found.leeway[usable] * max(found.spread(), _LEAST_SPREAD)
            weight = 1 / np.hypot(noise, miss / _WILD)  # which makes least squares minimise Cauchy's loss
            expected = samples.ranger.straightened(samples.raw, optics) * math.exp(optics.log_scale) - miss
            all_slopes.append(shares * (expected * weight)[:, None])
            all_misses.append(miss * weight)
        return np.vstack(all_slopes), np.concatenate(all_misses)

    def _gyro_rows(self, values: Unknowns, nudges: Floats) -> tuple[Floats, Floats]:
        """Return the weighted rows that hold the wheels' turns to the gyro's, if there is one."""

        def disagreement(nudge: Floats | float) -> Floats:
            return self._wheels.disagreement(Rolling(*(values.rolling + nudge).tolist()))

        miss = disagreement(0.0)
        slopes = np.zeros((len(miss), len(values.flat())))
        if not len(miss):
            return slopes, miss
        for column, nudge in enumerate(nudges):  # the rolling comes first among the unknowns
            if nudge.any():
                slopes[:, column] = (miss - disagreement(nudge)) / _NUDGE
        spread = max(_MEDIAN_TO_SIGMA * float(np.median(np.abs(miss))), _LEAST_TURN_SPREAD)
        weight = 1 / np.hypot(spread, miss / _WILD)
        return slopes * weight[:, None], miss * weight

    def _compare(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, panels: Floats
    ) -> tuple[Misses, Floats]:
        """Return a sensor's misses, and how its readings depend on the panels' flaws."""
        ranger, scale = samples.ranger, math.exp(optics.log_scale)
        poses = self._poses(samples, optics, path)
        hits = _cast(ranger, optics, poses)
        flaws = ranger.flaws(optics, hits)
        expected = ranger.length(optics, hits) * np.exp(np.tensordot(flaws, panels).clip(-1, 1))
        miss = ranger.straightened(samples.raw, optics) * scale - expected
        _, cosine = hits.axis
        leeway = np.maximum((expected + optics.offset) / self._ordinary, 1)
        leeway *= np.maximum(_OBLIQUE / cosine, 1) ** 2
        leeway *= np.hypot(1, _patchiness(flaws[:, BRIGHTNESS], panels[BRIGHTNESS]) / _PATCHY)
        visible = ranger.sees(hits, poses.heading + optics.aim, miss)
        return Misses(samples.time, miss, leeway, visible), flaws

    def _by_optics(self, samples: Samples, optics: SensorUnknowns, path: Trajectory, free: Flags) -> Floats:
        """Find by what share each reading grows with each of its sensor's unknowns."""

        def log_reading(optics: SensorUnknowns) -> Floats:
            return _log_reading(samples.ranger, optics, self._poses(samples, optics, path))

        base = log_reading(optics)
        slopes = np.zeros((len(samples.time), len(optics)))
        for column in np.flatnonzero(free):
            nudged = SensorUnknowns(*(optics + _NUDGE * np.eye(len(optics))[column]))
            slopes[:, column] = (log_reading(nudged) - base) / _NUDGE
        # Lost counts are taken as a share of the level that is predicted. The noisy one would bias the fit.
        slopes[:, SensorUnknowns._fields.index("lost_counts")] = -samples.ranger.share_per_count(np.exp(base))
        return slopes

    def _by_path(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, nudged: list[Trajectory]
    ) -> tuple[Floats, Floats]:
        """Find by what share each reading grows with the rolling (a `nudged` path each) and the slips."""
        place, heading = self._poses(samples, optics, path)
        base = _log_reading(samples.ranger, optics, Trajectory(place, heading))

        def slope(shift: complex, turn: float) -> Floats:
            poses = Trajectory(place + shift, heading + turn)
            return (_log_reading(samples.ranger, optics, poses) - base) / _NUDGE

        by_x = slope(shift=_NUDGE, turn=0)
        by_y = slope(shift=1j * _NUDGE, turn=0)
        by_heading = slope(shift=0, turn=_NUDGE)
        by_rolling = []
        for each in nudged:
            poses = self._poses(samples, optics, each)
            moved, turned = poses.place - place, poses.heading - heading
            by_rolling.append(by_x * moved.real + by_y * moved.imag + by_heading * turned)
        # A jump in heading swings all that follows about the place of the jump.
        lever = place[:, None] - path.place[self._jumps]
        by_swing = by_heading[:, None] + by_y[:, None] * lever.real - by_x[:, None] * lever.imag
        follows = samples.time[:, None] - optics.age >= self._time[self._jumps]
        follows[:, 0] = True  # the first jump is the pose at the start
        by_jump = by_x[:, None], by_y[:, None], by_swing
        by_slips = np.stack([np.where(follows, each, 0) for each in by_jump], axis=2)
        return np.stack(by_rolling, axis=1) / _NUDGE, by_slips

    def _poses(self, samples: Samples, optics: SensorUnknowns, path: Trajectory) -> Trajectory:
        """Interpolate where the robot was when each sample was taken."""
        taken = samples.time - optics.age
        return Trajectory(
            np.interp(taken, self._time, path.place), np.interp(taken, self._time, path.heading)
        )


def _cast(ranger: RangerModel, optics: SensorUnknowns, poses: Trajectory) -> Hits:
    """Cast a ranger's beam from each of these poses of the robot."""
    mount = complex(ranger.sensor.x, ranger.sensor.y) + 1j * optics.aside * np.exp(1j * optics.aim)
    return ranger.cast(optics, poses.place + mount * np.exp(1j * poses.heading), poses.heading + optics.aim)


def _log_reading(ranger: RangerModel, optics: SensorUnknowns, poses: Trajectory) -> Floats:
    """Predict the logarithm of each straightened raw value, whose slopes are shares of that value."""
    return np.log(ranger.length(optics, _cast(ranger, optics, poses))) - optics.log_scale


def _allowing_odd_walls(std: Unknowns, prior: Prior, values: Unknowns) -> Unknowns:
    """Widen the prior of each wall's brightness by as much as it has proved odd, which makes it Cauchy's."""
    panels = prior.std.panels.copy()
    if panels.any():
        panels[BRIGHTNESS] = np.hypot(panels[BRIGHTNESS], values.panels[BRIGHTNESS])
    return std._replace(panels=panels)


def _patchiness(shares: Floats, dimness: Floats) -> Floats:
    """Find the standard deviation of the panels' dimness within each beam, given its share on each."""
    return np.asarray(np.sqrt(np.maximum(shares @ dimness**2 - (shares @ dimness) ** 2, 0)))


def _samples(ranger: RangerModel, time: Floats, raw: Floats, most: int) -> Samples:
    """Choose at most so many of a ranger's samples, evenly."""
    indices = np.flatnonzero(ranger.telling(raw))
    chosen = indices[np.linspace(0, len(indices) - 1, min(len(indices), most)).astype(int)]
    return Samples(ranger, time[chosen], raw[chosen])
