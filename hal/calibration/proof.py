"""Deciding which of the fitted values go into the robot file.

A group of keys is written only if the recordings determine it, if it differs from the file by more than its
uncertainty, and if values from one part of the recordings predict the rest better than the file's do.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hal.calibration.fit import Fit, solved
from hal.calibration.motors import Windows, likeliest_curve
from hal.calibration.recording import Recording
from hal.calibration.speeds import Say, within_checks
from hal.calibration.thresholds import with_dead_bands, with_trips
from hal.calibration.unknowns import Rolling, SensorUnknowns, updated
from hal.calibration.walls import Flags, Floats
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensors

# These are judgements, with the reason beside each that has one.
_DETERMINED = 0.4  # of the prior's standard deviation, that may be left of it
# Such shares that no fit can see: a maze's pitch is 0.3% off, and no model of a sensor is exact.
_UNSEEN_ROLLING = Rolling._make(0.08 for _ in Rolling._fields)
_UNSEEN_OPTICS = SensorUnknowns._make(0.1 for _ in SensorUnknowns._fields)._replace(log_scale=0.035)
_POOR = 3.0  # mm by which a sensor's misses may exceed the file's `noise`
_NOISE_LEEWAY = 1.2  # the most of a sample that counts towards a sensor's `noise`; see `Misses.leeway`
_UNEQUAL = 0.04  # by which two wheels may differ; beyond it an encoder miscounts, or a tyre is wrong
_ENOUGH, _MOTORS_GAIN = 10, 0.85  # held-out windows, and the share of their misses to come below
_GAIN_STD = 0.2  # of a gain that is determined at all
_HELD_OUT_SECONDS = 2.0  # of every three times as many, for the motors

_CURVE = "log_scale", "offset", "lost_counts", "incidence_power", "log_beam", "log_falloff"
_NO_PATH = "no sensor shows where the robot really was"
UNSEEN = "the record does not show enough"
AGREES = "the file agrees with the record"
UNPROVEN = "new values do not predict the held-out part of the record better"


class Quadratic(NamedTuple):
    """What some measurements say of the keys' unknowns, whatever the path and all else may be.

    Their loss is ½ xᵀ information x - pullᵀ x, where x is the change from the file, in prior deviations.
    """

    information: Floats
    pull: Floats

    def plus(self, other: "Quadratic") -> "Quadratic":
        """Join two independent sets of measurements."""
        return Quadratic(self.information + other.information, self.pull + other.pull)

    def loss(self, change: Floats) -> float:
        """Work out the loss of a change."""
        return float(change @ self.information @ change / 2 - self.pull @ change)

    def best(self, free: Flags) -> Floats:
        """Find the change with the least loss, in the unknowns that are `free`."""
        change = np.zeros_like(self.pull)
        change[free] = np.linalg.solve(self.information[np.ix_(free, free)], self.pull[free])
        return change


class Proof:
    """The verdict of some solved fits, which all began from the same file, on each of its keys."""

    def __init__(self, fits: Sequence[Fit]) -> None:
        self._fits, self._fit = fits, fits[0]
        fit = fits[0]
        self.left: dict[str, str] = {}
        """Why each group of keys has been left as it was."""
        self.uncertainty: dict[str, float] = {}
        """The standard deviation of each group's first value, as a share; but that of an angle in radians."""
        self._std = np.concatenate([fit.std.rolling, fit.std.optics.ravel()])
        self._groups = {key: indices for key, indices in self._all_groups() if len(indices)}
        self._keyed = np.concatenate(list(self._groups.values()))
        self._reshaped = {
            f"sensors.{name}.scale"
            for (name, ranger), shape in zip(fit.rangers.items(), fit.shapes, strict=True)
            if ranger.has_beam_shape and shape != ranger.stated_shape
        }
        self._stated = np.concatenate([Rolling(), *map(self._stated_optics, fit.rangers)])
        self.config = self._with_motors(self._described(self._proven()))
        """The robot, with all that has been proven."""

    @property
    def poor_sensors(self) -> dict[str, float]:
        """The mm by which those rangers miss the walls that no values explain; infinite if they saw none."""
        spreads = {name: self._spread(name) for name in self._fit.rangers}
        stated = self._fit.config.sensors.named()
        return {name: spread for name, spread in spreads.items() if spread > stated[name].noise + _POOR}

    def report(self) -> Iterator[str]:
        """Say how surely each new value is known, and what has been left and why."""
        known = [
            f"{key} to {math.degrees(std):.1f}°" if key.endswith(".angle") else f"{key} to {std:.1%}"
            for key, std in self.uncertainty.items()
            if key not in self.left
        ]
        if known:
            yield f"Measured, with these standard deviations: {', '.join(known)}."
        for why in dict.fromkeys(self.left.values()):
            keys = [key for key, each in self.left.items() if each == why]
            yield f"Unchanged, since {why}: {', '.join(keys)}."

    def _spread(self, name: str, most_leeway: float = math.inf) -> float:
        return float(np.median([fit.final_misses[name].spread(most_leeway) for fit in self._fits]))

    def _all_groups(self) -> Iterator[tuple[str, NDArray[np.intp]]]:
        """Name each group of keys, and list which of the robot's fitted unknowns stand for it."""
        groups = {
            key: list(map(Rolling._fields.index, names)) for key, names in self._fit.reckoning.keys.items()
        }
        for row, name in enumerate(self._fit.rangers):
            first = len(Rolling._fields) + row * len(SensorUnknowns._fields)
            groups[f"sensors.{name}.angle"] = [first + SensorUnknowns._fields.index("aim")]
            groups[f"sensors.{name}.scale"] = [first + SensorUnknowns._fields.index(each) for each in _CURVE]
        for key, indices in groups.items():
            yield key, np.array(indices)[self._std[indices] > 0]

    def _stated_optics(self, name: str) -> SensorUnknowns:
        """Take a ranger's unknowns from the file. Where its beam has proved of another shape, take that."""
        fitted = self._fit.optics[name]
        stated = SensorUnknowns.stated(self._fit.rangers[name].sensor, fitted.age)
        if f"sensors.{name}.scale" in self._reshaped:
            return stated._replace(
                log_beam=fitted.log_beam, log_falloff=fitted.log_falloff, nearest=fitted.nearest
            )
        return stated

    def _quadratics(self, fit: Fit) -> list[Quadratic]:
        """Sum a fit up: the whole of it, the part that is not held out, and the part that is."""
        equations, free = fit.equations(), np.flatnonzero(fit.std.flat())
        keyed = np.searchsorted(free, self._keyed)
        rest = np.setdiff1d(np.arange(len(free)), keyed)
        values, guess, stated, std = (
            each[self._keyed] for each in (fit.values.flat(), fit.guess.flat(), self._stated, self._std)
        )
        held_out, found = fit.held_out[equations.pose], []
        for part in (equations, equations.only(~held_out), equations.only(held_out)):
            matrix, pull = fit.normal_equations(part)
            across = matrix[rest][:, keyed].toarray()  # Schur's complement takes out all other unknowns
            through = solved(matrix[rest][:, rest].tocsc(), across).T
            information = matrix[keyed][:, keyed].toarray() - through @ across - np.eye(len(keyed))
            pull = pull[keyed] - through @ pull[rest] + (values - guess) / std  # both without the prior
            found.append(Quadratic(information, pull + information @ ((values - stated) / std)))
        return found

    def _proven(self) -> Floats:
        """Return the robot's unknowns: as fitted in the groups that prove themselves, and else as stated."""
        keyed, std = self._keyed, self._std[self._keyed]
        prior = Quadratic(np.eye(len(keyed)), (self._fit.guess.flat()[keyed] - self._stated[keyed]) / std)
        parts = zip(*map(self._quadratics, self._fits), strict=True)
        whole, fitted, held_out = (reduce(Quadratic.plus, each) for each in parts)
        whole, fitted, everything = whole.plus(prior), fitted.plus(prior), np.ones(len(keyed), dtype=bool)
        change, trial = whole.best(everything), fitted.best(everything)
        unseen = np.array(_UNSEEN_ROLLING + _UNSEEN_OPTICS * len(self._fit.rangers))[keyed]
        covariance = np.linalg.inv(whole.information) + np.diag(unseen**2)
        values, flawed = self._stated.copy(), dict(self._flawed_groups())
        for key, indices in self._groups.items():
            own = np.isin(keyed, indices)
            its_covariance = covariance[np.ix_(own, own)]
            self.uncertainty[key] = math.sqrt(its_covariance[0, 0]) * std[own][0]
            surprise = change[own] @ np.linalg.solve(its_covariance, change[own])
            usual = 3 * own.sum() - 1  # Akaike's 2 for one value; chi squared's 95% point for three
            if key in flawed:
                self.left[key] = flawed[key]
            elif np.linalg.eigvalsh(its_covariance).min() > _DETERMINED**2:
                self.left[key] = UNSEEN
            elif key in self._reshaped:
                continue  # the file's curve was made for another beam
            elif surprise < usual:
                self.left[key] = AGREES
            elif held_out.loss(trial) >= held_out.loss(trial * ~own):
                self.left[key] = UNPROVEN
            elif key.endswith(".angle"):  # a sensor that sits a little aside also seems turned
                change[own] *= 1 - usual / surprise
        lights = [f"sensors.{name}.scale" for name, each in self._fit.rangers.items() if each.measures_light]
        if any(key not in self.left for key in lights):  # they must all be made for the same walls
            self.left = {key: why for key, why in self.left.items() if key in flawed or key not in lights}
        for key, indices in self._groups.items():
            if key not in self.left:
                values[indices] += (change * std)[np.isin(keyed, indices)]
        return values

    def _flawed_groups(self) -> Iterator[tuple[str, str]]:
        """List the groups whose part no values explain, each with what is wrong."""
        for name, spread in self.poor_sensors.items():
            why = f"no values explain its readings, which miss the walls by {spread:.0f} mm"
            yield from (
                (f"sensors.{name}.{key}", why if spread < math.inf else UNSEEN) for key in ("angle", "scale")
            )
        if len(self.poor_sensors) == len(self._fit.rangers):
            yield from ((key, _NO_PATH) for key in self._fit.reckoning.keys)
        veer = max(abs(fit.rolling.veer) for fit in self._fits)
        if self._fit.reckoning.counts and veer > _UNEQUAL:
            why = f"one wheel rolls {veer:.0%} farther for each count than the other, which no file can say"
            yield from ((key, why) for key in ("wheels.diameter", "wheels.track"))

    def _described(self, values: Floats) -> RobotConfig:
        """Write the unknowns into the robot's description."""
        fit, size = self._fit, len(Rolling._fields)
        config = fit.reckoning.described(Rolling(*values[:size].tolist()))
        if "motors" in self.left:
            config = replace(config, motors=fit.config.motors)
        sensors = dict(config.sensors.named())
        rows = values[size:].reshape(len(fit.rangers), -1)
        for (name, ranger), row in zip(fit.rangers.items(), rows, strict=True):
            measured, noise = ranger.described(SensorUnknowns(*row)), self._spread(name, _NOISE_LEEWAY)
            if f"sensors.{name}.scale" not in self.left:
                sensors[name] = updated(measured, noise=noise) if noise < math.inf else measured
            sensors[name] = replace(sensors[name], angle=round(measured.angle, 9))
        return replace(config, sensors=WallSensors(sensors))

    def _with_motors(self, config: RobotConfig) -> RobotConfig:
        """Fit the motors to the encoders, and keep the new constants if they prove themselves."""
        if not self._fit.reckoning.counts:
            return config
        runs = [(fit.recording, fit.reckoning.rolled(fit.rolling)) for fit in self._fits]
        bent = likeliest_curve(config, runs)
        old, new = Windows.of(config, runs), Windows.of(bent, runs)
        held_out = new.time // _HELD_OUT_SECONDS % 3 == 2
        motors, self.uncertainty["motors"] = new.fit(config)
        trial, _ = new.only(~held_out).fit(config)
        if np.isnan(self._fit.recording.duty).all():
            self.left["motors"] = "the board has a speed loop of its own, and does not tell its volts"
        elif len(self.poor_sensors) == len(self._fit.rangers):
            self.left["motors"] = _NO_PATH
        elif held_out.sum() < _ENOUGH or self.uncertainty["motors"] > _GAIN_STD:
            self.left["motors"] = UNSEEN
        elif new.only(held_out).missed(trial) >= _MOTORS_GAIN * old.only(held_out).missed(config.motors):
            self.left["motors"] = UNPROVEN
        else:
            return replace(config, motors=replace(motors, bend=bent.motors.bend))
        return config


def measure(config: RobotConfig, recordings: Sequence[Recording], say: Say) -> Proof:
    """Fit each recording, and keep what they prove together."""
    longest, *others = sorted(recordings, key=lambda each: -len(each.time))
    first = Fit(config, longest).solve()
    fits = [first, *(Fit(config, each).solve(first.shapes) for each in others)]
    proof = Proof(fits)
    for line in proof.report():
        say(line)
    proof.config = within_checks(with_trips(with_dead_bands(proof.config, fits), first, say), say)
    return proof
