"""Finding the path, wheels and sensors that best explain a drive in the corridor.

This is robust least squares with priors, solved by Gauss-Newton steps. The path is the odometry, with a
small jump after each stretch for the wheels' slip.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.setup.corridor import AXIS, BRIGHTNESS, Corridor, Floats, Hits, Places
from hal.setup.moves import Step
from hal.setup.unknowns import SLIP_DOUBT, Prior, SensorUnknowns, Unknowns

# These are judgements, with the reason beside each that has one.
_STRETCH = 80.0  # mm of wheel travel: slip moves the pose by well under a sensor's noise in one
_NEAREST = {"linear": 15.0, "inverse": 33.0, "reflective": 18.0}  # mm; nearer walls fold back
_FARTHEST = 0.85  # of a sensor's reach
_SLANT = math.cos(math.radians(50))  # of the angle of incidence beyond which a reading counts for less
_GRAZING = math.cos(math.radians(65))  # and of that beyond which it is not used
_ORDINARY = 110.0  # mm; a side wall of the robot's own cell is nearer
_SATURATED = 0.98  # of the largest raw value
_STEADY = 1.2  # of the usual raw value; a sensor that stays below has only seen one distance
_WILD = 3.0  # standard deviations at which a reading has half its weight
_CAP = 20.0  # mm that a wild reading, or one that sees no wall, counts for in a score
_LEAST_SPREAD = 0.7  # mm; even a quiet sensor is not modelled better
_FARTHEST_OFF = 6.0  # doubts from its guess that an unknown may go, even to explain nonsense
_MOST_ITERATIONS = 25
_NUDGE = 1e-5  # for slopes by finite differences

_MEDIAN_TO_SIGMA = 1.48  # a normal distribution's standard deviation over its median absolute deviation


class Samples(NamedTuple):
    """The readings of one sensor that are fitted, and their times."""

    sensor: WallSensor
    time: Floats
    straight: Floats
    """The readings, bent so that they are linear in distance. Infinite where nothing was seen."""


class Misses(NamedTuple):
    """How one sensor's samples compare with the walls."""

    time: Floats
    miss: Floats
    """The mm by which each reading is too long."""
    leeway: Floats
    """1 for an ordinary wall; more for a far or slanted one, which no model foretells as well."""
    visible: NDArray[np.bool_]
    """Where a wall was within the sensor's working range."""

    @property
    def usable(self) -> NDArray[np.bool_]:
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

    def score(self, chosen: NDArray[np.bool_]) -> float:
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
    """Recorded steps, ready to be fitted. At most `most` samples of each sensor are used."""

    def __init__(self, config: RobotConfig, corridor: Corridor, steps: Sequence[Step], most: int) -> None:
        self._corridor = corridor
        self._track = config.wheels.track
        self._time, left, right = np.array([(step.time, step.left, step.right) for step in steps]).T
        self._rolled = (left + right) / 2
        self._spun = right - left
        travel = np.cumsum(np.abs(self._rolled) + np.abs(self._spun) / 2)
        # The step at which each stretch begins:
        self._jumps = np.searchsorted(travel, np.arange(0, travel[-1] + 1e-6, _STRETCH))
        raws = np.array([step.ranges for step in steps], dtype=float).T
        sensors = config.sensors.named().values()
        self._samples = [_samples(s, self._time, raw, most) for s, raw in zip(sensors, raws, strict=True)]

    def fit(self, start: Unknowns, prior: Prior) -> Unknowns:
        """Find the unknowns that best explain the drive, searching from `start`."""
        stretches = len(self._jumps)
        guess = prior.guess.extended(stretches).flat()
        doubt = prior.doubt.extended(stretches, SLIP_DOUBT)
        doubts = doubt.flat()
        free = doubts > 0
        values = start.extended(stretches)
        values = values.plus(np.where(free, 0, guess - values.flat()))  # the others are held at their guess
        limit = _FARTHEST_OFF * doubts
        stride = 1.0  # the share of each Gauss-Newton step that is taken
        taken = np.zeros(free.sum())
        for _ in range(_MOST_ITERATIONS):
            information, pull = self._normal_equations(values, guess, doubt)
            step = np.linalg.solve(information, pull)
            overshot = taken @ pull < -(taken @ information @ taken) / 2
            if overshot:
                stride /= 2
            taken = stride * step / max(np.abs(step).max(), 1)  # slopes hold only nearby
            change = np.zeros_like(guess)
            change[free] = doubts[free] * taken
            off = values.flat() - guess
            values = values.plus(np.clip(off + change, -limit, limit) - off)
            if stride * step @ pull < 1:  # within a standard error
                break
        return values

    def path(self, values: Unknowns) -> Trajectory:
        """Integrate the odometry, with the slips, into the pose at each step."""
        size, turn, veer = values.rolling
        jumps = np.zeros((len(self._time), 3))
        np.add.at(jumps, self._jumps, values.slips)
        jump_x, jump_y, jump_heading = jumps.T
        turned = (self._spun * turn + self._rolled * veer) / self._track
        heading = np.cumsum(turned + jump_heading)
        moved = self._rolled * size * np.exp(1j * (heading - turned / 2))
        return Trajectory(np.cumsum(moved + jump_x + 1j * jump_y), heading)

    def misses(self, values: Unknowns) -> list[Misses]:
        """Compare each sensor's samples with the walls, given these unknowns."""
        path = self.path(values)
        found = []
        for samples, row in zip(self._samples, values.optics, strict=True):
            misses, _ = self._compare(samples, SensorUnknowns(*row), path, values.panels)
            found.append(misses)
        return found

    def _normal_equations(self, values: Unknowns, guess: Floats, doubt: Unknowns) -> tuple[Floats, Floats]:
        """Return the matrix and the right-hand side for a Gauss-Newton step of the free unknowns.

        The step is in units of doubt, in which the prior's information is the identity.
        """
        doubts = doubt.flat()
        free = doubts > 0
        slopes, misses = self._linearised(values, doubt)
        slopes = slopes[:, free] * doubts[free]
        information = slopes.T @ slopes + np.eye(slopes.shape[1])
        pull = slopes.T @ misses + (guess - values.flat())[free] / doubts[free]
        return information, pull

    def _linearised(self, values: Unknowns, doubt: Unknowns) -> tuple[Floats, Floats]:
        """Return the Jacobian and the misses: a row for each usable reading, times that reading's weight."""
        path = self.path(values)
        nudged = [self.path(values._replace(rolling=values.rolling + _NUDGE * unit)) for unit in np.eye(3)]
        all_slopes, all_misses = [], []
        for index, samples in enumerate(self._samples):
            optics = SensorUnknowns(*values.optics[index])
            found, flaws = self._compare(samples, optics, path, values.panels)
            usable = found.usable
            samples = Samples(samples.sensor, samples.time[usable], samples.straight[usable])

            # By what share each reading grows with each unknown, in the order of `Unknowns.flat`:
            by_optics = np.zeros((usable.sum(), *values.optics.shape))
            by_optics[:, index] = self._by_optics(samples, optics, path, free=doubt.optics[index] > 0)
            by_rolling, by_slips = self._by_path(samples, optics, path, nudged)
            blocks = zip((by_rolling, by_optics, flaws[usable], by_slips), values, strict=True)
            shares = np.hstack([block.reshape(len(block), part.size) for block, part in blocks])

            miss = found.miss[usable]
            noise = found.leeway[usable] * max(found.spread(), _LEAST_SPREAD)
            weight = 1 / np.hypot(noise, miss / _WILD)  # which makes least squares minimise Cauchy's loss
            expected = samples.straight * math.exp(optics.log_scale) - miss
            all_slopes.append(shares * (expected * weight)[:, None])
            all_misses.append(miss * weight)
        return np.vstack(all_slopes), np.concatenate(all_misses)

    def _compare(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, panels: Floats
    ) -> tuple[Misses, Floats]:
        """Return a sensor's misses, and how its readings depend on the panels' flaws."""
        sensor = samples.sensor
        hits = self._cast(sensor, optics, self._poses(samples, optics, path))
        if sensor.response == "reflective":
            flaws = self._corridor.flaws(hits, optics.offset)
        else:
            flaws = self._corridor.flaws(hits, offset=0)
            flaws[:, BRIGHTNESS] = 0
        expected = _response(sensor, optics, hits) * np.exp(np.tensordot(flaws, panels))
        miss = (samples.straight - expected) * math.exp(optics.log_scale)
        distance, cosine = hits.distance[:, AXIS], hits.cosine[:, AXIS]
        in_range = (distance > _NEAREST[sensor.response]) & (distance < _FARTHEST * sensor.reach)
        reading = expected * math.exp(optics.log_scale) + optics.offset
        leeway = np.maximum(reading / _ORDINARY, 1) * np.maximum(_SLANT / cosine, 1) ** 2
        return Misses(samples.time, miss, leeway, visible=in_range & (cosine > _GRAZING)), flaws

    def _by_optics(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, free: NDArray[np.bool_]
    ) -> Floats:
        """Find by what share each reading grows with each of its sensor's unknowns."""

        def log_reading(optics: SensorUnknowns) -> Floats:
            return self._log_reading(samples.sensor, optics, self._poses(samples, optics, path))

        base = log_reading(optics)
        slopes = np.zeros((len(samples.time), len(optics)))
        for column in np.flatnonzero(free):
            nudged = SensorUnknowns(*(optics + _NUDGE * np.eye(len(optics))[column]))
            slopes[:, column] = (log_reading(nudged) - base) / _NUDGE
        return slopes

    def _by_path(
        self, samples: Samples, optics: SensorUnknowns, path: Trajectory, nudged: list[Trajectory]
    ) -> tuple[Floats, Floats]:
        """Find by what share each reading grows with the rolling (a `nudged` path each) and the slips."""
        place, heading = self._poses(samples, optics, path)
        base = self._log_reading(samples.sensor, optics, Trajectory(place, heading))

        def slope(shift: complex, turn: float) -> Floats:
            poses = Trajectory(place + shift, heading + turn)
            return (self._log_reading(samples.sensor, optics, poses) - base) / _NUDGE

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

    def _cast(self, sensor: WallSensor, optics: SensorUnknowns, poses: Trajectory) -> Hits:
        """Cast a sensor's beam from each of these poses."""
        mount = complex(sensor.x, sensor.y) + 1j * optics.aside * np.exp(1j * optics.aim)
        origin = poses.place + mount * np.exp(1j * poses.heading)
        return self._corridor.cast(origin, poses.heading + optics.aim, math.exp(optics.log_beam))

    def _log_reading(self, sensor: WallSensor, optics: SensorUnknowns, poses: Trajectory) -> Floats:
        """Predict the logarithm of each reading, whose slopes are shares of the reading."""
        return np.log(_response(sensor, optics, self._cast(sensor, optics, poses)))


def _response(sensor: WallSensor, optics: SensorUnknowns, hits: Hits) -> Floats:
    """Predict the straightened readings that flawless walls would give."""
    if sensor.response == "reflective":
        length = hits.reflected(optics.offset, optics.incidence_power)
    else:
        length = np.maximum(hits.ranged(math.exp(optics.log_falloff)) - optics.offset, 1)
    return length / math.exp(optics.log_scale)


def _samples(sensor: WallSensor, time: Floats, raw: Floats, most: int) -> Samples:
    """Choose evenly among a sensor's samples, leaving out any at the top of an analogue one's scale."""
    levels = raw[np.isfinite(raw)]
    top = math.inf
    if sensor.response != "linear" and len(levels):
        top = max(_SATURATED * levels.max(), _STEADY * np.median(levels))
    given = np.flatnonzero((raw < top) | np.isposinf(raw))
    chosen = given[np.linspace(0, len(given) - 1, min(len(given), most)).astype(int)]
    straight = [sensor.straighten(each) if each < math.inf else each for each in raw[chosen].tolist()]
    return Samples(sensor, time[chosen], np.array(straight))
