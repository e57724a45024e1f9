"""The pose filter: the Kalman filter's state, and its motion model. docs/pose-filter.md explains it.

Beside the pose it learns what a robot file cannot know, so that those errors stop adding up. Positions
are on the file's grid: in a maze whose pitch is 1% long, a millimetre of the pose is 1% long too.
A *doubt* is a standard deviation.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensor
from hal.estimation.kalman import KalmanFilter, Row
from hal.estimation.motion_history import MotionHistory
from hal.model.numbers import clamp
from hal.model.segments import Pose

X, Y, HEADING, SCALE, MISMATCH, TURN_SCALE = range(6)
"""The first states. SCALE is the wheels' size over the maze's pitch, MISMATCH the right wheel's size over the
left's, and TURN_SCALE the true turn over the counted one; each less 1."""
WHEELS = SCALE, MISMATCH, TURN_SCALE

_POSE_PRIOR = 10.0, 25.0, math.radians(5)  # a rough stand-in, until the first look round has `place`d it

# These doubts come from the standard conditions (docs/simulating.md), with a little to spare. An error that
# is drawn evenly within ± a has the doubt 0.58 a.
_WHEEL_PRIOR = 0.0055, 0.006, 0.015
_SLIP = 0.022  # of a wheel's travel in one step, as a share
WALL_PLACING = 1.0  # mm, of a wall from its place on the grid

_GATE = 3.5  # deviations beyond which an innovation is an outlier; a sound one gets there once in 2,000
_BOUND = 6.0  # priors, beyond which nothing is learned: that takes `calibrate`

# Tuned in simulation, until `micromouse bench find --honesty` bore the filter's doubt out.
_CREEP = 0.001  # mm² of variance for each mm that a wheel rolls, however slowly
_SCRUB = 0.5  # mm² of variance in position for each radian turned: tyres slide sideways
_FORGETTING_MM = 200_000.0  # rolled by both wheels, in which what has been learned could change altogether
_STRIDE_MM = 22.0  # between two predictions of the covariance
_GAP_PIECES = 5  # in which missed steps are made up
_GAP_SKID = 0.04  # mm that an unsteered robot may slide, for each mm driven and radian turned
_JUMP_MEMORY_MM = 1500.0
_KNOWN_DOUBT, _KNOWN_ERROR = 0.8, 2  # priors, within which the wheels' size counts as borne out


class SensorStates(NamedTuple):
    """Where in the state the filter keeps one sensor's errors."""

    gain: int
    """The share by which it reads too long."""
    offset: int
    """The mm by which it does."""
    aim: int
    """The radians by which it points too far left."""
    age: int
    """The seconds by which a sample is older than expected."""
    slant: int
    """Further gain for each unit of -ln cos(incidence). It stands in for the beam's true shape."""


def _sensor_prior(sensor: WallSensor) -> tuple[float, ...]:
    """List a sensor's doubts under the standard conditions, in the order of `SensorStates`."""
    gain, aim, age = 0.025, math.radians(1.4), 0.002 + 0.15 * sensor.latency
    offset, slant = (5.0, 0.18) if sensor.response == "reflective" else (2.2, 0.08)
    return gain, offset, aim, age, slant


@dataclass
class _Stride:
    """What the wheels have done since the covariance was last brought up to date."""

    dx: float = 0.0
    dy: float = 0.0
    veer: float = 0.0
    """The turn for each unit of MISMATCH."""
    spun: float = 0.0
    """The counted turn."""
    rolled: float = 0.0
    """The mm of both wheels together."""
    shift_variance: float = 0.0
    turn_variance: float = 0.0


class PoseFilter(KalmanFilter):
    """Estimates the pose, in mm and radians. The origin is the start cell's centre, and "up" is +y.

    `roll` is the prediction, and `correct` the update.
    """

    def __init__(self, config: RobotConfig) -> None:
        self._prior = [*_POSE_PRIOR, *_WHEEL_PRIOR]
        self.sensors: list[SensorStates] = []
        for sensor in config.sensors.named().values():
            first = len(self._prior)
            self._prior += _sensor_prior(sensor)
            self.sensors.append(SensorStates(*range(first, len(self._prior))))
        super().__init__(self._prior)
        self.x[HEADING] = math.pi / 2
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
        return Pose(self.x[X], self.x[Y], self.x[HEADING])

    @property
    def doubt(self) -> Pose:
        """The standard deviations of `pose`, counting that walls stand a little off the grid."""
        x, y, heading = (math.sqrt(self.P[i][i]) for i in (X, Y, HEADING))
        return Pose(math.hypot(x, WALL_PLACING), math.hypot(y, WALL_PLACING), heading)

    @property
    def dead_reckoning(self) -> Pose:
        """The pose by the encoders alone, counted from the first."""
        return self.history.pose

    def place(self, pose: Pose, doubt: Pose) -> None:
        """Start again from this pose, with these standard deviations. What has been learned stays."""
        self._end_stride()
        before = self.pose
        for i in (X, Y, HEADING):
            self.reset(i, pose[i], doubt[i])
        self._note_jump(before)

    # Prediction

    def roll(self, time: float, left: float, right: float) -> None:
        """Predict the pose at `time`, from the mm that each wheel has rolled since the last call."""
        x, track = self.x, self._track
        rolled, spun = (left + right) / 2, (right - left) / track
        veer = rolled / track
        forward = rolled * (1 + x[SCALE])
        turn = spun * (1 + x[TURN_SCALE]) + veer * x[MISMATCH]
        self.history.add(time, forward, turn)
        course = x[HEADING] + turn / 2
        dx, dy = forward * math.cos(course), forward * math.sin(course)
        x[X] += dx
        x[Y] += dy
        x[HEADING] += turn

        # The covariance follows in strides: a step changes it little, and it is the costly part.
        slip = _SLIP**2 * (left * left + right * right) + _CREEP * (abs(left) + abs(right))
        stride = self._stride
        stride.dx += dx
        stride.dy += dy
        stride.veer += veer
        stride.spun += spun
        stride.shift_variance += slip / 4 + _SCRUB * abs(turn)
        stride.turn_variance += slip / track**2
        stride.rolled += abs(left) + abs(right)
        if stride.rolled > 2 * _STRIDE_MM:
            self._end_stride()

    def roll_through_gap(self, time: float, left: float, right: float, speeds: tuple[float, float]) -> None:
        """Predict across missed steps, in which each wheel sped up or slowed steadily from these `speeds`."""
        began = self.history.time
        span = time - began

        def piece_of(rolled: float, speed: float, middle: float) -> float:
            return (speed * span + 2 * middle * (rolled - speed * span)) / _GAP_PIECES

        for piece in range(_GAP_PIECES):
            middle, ends = (piece + 0.5) / _GAP_PIECES, began + span * (piece + 1) / _GAP_PIECES
            self.roll(ends, piece_of(left, speeds[0], middle), piece_of(right, speeds[1], middle))
        skid = _GAP_SKID * abs(left + right) / 2 * abs(right - left) / self._track
        self.widen({X: skid**2, Y: skid**2})

    def _end_stride(self) -> None:
        """Bring the covariance up to date: F is the Jacobian of `roll` over the stride, and Q its noise."""
        stride = self._stride
        self._stride = _Stride()
        F = {
            X: {X: 1.0, HEADING: -stride.dy, SCALE: stride.dx},
            Y: {Y: 1.0, HEADING: stride.dx, SCALE: stride.dy},
            HEADING: {HEADING: 1.0, MISMATCH: stride.veer, TURN_SCALE: stride.spun},
        }
        Q = {i: prior * prior * stride.rolled / _FORGETTING_MM for i, prior in enumerate(self._prior)}
        Q |= {X: stride.shift_variance, Y: stride.shift_variance, HEADING: stride.turn_variance}
        self.predict(F, Q)
        # A learned scale moves the pose away from the bare wheels' too. If that did not count, the filter
        # could hide a growing jump in it. Old jumps fade with the distance driven.
        self.jump += self.x[SCALE] * complex(stride.dx, stride.dy)
        self.jump *= math.exp(-stride.rolled / 2 / _JUMP_MEMORY_MM)

    # Update

    def correct(self, y: float, H: Row, R: float) -> bool:
        """Take in a measurement as `update` does, and keep what is learned within its bounds."""
        before = self.pose
        if not self.update(y, H, R, _GATE):
            return False
        self._note_jump(before)
        scale_is_sure = self.P[SCALE][SCALE] < (_KNOWN_DOUBT * self._prior[SCALE]) ** 2
        if scale_is_sure and self.surprise((SCALE,)) < _KNOWN_ERROR:
            self.knows_wheels = True
        for i in (*WHEELS, *H):
            if i not in (X, Y, HEADING):
                self.x[i] = clamp(self.x[i], -_BOUND * self._prior[i], _BOUND * self._prior[i])
        return True

    def _note_jump(self, before: Pose) -> None:
        self.jump += complex(self.x[X] - before.x, self.x[Y] - before.y)

    # What has been learned

    def unlearn(self, states: tuple[int, ...], share: float) -> None:
        """Doubt what has been learned of these states, by this share of their priors."""
        self.widen({i: (share * self._prior[i]) ** 2 for i in states})

    def strayed(self, state: int) -> float:
        """Measure how far this state has risen above the file's value, in priors."""
        return self.x[state] / self._prior[state]

    def surprise(self, states: tuple[int, ...]) -> float:
        """Measure how far the worst of these states has strayed either way, in priors."""
        return max(abs(self.strayed(state)) for state in states)
