"""What the robot assumes of its errors, and the margins that follow from that.

The errors are those of the standard conditions (docs/conditions.md), with a little to spare.
"""

import math

WALL_PLACING = 1.0
"""The standard deviation, in mm, of a wall from its place on the grid."""
SAME_ERROR_MM = 40.0
"""The mm along a wall for which a sensor's readings share their errors. Tuned in simulation."""
_WILD_SHARE = 0.005  # of all readings, which have nothing to do with what is there

# Margins for errors that follow a normal law, in standard deviations.
SIGMAS = 2.0
"""The usual allowance for the pose, wherever a reading is matched to the maze."""
SURE_SIGMAS = 3.0
"""The allowance where a miss would be costly. An error exceeds it once in 370."""
OUTLIER_SIGMAS = 3.5
"""Beyond this, chance is not to blame. An error exceeds it once in 2,000."""


def readings_in_a_row(chance: float) -> int:
    """Count the readings that must agree, so that the `chance` of all being wild is no more than this."""
    return math.ceil(math.log(chance) / math.log(_WILD_SHARE))


LIKELY_IN_A_ROW = readings_in_a_row(1e-4)
"""Two readings, on which the robot acts for the time being."""
SURE_IN_A_ROW = readings_in_a_row(1e-6)
"""Three readings, on which it gives an answer or raises a fault."""
