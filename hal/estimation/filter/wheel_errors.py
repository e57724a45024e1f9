"""The states in which the pose filter learns why the wheels do not roll as far as odometry says.

The priors come from the standard conditions (docs/conditions.md), with a little to spare. An error that is
drawn evenly within ± a has the standard deviation 0.58 a.
"""

import math
from collections.abc import Sequence

from hal.config.sections import RobotConfig
from hal.estimation.filter.kalman import KalmanFilter, Row

X, Y, HEADING, SCALE, MISMATCH, TURN_SCALE = range(6)
"""The first states. SCALE is the wheels' size over the maze's pitch, MISMATCH the right wheel's size over the
left's, and TURN_SCALE the true turn over the counted one; each less 1. Without encoders they are of the
motors' gains."""
WHEELS = SCALE, MISMATCH, TURN_SCALE

WHEEL_PRIORS = 0.0055, 0.006, 0.015
_MOTOR_PRIORS = 0.07, 0.085, 0.072  # of the gains, the battery and the bridge together
_DRAG_VOLTS, _DRAG_SHARE = 0.03, 0.2  # the prior of the drag: volts, and a share of the file's friction
RIPPLE_PRIOR = 0.07
"""The prior of an encoder's ripple, as a share of the wheel's radius."""


def wheel_angle(counted: float, radius: float, cosine: float, sine: float) -> float:
    """Find the radians that a wheel has turned, if an encoder with this ripple has counted these mm."""
    angle = counted / radius
    return angle - (cosine * math.cos(angle) + sine * math.sin(angle)) / radius


class WheelErrors:
    """The errors that all wheels have. A subclass adds the states of its own kind of odometry.

    Pairs are left and right. A `Row` holds the derivatives of some quantity by the added states.
    """

    creep: float
    """The mm² of variance for each mm that a wheel rolls, however slowly. Tuned in simulation."""
    forgetting_mm: float
    """The mm of both wheels together in which what has been learned could change by its prior."""
    knows_scale: bool
    """Whether the robot file's scale is meant to be right, so that what is learned of it is an error."""

    def __init__(self, config: RobotConfig, pose_filter: KalmanFilter) -> None:
        self._pose_filter, self._track = pose_filter, config.wheels.track

    @property
    def is_still_learning(self) -> bool:
        """Whether large corrections of the pose are to be expected, because the robot's speed is unknown."""
        return False

    def take(self, left: float, right: float, seconds: float) -> tuple[float, float]:
        """Take the mm that odometry gives for a step. Returns them without the errors that are known."""
        return left, right

    def new_travel(self) -> tuple[Row, Row]:
        """Differentiate the mm driven and the radians turned since this was last called."""
        return {}, {}

    def turning(self, seconds: float) -> Row:
        """Differentiate the radians of a turn on the spot that takes so long; negative if to the right."""
        return {}

    def new_wobble(self) -> Row:
        """Differentiate the to-and-fro part of that turn, which cannot wait until the end of a stride."""
        return {}

    def wobble(self, since: Sequence[float] | None = None) -> Row:
        """Differentiate that part of the heading: all of it, or what came in the wheels' last so many mm."""
        return {}


class EncoderErrors(WheelErrors):
    """Adds each encoder's ripple. One that is off centre counts too fast and then too slowly in each turn.

    Its count is then ahead of the wheel by c cos(angle) + s sin(angle) mm, and the filter learns c and s.
    """

    creep = 0.001
    forgetting_mm = 200_000.0
    knows_scale = True

    def __init__(self, config: RobotConfig, pose_filter: KalmanFilter) -> None:
        super().__init__(config, pose_filter)
        pose_filter.add_states(*WHEEL_PRIORS)
        self._radius = config.wheels.diameter / 2
        prior = RIPPLE_PRIOR * self._radius
        self.ripples = [tuple(pose_filter.add_states(prior, prior)) for _ in range(2)]
        """Where in its state the filter keeps each wheel's c and s."""
        self._counted = [0.0, 0.0]  # mm in all
        self._propagated = [0.0, 0.0]  # the totals up to which the covariance has their ripple

    def take(self, left: float, right: float, seconds: float) -> tuple[float, float]:
        return self._count(0, left), self._count(1, right)

    def _count(self, wheel: int, mm: float) -> float:
        """Add to a wheel's total. Returns those mm without their ripple."""
        x, before = self._pose_filter.x, self._counted[wheel]
        self._counted[wheel] += mm
        (cosine, sine), (by_cosine, by_sine) = self.ripples[wheel], self._ripple(wheel, before)
        return mm - (x[cosine] * by_cosine + x[sine] * by_sine)

    def new_travel(self) -> tuple[Row, Row]:
        return {}, self.new_wobble()

    def new_wobble(self) -> Row:
        since, self._propagated = self._propagated, self._counted.copy()
        return self._turn(since)

    def wobble(self, since: Sequence[float] | None = None) -> Row:
        if since is None:
            return self._turn([None, None])
        return self._turn([counted - mm for counted, mm in zip(self._counted, since, strict=True)])

    def _turn(self, totals: Sequence[float | None]) -> Row:
        """Differentiate the true turn since the left and the right encoder had these totals."""
        row = {}
        for wheel, way in ((0, 1), (1, -1)):
            (cosine, sine), (by_cosine, by_sine) = self.ripples[wheel], self._ripple(wheel, totals[wheel])
            row[cosine], row[sine] = way * by_cosine / self._track, way * by_sine / self._track
        return row

    def _ripple(self, wheel: int, since: float | None) -> tuple[float, float]:
        """Differentiate by c and s the mm that an encoder has counted too many: since a total, or in all."""
        x, (cosine, sine) = self._pose_filter.x, self.ripples[wheel]
        angle = wheel_angle(self._counted[wheel], self._radius, x[cosine], x[sine])
        if since is None:
            return math.cos(angle), math.sin(angle)
        before = wheel_angle(since, self._radius, x[cosine], x[sine])
        return math.cos(angle) - math.cos(before), math.sin(angle) - math.sin(before)


class MotorErrors(WheelErrors):
    """Adds the drag of a robot without encoders: the mm/s that its motors lose beyond the file's friction."""

    creep = 0.06
    forgetting_mm = 600_000.0  # longer, since these priors are far wider than what a run changes
    knows_scale = False

    def __init__(self, config: RobotConfig, pose_filter: KalmanFilter) -> None:
        super().__init__(config, pose_filter)
        pose_filter.add_states(*_MOTOR_PRIORS)
        P, motors = pose_filter.P, config.motors
        P[SCALE][TURN_SCALE] = P[TURN_SCALE][SCALE] = P[SCALE][SCALE]  # strong motors turn it farther too
        volts = _DRAG_VOLTS + _DRAG_SHARE * motors.friction
        (self.drag_state,) = pose_filter.add_states(volts * (motors.left_gain + motors.right_gain) / 2)
        self._lost_mm = self._lost_turn = 0.0  # for each mm/s of drag, since `new_travel`

    @property
    def is_still_learning(self) -> bool:
        return self._pose_filter.P[SCALE][SCALE] >= (self._pose_filter.priors[SCALE] / 2) ** 2

    def take(self, left: float, right: float, seconds: float) -> tuple[float, float]:
        left_way, right_way = (left > 0) - (left < 0), (right > 0) - (right < 0)
        self._lost_mm += (left_way + right_way) / 2 * seconds
        self._lost_turn += (right_way - left_way) / self._track * seconds
        return left, right

    def new_travel(self) -> tuple[Row, Row]:
        rows = {self.drag_state: -self._lost_mm}, {self.drag_state: -self._lost_turn}
        self._lost_mm = self._lost_turn = 0.0
        return rows

    def turning(self, seconds: float) -> Row:
        return {self.drag_state: -2 * seconds / self._track}
