"""Estimators that need no board."""

import math

from hal.estimation.estimator import Estimator
from hal.estimation.odometry.kinds import odometry_for
from hal.model.segments import Pose


def estimator_of(config):
    """An estimator that has yet to find its place."""
    return Estimator(config, odometry_for(config, "volts"), time=0)


def located(config, std):
    """An estimator that believes, with these standard deviations, that it faces up in a cell's centre."""
    estimator = estimator_of(config)
    estimator.pose_filter.place(Pose(0, 0, math.pi / 2), std)
    estimator.end_scan()
    return estimator
