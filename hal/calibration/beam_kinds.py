"""Telling whether a time-of-flight sensor reports the mean of its cone, a thin ray or the nearest point."""

import numpy as np

from hal.calibration.corridor import Floats
from hal.calibration.fit import Misses, RecordedDrive
from hal.calibration.unknowns import BeamKind, Prior, Unknowns, prior_for
from hal.config.sections import RobotConfig

# The log of the odds against each. A judgement: makers describe the plain kind, and a corridor has no posts
# to tell by.
_ODDS_AGAINST: dict[BeamKind, float] = {"plain": 0.0, "thin": 3.0, "nearest": 3.0}


def beam_kinds(config: RobotConfig, drive: RecordedDrive, values: Unknowns) -> list[BeamKind]:
    """Choose the likeliest kind of beam for each ranger. `values` were fitted with a beam of any kind."""
    before = drive.misses(values)
    panels = values.panels.shape[1]
    kinds = list(_ODDS_AGAINST)
    costs = []  # a row for each kind, and a column for each sensor
    for kind in kinds:
        prior = prior_for(config, panels, [kind] * len(before))
        trial = drive.fit(values, _only_optics(prior, values))
        costs.append(_ODDS_AGAINST[kind] + _surprises(trial, prior) + _misfits(before, drive.misses(trial)))
    return [kinds[best] for best in np.argmin(costs, axis=0)]


def _only_optics(prior: Prior, values: Unknowns) -> Prior:
    """Hold all but the sensors at `values`, or a sensor of another kind would bend the path for the rest."""
    return Prior(
        guess=values._replace(optics=prior.guess.optics),
        std=values.zeroed()._replace(optics=prior.std.optics),
    )


def _surprises(trial: Unknowns, prior: Prior) -> Floats:
    """Return the prior's cost for each sensor: half the sum of its squared errors, in doubts."""
    std = np.where(prior.std.optics > 0, prior.std.optics, np.inf)
    return np.asarray((((trial.optics - prior.guess.optics) / std) ** 2).sum(axis=1) / 2)


def _misfits(before: list[Misses], after: list[Misses]) -> list[float]:
    """Return the cost of each sensor's misses `after` a trial, by its samples and spread from `before`."""
    return [new.cost(old.spread())[old.usable].sum() for old, new in zip(before, after, strict=True)]
