"""Telling whether a time-of-flight sensor reports the mean of its cone, a thin ray or the nearest point."""

import numpy as np

from hal.config.sections import RobotConfig
from hal.setup.fit import RecordedDrive
from hal.setup.unknowns import BeamKind, Prior, Unknowns, prior_for

# The log of the odds against each. Makers describe the plain kind, and a corridor has no posts to tell by.
_ODDS_AGAINST: dict[BeamKind, float] = {"plain": 0.0, "thin": 3.0, "nearest": 3.0}


def beam_kinds(config: RobotConfig, drive: RecordedDrive, values: Unknowns) -> list[BeamKind]:
    """The likeliest kind of beam for each sensor. `values` were fitted with a beam of any kind."""
    before = drive.misses(values)
    costs = []
    for kind, odds in _ODDS_AGAINST.items():
        prior = prior_for(config, values.panels.shape[1], [kind] * len(before))
        # All else is held, or a sensor of another kind would bend the path for the rest.
        held = Unknowns(*map(np.zeros_like, values))
        only_optics = Prior(
            values._replace(optics=prior.guess.optics), held._replace(optics=prior.doubt.optics)
        )
        trial = drive.fit(values, only_optics)
        misfits = [
            after.cost(each.spread())[each.usable].sum()
            for each, after in zip(before, drive.misses(trial), strict=True)
        ]
        doubt = np.where(prior.doubt.optics > 0, prior.doubt.optics, np.inf)
        surprises = (((trial.optics - prior.guess.optics) / doubt) ** 2).sum(axis=1) / 2
        costs.append(odds + surprises + misfits)
    return [list(_ODDS_AGAINST)[best] for best in np.argmin(costs, axis=0)]
