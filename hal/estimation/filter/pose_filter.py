"""The pose filter: an extended Kalman filter, and its motion model. docs/estimation.md explains it.

Beside the pose it learns what a robot file cannot know, so that those errors stop adding up. The wheels and
each ranger add their own states. Positions are on the file's grid: in a maze whose pitch is 1% long, a
millimetre of the pose is 1% long too.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.estimation.filter.history import Motion, MotionHistory
from hal.estimation.filter.kalman import Innovation, KalmanFilter, Row
from hal.estimation.filter.wheel_errors import (
    HEADING,
    MISMATCH,
    SCALE,
    TURN_SCALE,
    WHEEL_PRIORS,
    WHEELS,
    WheelErrors,
    X,
    Y,
)
from hal.estimation.noise import OUTLIER_SIGMAS, WALL_PLACING
from hal.model.segments import Pose

_POSE_PRIORS = 10.0, 25.0, math.radians(5)  # a rough stand-in, until the first localisation has placed it

# From the standard conditions (docs/conditions.md), with a little to spare.
_GYRO_PRIORS = 0.02, math.radians(0.1)
_USUAL_SIDE_SLIP, _SIDE_SLIP_PRIOR = math.radians(2.4) / 6000, math.radians(1.2) / 6000  # see `side_slip`
_VIBRATION, _VIBRATION_BY_SPEED = math.radians(1.5), math.radians(0.0105)  # a second, and for each mm/s
_SLIP = 0.022  # of a wheel's travel in one step, as a share

_BOUND = 6.0  # priors, beyond which nothing is learned: that takes `calibrate`

# Tuned in simulation, until `micromouse bench find --honesty` bore the filter's variances out.
_GYRO_CREEP = 1e-5  # radians² for each radian turned,
_GYRO_WANDER = 2e-6  # and each second
_GYRO_TIMING = 0.005  # seconds by which the gyro and the wheels may be out of step
_COUNTING_ERROR = 0.003  # radians, at the two ends of a stride
_SCRUB = 0.5  # mm² of variance in position for each radian turned: tyres slide sideways
_SLIP_ERROR = 0.3  # of what a wheel is thought to have slipped in a step,
_SLIDING = 20.0  # and the further mm² of variance for each second of that
_SMALL_HOPS = 25.0 / 400**2  # mm² a second for each (mm/s)² by which a wheel would spin in the air
_SKID = 20.0 / 4000**2  # mm² a second for each (mm/s²)² of cornering: a hop in a curve may go unnoticed
_STRIDE_MM = 22.0  # between two predictions of the covariance
_LONGEST_STEP = 1.0  # seconds; the first comes long after the history's beginning
_JUMP_MEMORY_MM = 1500.0
_KNOWN_JUMP_MM = 15.0
_KNOWN_STD, _KNOWN_ERROR = 0.8, 2  # priors, within which the wheels' size counts as borne out


class _GyroStates(NamedTuple):
    """Where in the state the filter keeps the gyro's errors."""

    scale: int
    """The true turn over the gyro's, less 1."""
    bias: int
    """The radians a second that are left of its bias."""


@dataclass
class _Stride:
    """What the wheels have done since the covariance was last brought up to date."""

    dx: float = 0.0
    dy: float = 0.0
    veer: float = 0.0
    """The turn for each unit of MISMATCH."""
    spun: float = 0.0
    """The counted turn."""
    slid: complex = 0j
    """The mm, as x + iy, for each unit of side-slip."""
    rolled: float = 0.0
    """The mm of both wheels together."""
    shift_variance: float = 0.0
    turn_variance: float = 0.0
    gyro_seconds: float = 0.0
    """If not 0, the gyro has given the turn of the whole stride, and the wheels another:"""
    gyro_turn: float = 0.0
    wheel_turn: float = 0.0
    vibration: float = 0.0
    """The variance of the gyro's turn that comes of the body's shaking."""


class PoseFilter(KalmanFilter):
    """Estimates the pose, in mm and radians. The origin is the start cell's centre, and "up" is +y.

    `roll` is the prediction, and `correct` the update.
    """

    def __init__(self, config: RobotConfig, wheel_errors: type[WheelErrors]) -> None:
        super().__init__(_POSE_PRIORS)
        self.x[HEADING] = math.pi / 2
        self.wheels = wheel_errors(config, self)
        self.gyro = _GyroStates(*self.add_states(*_GYRO_PRIORS)) if config.gyro else None
        (self._side_slip,) = self.add_states(_SIDE_SLIP_PRIOR)
        self.history = MotionHistory(config.driving.rate)
        self.knows_wheels = False
        """Whether the walls have shown that the wheels' size is about right."""
        self.jump = 0j
        """The mm, as x + iy, by which the walls have lately moved the pose from where the wheels had it."""
        self._track = config.wheels.track
        self._stride = _Stride()

    @property
    def pose(self) -> Pose:
        """Where the middle of the axle is believed to be."""
        x = self.x
        return Pose(x[X], x[Y], x[HEADING])

    @property
    def std(self) -> Pose:
        """The standard deviations of `pose`, counting that walls stand a little off the grid."""
        P = self.P
        x, y, heading = math.sqrt(P[X][X]), math.sqrt(P[Y][Y]), math.sqrt(P[HEADING][HEADING])
        return Pose(math.hypot(x, WALL_PLACING), math.hypot(y, WALL_PLACING), heading)

    @property
    def sideways_std(self) -> float:
        """The standard deviation of the position across the robot's heading."""
        heading = self.x[HEADING]
        return self._std_along(-math.sin(heading), math.cos(heading))

    @property
    def forward_std(self) -> float:
        """The standard deviation of the position along the robot's heading."""
        heading = self.x[HEADING]
        return self._std_along(math.cos(heading), math.sin(heading))

    def _std_along(self, dx: float, dy: float) -> float:
        """Find the standard deviation of the position in the direction of this unit vector."""
        P = self.P
        return math.sqrt(max(dx * dx * P[X][X] + 2 * dx * dy * P[X][Y] + dy * dy * P[Y][Y], 0))

    def veer_std(self, distance: float) -> float:
        """Predict the standard deviation, in mm, of how far unequal wheels take it aside in this distance."""
        if self.gyro:
            return 0.0
        return math.sqrt(self.P[MISMATCH][MISMATCH]) * distance**2 / (2 * self._track)

    @property
    def side_slip(self) -> float:
        """The radians by which the body runs wide of its heading, for each mm/s² of cornering."""
        return _USUAL_SIDE_SLIP + self.x[self._side_slip]

    @property
    def jump_mm(self) -> float:
        """The length of the `jump`."""
        return abs(self.jump)

    @property
    def dead_reckoning(self) -> Pose:
        """The pose by the encoders alone, counted from the first."""
        return self.history.pose

    def place(self, pose: Pose, std: Pose) -> None:
        """Start again from this pose, with these standard deviations. What has been learned stays."""
        self._end_stride()
        before = self.pose
        for i in (X, Y, HEADING):
            self.reset(i, pose[i], std[i])
        if (
            not self.gyro
        ):  # the pose is a mean over all angles of the wheels, and the heading wobbles round it
            self.predict({HEADING: {HEADING: 1.0, **self.wheels.wobble()}}, {})
        self._note_jump(before)

    # Prediction

    def roll(self, time: float, left: float, right: float, gyro: float | None = None) -> tuple[float, float]:
        """Predict the pose at `time`, from the mm that each wheel has rolled since the last call.

        `gyro` is the radians that the gyro has turned meanwhile, if known. Returns the mm and the radians
        by which the pose has moved.
        """
        if (gyro is None) == bool(self._stride.gyro_seconds) and self._stride.rolled:
            self._end_stride()  # a stride is all the gyro's, or all the wheels'
        x, track = self.x, self._track
        stride, seconds = self._stride, min(time - self.history.time, _LONGEST_STEP)
        rolled, spun = (left + right) / 2, (right - left) / track
        veer = rolled / track
        forward = rolled * (1 + x[SCALE]) + spun * track / 4 * x[MISMATCH]
        turn = spun * (1 + x[TURN_SCALE]) + veer * x[MISMATCH]
        if self.gyro and gyro is not None and (gyro or left or right):
            stride.wheel_turn += turn
            turn = gyro * (1 + x[self.gyro.scale]) - x[self.gyro.bias] * seconds
            stride.gyro_turn += turn
            stride.gyro_seconds += seconds
            stride.vibration += (_VIBRATION * seconds + _VIBRATION_BY_SPEED * max(abs(left), abs(right))) ** 2
        self.history.add(time, forward, turn)
        course = x[HEADING] + turn / 2
        cos, sin = math.cos(course), math.sin(course)
        cornering = forward * turn / seconds**2
        slid = abs(forward) * cornering * complex(sin, -cos)
        dx, dy = forward * cos + self.side_slip * slid.real, forward * sin + self.side_slip * slid.imag
        x[X] += dx
        x[Y] += dy
        x[HEADING] += turn

        # The covariance follows in strides: a step changes it little, and it is the costly part.
        slip = _SLIP**2 * (left * left + right * right) + self.wheels.creep * (abs(left) + abs(right))
        skid = _SKID * cornering**2 * seconds
        stride.dx += dx
        stride.dy += dy
        stride.slid += slid
        stride.veer += veer
        stride.spun += spun
        stride.shift_variance += slip / 4 + _SCRUB * abs(turn) + skid
        stride.turn_variance += (slip + skid) / track**2
        stride.rolled += abs(left) + abs(right)
        if stride.rolled > 2 * _STRIDE_MM:
            self._end_stride()
        return forward, turn

    def roll_through_gap(self, time: float, pieces: Sequence[tuple[float, float]]) -> None:
        """Predict across missed steps, in which the left and the right wheel rolled these mm in turn."""
        began = self.history.time
        for number, (left, right) in enumerate(pieces, start=1):
            self.roll(began + (time - began) * number / len(pieces), left, right)

    def allow_for_slip(self, left: float, right: float, seconds: float) -> None:
        """Trust the next `roll` less, since the wheels have slipped by about these mm in so many seconds."""
        variance = _SLIP_ERROR**2 * (left * left + right * right) + _SLIDING * seconds
        self._stride.shift_variance += variance
        self._stride.turn_variance += variance / self._track**2

    def allow_for_hops(self, left: float, right: float, seconds: float) -> None:
        """Trust the next `roll` less, since a short hop would spin the wheels by these mm/s unnoticed."""
        variance = _SMALL_HOPS * (left * left + right * right) * seconds
        self._stride.shift_variance += variance / 4
        self._stride.turn_variance += variance / self._track**2

    def _end_stride(self) -> None:
        """Bring the covariance up to date: F is the Jacobian of `roll` over the stride, and Q its noise."""
        stride = self._stride
        self._stride = _Stride()
        by_forward, by_wheels = self.wheels.new_travel()
        by_forward = {MISMATCH: stride.spun * self._track / 4, **by_forward}
        by_wheels = {MISMATCH: stride.veer, TURN_SCALE: stride.spun, **by_wheels}
        by_turn, turn_variance = by_wheels, stride.turn_variance
        if self.gyro and stride.gyro_seconds:
            by_turn = {self.gyro.scale: stride.gyro_turn, self.gyro.bias: -stride.gyro_seconds}
            turn_variance = _GYRO_CREEP * abs(stride.gyro_turn) + _GYRO_WANDER * stride.gyro_seconds
            turn_variance += stride.vibration

        cos, sin = math.cos(self.x[HEADING]), math.sin(self.x[HEADING])
        F = {
            X: {X: 1.0, HEADING: -stride.dy, SCALE: stride.dx} | {i: cos * d for i, d in by_forward.items()},
            Y: {Y: 1.0, HEADING: stride.dx, SCALE: stride.dy} | {i: sin * d for i, d in by_forward.items()},
            HEADING: {HEADING: 1.0} | by_turn,
        }
        F[X][self._side_slip], F[Y][self._side_slip] = stride.slid.real, stride.slid.imag
        forgetting_mm = self.wheels.forgetting_mm
        Q = {i: prior * prior * stride.rolled / forgetting_mm for i, prior in enumerate(self.priors)}
        Q |= {X: stride.shift_variance, Y: stride.shift_variance, HEADING: turn_variance}
        self.predict(F, Q)
        if stride.gyro_seconds:
            self._compare_turns(stride, by_wheels | {i: -d for i, d in by_turn.items()})

        # A learned scale moves the pose away from the bare wheels' too. If that did not count, the filter
        # could hide a growing jump in it. Old jumps fade with the distance driven.
        if self.wheels.knows_scale:
            self.jump += self.x[SCALE] * complex(stride.dx, stride.dy)
        self.jump *= math.exp(-stride.rolled / 2 / _JUMP_MEMORY_MM)

    # Update

    def correct_by_sample(self, y: float, H: Row, R: float, then: Motion) -> bool:
        """Take in a wall range as `correct` does. The robot has moved on since `then`, when it was taken.

        Ripple turns the heading to and fro within a stride, so its share is first brought up to date.
        """
        if not self.gyro:
            self.predict({HEADING: {HEADING: 1.0, **self.wheels.new_wobble()}}, {})
            ahead, _, turn = then.pose.offset_of(self.dead_reckoning)
            rolled = ahead - turn * self._track / 2, ahead + turn * self._track / 2
            H = {**H, **{state: -H[HEADING] * slope for state, slope in self.wheels.wobble(rolled).items()}}
        return self.correct(y, H, R)

    def heading_jacobian(self, then: Motion, time: float) -> dict[int, float]:
        """Differentiate the heading that the robot had at an earlier `time` of this turn on the spot."""
        self._end_stride()
        turn = self.dead_reckoning.heading - then.pose.heading
        if self.gyro:
            return {HEADING: 1.0, self.gyro.scale: -turn}
        by_wheels = {TURN_SCALE: turn, **self.wheels.turning(math.copysign(self.history.time - time, turn))}
        return {HEADING: 1.0} | {state: -slope for state, slope in by_wheels.items()}

    def _compare_turns(self, stride: _Stride, H: Row) -> None:
        """Learn from the gyro's turn less the wheels'. `H` is the Jacobian of the wheels' less the gyro's."""
        out_of_step = _GYRO_TIMING * stride.gyro_turn / stride.gyro_seconds
        R = 2 * stride.turn_variance + stride.vibration + out_of_step**2 + _COUNTING_ERROR**2
        self.correct(stride.gyro_turn - stride.wheel_turn, H, R)

    def correct(self, y: float, H: Row, R: float) -> bool:
        """Take in a measurement as `update` does, and keep what is learned within its bounds."""
        before = self.pose
        if not self.update(y, H, R, OUTLIER_SIGMAS):
            return False
        self._note_jump(before)
        scale_is_sure = self.P[SCALE][SCALE] < (_KNOWN_STD * self.priors[SCALE]) ** 2
        if scale_is_sure and abs(self.z_score(SCALE)) < _KNOWN_ERROR and self.jump_mm < _KNOWN_JUMP_MM:
            self.knows_wheels = True
        x = self.x
        for i in (*WHEELS, *H):
            if i > HEADING and abs(x[i]) > (bound := _BOUND * self.priors[i]):
                x[i] = math.copysign(bound, x[i])
        return True

    def correct_together(self, innovations: Iterable[Innovation]) -> None:
        """Take in measurements that were all worked out from the present state."""
        prior = self.x.copy()
        for innovation in innovations:
            self.correct(*innovation.after(prior, self.x))

    def _note_jump(self, before: Pose) -> None:
        """Add a correction to the jump, unless the robot has yet to learn its speed."""
        if not self.wheels.is_still_learning:
            self.jump += complex(self.x[X] - before.x, self.x[Y] - before.y)

    # What has been learned

    def unlearn_wheels(self, share: float) -> None:
        """Widen what has been learned of the wheels, by this share of a good file's errors."""
        self.widen({i: (share * prior) ** 2 for i, prior in zip(WHEELS, WHEEL_PRIORS, strict=True)})

    def worst_z_score(self, states: Iterable[int]) -> float:
        """Measure how far the worst of these states has moved from the robot file's value, in priors."""
        return max(abs(self.z_score(state)) for state in states)
