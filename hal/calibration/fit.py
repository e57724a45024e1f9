"""Finding the path, the wheels and the sensors that best explain a recording.

This is robust least squares with priors, solved by Gauss-Newton steps. The path is a chain of poses, a short
stretch apart. Dead reckoning ties each to the next, and each wall reading ties the nearest to the map. So the
equations are sparse, and SciPy's SuperLU solves them in a time that grows in line with the recording.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from hal.calibration.rangers import ANY_SHAPE, BeamShape, rangers_of
from hal.calibration.reckoning import Path, Reckoned, reckoning_of
from hal.calibration.recording import Recording
from hal.calibration.sightings import NUDGE, Misses, Sightings, nearest_poses
from hal.calibration.unknowns import PITCH_STD, Rolling, SensorUnknowns, Unknowns
from hal.calibration.walls import Flags, Floats, Walls
from hal.config.sections import RobotConfig

# Priors, from the simulator's standard conditions.
_FLAW_STD = 0.7, 0.7, 0.025  # posts within 1.5 mm of the grid, and a wall's brightness within 8%
_DARKNESS_STD = 0.015  # not the whole truth: a reflective sensor's `scale` is meant to take up the rest
_START_STD = 8.0, 25.0, 0.08  # mm and radians, as a hand sets a robot down
_POSE_STD = 300.0, 300.0, 3.0  # from where the robot believed itself: this only keeps the equations solvable
_GYRO_SLIP = 0.003  # radians in one stretch

# These are judgements, with the reason beside each that has one.
_STRETCH = 30.0  # mm of a wheel: slip moves the pose by well under a sensor's noise in one
_SAMPLES, _SPACINGS = 3000, (2.0, 18.0)  # of each sensor that are aimed for, and the mm between two
_PARTS, _PIECE = 3, 24  # one piece of so many poses in every three is held out
_WILD = 3.0  # standard deviations from which a miss counts for less
_LEAST_SPREAD = 0.7  # mm; even a quiet sensor is not modelled better
_FARTHEST_OFF = 8.0  # standard deviations from its guess that an unknown may go, even to explain nonsense
_MOST_ITERATIONS, _SETTLED = 5, 0.05  # the second is a step, in the prior's standard deviations


class Equations(NamedTuple):
    """The fit, made linear: a row for each measurement, times that measurement's weight."""

    slopes: sparse.csr_matrix
    """A column for each unknown, in the order of `Unknowns.flat`."""
    misses: Floats
    pose: NDArray[np.intp]
    """The number of the pose that each row belongs to."""

    def only(self, rows: Flags) -> "Equations":
        """Pick some of the rows."""
        return Equations(self.slopes[rows], self.misses[rows], self.pose[rows])


class Fit:
    """The unknowns that best explain one recording, for a robot that `config` roughly describes."""

    def __init__(self, config: RobotConfig, recording: Recording, samples: int = _SAMPLES) -> None:
        """Start from the path that the robot believed in. `solve` does the work.

        About so many `samples` of each ranger are used; but more of a long recording.
        """
        self.config, self.recording = config, recording
        self.reckoning, self.rangers = reckoning_of(config, recording), rangers_of(config)
        self.walls = Walls(recording.config.maze, recording.walls)
        self.travel: Floats = np.cumsum(np.abs(recording.rolled).max(axis=1))
        """The mm that the faster wheel has rolled until each step."""
        stretch = self.travel // (_STRETCH * self.walls.maze.scale)
        self.steps = np.flatnonzero(recording.begins | (np.diff(stretch, prepend=0) > 0))
        """The step of each pose."""
        piece = min(_PIECE, max(len(self.steps) // (2 * _PARTS), 1))
        self.held_out: Flags = np.arange(len(self.steps)) // piece % _PARTS == _PARTS - 1
        """The poses of the part on which new values must prove themselves."""
        self.shapes = [ANY_SHAPE] * len(self.rangers)
        self.guess, self.std = self._prior()
        self.values = self.guess
        self.sightings = self.sighted(float(np.clip(self.travel[-1] / samples, *_SPACINGS)))

    @property
    def rolling(self) -> Rolling:
        """The dead reckoning's unknowns."""
        return Rolling(*self.values.rolling.tolist())

    @property
    def optics(self) -> dict[str, SensorUnknowns]:
        """Each ranger's unknowns, by its name."""
        rows = zip(self.rangers, self.values.optics.tolist(), strict=True)
        return {name: SensorUnknowns(*row) for name, row in rows}

    @cached_property
    def final_misses(self) -> dict[str, Misses]:
        """The `misses`, once the fit is solved."""
        return self.misses()

    def sighted(self, spacing: float) -> list[Sightings]:
        """Choose each ranger's samples, about so many mm of travel apart. With 0, all are taken."""
        return [
            Sightings.of(ranger, name, self.recording, self.travel, self.steps, spacing)
            for name, ranger in self.rangers.items()
        ]

    def resume(self, earlier: "Fit") -> "Fit":
        """Start from the fit of an earlier part of the same recording, and solve with beams of any shape.

        The rest of the path is first reckoned in each way that may be true, and the walls choose one.
        """
        known, trials = len(earlier.travel) - 1, []
        for rolling in self.reckoning.guesses_near(earlier.rolling):
            self.reckon_on(earlier, known, rolling, earlier.path().take([known]))
            trials.append((sum(each.agreement(since=known) for each in self.misses().values()), self.values))
        _, self.values = max(trials, key=lambda trial: trial[0])
        self._iterate()
        return self

    def reckon_on(self, other: "Fit", step: int, rolling: Rolling, start: Path) -> None:
        """Take another fit's values and its path until this step, and reckon on from `start`."""
        path, reckoned, known = other.path(), self.reckoning.reckon(rolling).path, self.steps <= step
        rest = start.then(reckoned.take([step]).offset_of(reckoned.take(self.steps[~known])))
        poses = np.vstack([path.take(self.steps[known]).rows, rest.rows])
        self.values = other.values._replace(rolling=np.array(rolling), poses=poses)

    def solve(self, shapes: Sequence[BeamShape] | None = None) -> "Fit":
        """Fit with these shapes of the rangers' beams, or else with those that prove likeliest."""
        self._iterate()
        if any(ranger.has_beam_shape for ranger in self.rangers.values()):
            self._reshape(shapes or [self.rangers[name].shape_of(each) for name, each in self.optics.items()])
        self._iterate()
        return self

    def path(self) -> Path:
        """Find the pose at each step."""
        reckoned = self.reckoning.reckon(self.rolling).path
        nearest = nearest_poses(self.recording, self.travel, self.steps)
        since = reckoned.take(self.steps[nearest]).offset_of(reckoned)
        return Path.of(self.values.poses).take(nearest).then(since)

    def misses(self, sightings: Sequence[Sightings] = ()) -> dict[str, Misses]:
        """Compare each ranger's samples with the walls: those that are fitted, or these."""
        reckoned = self.reckoning.reckon(self.rolling).path
        pairs = zip(self.optics.items(), sightings or self.sightings, strict=True)
        return {
            name: Misses(each, self.walls, self.values, optics, reckoned) for (name, optics), each in pairs
        }

    def equations(self) -> Equations:
        """Make the fit linear at the present values, in the unknowns whose `std` is not 0."""
        std = self.std
        values, reckoned = self.values, self.reckoning.reckon(self.rolling).path
        nudges = NUDGE * np.diag(std.rolling > 0)
        nudged = [
            self.reckoning.reckon(Rolling(*(values.rolling + n).tolist())) if n.any() else None
            for n in nudges
        ]
        parts = [self._odometry_equations(nudged)]
        for index, (optics, each) in enumerate(zip(self.optics.values(), self.sightings, strict=True)):
            found = Misses(each, self.walls, values, optics, reckoned)
            usable, by = (
                found.usable,
                found.slopes(std.optics[index] > 0, [one and one.path for one in nudged]),
            )
            blocks = [
                sparse.csr_matrix(by.rolling),
                _scattered(by.own, index * len(optics) + np.arange(len(optics)), values.optics.size),
                sparse.csr_matrix(by.darkness[:, None]),
                by.flaws,
                _scattered(by.pose, 3 * each.pose[usable, None] + np.arange(3), values.poses.size),
            ]
            miss, weight = found.miss[usable], found.weights(_LEAST_SPREAD, _WILD)
            slopes = sparse.diags(weight) @ sparse.hstack(blocks, format="csr")
            parts.append(Equations(slopes, weight * miss, each.pose[usable]))
        slopes, misses, pose = zip(*parts, strict=True)
        return Equations(sparse.vstack(slopes, format="csr"), np.concatenate(misses), np.concatenate(pose))

    def jumps(self) -> Floats:
        """Find the most mm by which each stretch of the path has taken a wheel elsewhere than it rolled."""
        ahead, aside, turn, _ = self._slips(self.reckoning.reckon(self.rolling), self.values.poses).T
        return np.asarray(np.hypot(ahead, aside) + np.abs(turn) * self.config.wheels.track / 2)

    def sidesteps(self) -> Floats:
        """Find the mm by which each stretch of the path has gone sideways, where no wheel can roll."""
        return self._slips(self.reckoning.reckon(self.rolling), self.values.poses)[:, 1]

    def _slips(self, reckoning: Reckoned, poses: Floats) -> Floats:
        """Find how the dead reckoning of each stretch misses the path.

        The columns are the mm ahead and aside, and the radians by the wheels and by the gyro.
        """
        reckoned, by_wheels, turn_scale = reckoning
        path, first, last = Path.of(poses), self.steps[:-1], self.steps[1:]
        counted = reckoned.take(first).offset_of(reckoned.take(last))
        fitted = path.take(np.s_[:-1]).offset_of(path.take(np.s_[1:]))
        shift = counted.place - fitted.place
        # As counted, or a wider track would seem to fit better just by shrinking the counts' noise.
        turns = (
            (by_wheels[last] - by_wheels[first] - fitted.heading) * turn_scale,
            counted.heading - fitted.heading,
        )
        return np.asarray(
            np.column_stack([shift.real, shift.imag, *turns]) * ~self.recording.begins[last, None]
        )

    def _odometry_equations(self, nudged: Sequence[Reckoned | None]) -> Equations:
        """Hold each stretch of the path to the wheels, and to the gyro if there is one."""
        values, stretches = self.values, np.arange(len(self.steps) - 1)
        reckoned = self.reckoning.reckon(self.rolling)
        miss = self._slips(reckoned, values.poses)
        by_rolling = np.zeros((*miss.shape, values.rolling.size))
        for column, each in enumerate(nudged):
            if each:
                by_rolling[..., column] = miss - self._slips(each, values.poses)
        # A stretch has one even and one odd pose, so all the even ones can be nudged at once.
        by_poses, columns = np.zeros((2, *miss.shape, 6))
        for column, (odd, axis) in enumerate(np.ndindex(2, 3)):
            poses = values.poses.copy()
            poses[odd::2, axis] += NUDGE
            by_poses[..., column] = miss - self._slips(reckoned, poses)
            columns[..., column] = (3 * (stretches + (stretches + odd) % 2) + axis)[:, None]

        slip = self.reckoning.slip
        gyro_slip = _GYRO_SLIP if self.config.gyro else math.inf
        length = np.maximum(np.diff(self.travel[self.steps]) / _STRETCH, 1)  # more than 1 after a pause
        noise = np.outer(length, [slip, slip, slip / self.config.wheels.track * math.sqrt(2), gyro_slip])
        weight = (np.hypot(1, miss / noise / _WILD) ** -0.5 / noise).ravel()  # for a loss like Huber's
        between = values.flat().size - values.rolling.size - values.poses.size
        blocks = [
            sparse.csr_matrix(by_rolling.reshape(miss.size, values.rolling.size)),
            sparse.csr_matrix((miss.size, between)),
            _scattered(by_poses.reshape(-1, 6), columns.reshape(-1, 6).astype(int), values.poses.size),
        ]
        slopes = sparse.diags(weight / NUDGE) @ sparse.hstack(blocks, format="csr")
        return Equations(slopes, weight * miss.ravel(), np.repeat(stretches, miss.shape[1]))

    def _prior(self) -> tuple[Unknowns, Unknowns]:
        """Return a guess at the unknowns, and their standard deviations."""
        period = self.config.driving.period
        rolling, rolling_std = self.reckoning.prior()
        pairs = zip(self.rangers.values(), self.shapes, strict=True)
        optics = np.array([ranger.prior(shape, period) for ranger, shape in pairs])
        poses, flaws = self.recording.pose[self.steps], np.outer(_FLAW_STD, np.ones(self.walls.count))
        poses_std = np.where(self.recording.begins[self.steps, None], _START_STD, _POSE_STD)
        return (
            Unknowns(np.array(rolling), optics[:, 0], np.zeros(1), np.zeros_like(flaws), poses),
            Unknowns(np.array(rolling_std), optics[:, 1], np.array([_DARKNESS_STD]), flaws, poses_std),
        )

    def _iterate(self) -> None:
        """Take Gauss-Newton steps until the robot's own unknowns have settled."""
        std = self.std
        own = np.count_nonzero(std.rolling) + np.count_nonzero(std.optics)
        stride, taken = 1.0, np.zeros(own)  # the share of each step that is taken, and the last step
        for _ in range(_MOST_ITERATIONS):
            information, pull = self.normal_equations(self.equations())
            step = solved(information, pull)
            if taken @ step[:own] < -(taken @ taken) / 2:  # it has overshot
                stride /= 2
            step *= stride / np.abs(step[:own]).max(initial=1)  # slopes hold only nearby
            stds, off = self._widened(), self.values.flat() - self.guess.flat()
            change = np.zeros_like(stds)
            change[stds > 0] = stds[stds > 0] * step
            limit = np.where(stds > 0, _FARTHEST_OFF * stds, np.inf)
            self.values = self.values.plus(np.clip(off + change, -limit, limit) - off)
            taken = step[:own]
            if np.abs(taken).max(initial=0) < _SETTLED:
                break

    def normal_equations(self, equations: Equations) -> tuple[sparse.csc_matrix, Floats]:
        """Return the matrix and the right-hand side for a step of the unknowns whose `std` is not 0.

        The step is in standard deviations, in which the prior's information is the identity.
        """
        stds = self._widened()
        free = np.flatnonzero(stds)
        slopes = equations.slopes[:, free] @ sparse.diags(stds[free])
        off = (self.values.flat() - self.guess.flat())[free] / stds[free]
        return (slopes.T @ slopes + sparse.identity(len(free))).tocsc(), slopes.T @ equations.misses - off

    def _widened(self) -> Floats:
        """List all of `std`. That of a wall's brightness grows as it proves odd, which makes it Cauchy's."""
        *places, brightness = self.std.flaws
        brightness = np.hypot(brightness, self.values.flaws[-1])
        return self.std._replace(flaws=np.array([*places, brightness])).flat()

    def _reshape(self, shapes: Sequence[BeamShape]) -> None:
        """Give the beams these shapes. The floor is put in view, or no slope would lead a beam back to it."""
        self.shapes = list(shapes)
        self.guess, self.std = self._prior()
        rows = [
            each._replace(
                log_beam=guess.log_beam,
                log_falloff=guess.log_falloff,
                nearest=guess.nearest,
                pitch=PITCH_STD * bool(std.pitch),
            )
            for each, guess, std in zip(
                self.optics.values(),
                map(SensorUnknowns._make, self.guess.optics),
                map(SensorUnknowns._make, self.std.optics),
                strict=True,
            )
        ]
        self.values = self.values._replace(optics=np.array(rows))


def solved(matrix: sparse.csc_matrix, right: Floats) -> Floats:
    """Solve sparse equations whose matrix is symmetric and positive definite."""
    factors = splu(matrix, diag_pivot_thresh=0, relax=1, panel_size=4, options={"SymmetricMode": True})
    return np.asarray(factors.solve(right))


def _scattered(slopes: Floats, columns: NDArray[np.intp], width: int) -> sparse.csr_matrix:
    """Make a sparse matrix whose rows have these few values in these columns."""
    count, each = slopes.shape
    starts = each * np.arange(count + 1)
    return sparse.csr_matrix(
        (slopes.ravel(), np.broadcast_to(columns, slopes.shape).ravel(), starts), (count, width)
    )
