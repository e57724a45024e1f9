"""What the watches are built from and fed with, without a robot around them."""

from hal.estimation.estimator import Estimator
from hal.estimation.odometry.kinds import odometry_for
from hal.estimation.ranging.ranger import Agreement, Measurement


def estimator_for(config):
    """Build a robot's estimator, at time 0."""
    return Estimator(config, odometry_for(config, "volts"), time=0.0)


def measured(ranger, reading, agreement=Agreement.AGREES, raw=None):
    """Make the measurement of a reading in mm, from the believed pose. By default it is its own raw value."""
    sample = ranger.sample(reading, now=0.0, elapsed=0.01)
    return Measurement(
        ranger, reading if raw is None else raw, sample, ranger.belief.pose_filter.pose, agreement
    )
