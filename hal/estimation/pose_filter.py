"""Where the robot believes it is: the Kalman filter's state, and how the encoders move it.

Beside the pose it learns what a robot file cannot know, so that those errors stop adding up. Positions
are on the file's grid: in a maze whose pitch is 1% long, a millimetre of the pose is 1% long too.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from hal.config.sections import RobotConfig, WallSensor
from hal.estimation.kalman import KalmanFilter, Row
from hal.model.segments import Pose

X, Y, HEADING, SCALE, MISMATCH, TURN_SCALE = range(6)
"""SCALE is the wheels' size over the maze's pitch, MISMATCH the right wheel's size over the left's, and
TURN_SCALE the true turn over the counted one; each less 1."""
WHEELS = SCALE, MISMATCH, TURN_SCALE

# Standard deviations before anything is learned: those of a good file in a real maze, with some to spare.
_POSE_PRIOR = 10.0, 25.0, math.radians(5)
_WHEEL_PRIOR = 0.0055, 0.006, 0.015
_BOUND = 6.0  # of those deviations, beyond which nothing is learned: that takes `calibrate`

_SLIP = 0.022  # standard deviation of a wheel's travel in one step, as a fraction
_CREEP = 0.001  # mm² of variance for each mm that a wheel rolls, however slowly
_SCRUB = 0.5  # mm² of variance in position for each radian turned: tyres slide sideways
WALL_PLACING = 1.0  # mm: the standard deviation of a wall from its place on the grid
_FORGETTING_MM = 200_000.0  # rolled by both wheels, in which what has been learned could change altogether
_STRIDE_MM = 22.0
_GAP_PIECES = 5
_GAP_SKID = 0.04  # mm that an unsteered robot may slide, for each mm driven and radian turned
_JUMP_MEMORY_MM = 1500.0
_KNOWN = 0.8  # of the doubt at the start
_GATE = 3.5  # standard deviations
_HISTORY_SECONDS = 0.4


class SensorStates(NamedTuple):
    """Where the filter keeps one sensor's errors."""

    gain: int
    offset: int
    """mm."""
    aim: int
    """Radians."""
    age: int
    """Seconds by which a sample is older than expected."""
    slant: int
    """Further gain for each unit of -ln cos(incidence). It stands in for the beam's true shape."""


def _sensor_prior(sensor: WallSensor) -> tuple[float, ...]:
    """Standard deviations, in the order of `SensorStates`."""
    reflective = sensor.response == "reflective"
    offset, slant = (5.0, 0.18) if reflective else (2.2, 0.08)
    return 0.025, offset, math.radians(1.4), 0.002 + 0.15 * sensor.latency, slant


class Motion(NamedTuple):
    """The robot at a moment of the recent past."""

    pose: Pose
    """By dead reckoning."""
    speed: float
    turn_rate: float


@dataclass
class _Stride:
    """What the wheels have done since the covariance was last brought up to date."""

    dx: float = 0.0
    dy: float = 0.0
    veer: float = 0.0
    spun: float = 0.0
    rolled: float = 0.0
    shift_variance: float = 0.0
    turn_variance: float = 0.0


class PoseFilter(KalmanFilter):
    """The origin is the centre of the start cell, and the robot starts facing about +y."""

    def __init__(self, config: RobotConfig) -> None:
        self._prior = [*_POSE_PRIOR, *_WHEEL_PRIOR]
        self.sensors: list[SensorStates] = []
        for sensor in config.sensors.named().values():
            first = len(self._prior)
            self._prior += _sensor_prior(sensor)
            self.sensors.append(SensorStates(*range(first, len(self._prior))))
        super().__init__(self._prior)
        self.x[HEADING] = math.pi / 2
        self.dead_reckoning = Pose(0, 0, 0)
        """By the encoders alone."""
        self.knows_wheels = False
        """Whether the walls have shown that the wheels' size is about right."""
        self.jump = 0j
        """x + iy: the mm by which the walls have lately moved the pose from where the wheels had it."""
        self._track, self._stride = config.wheels.track, _Stride()
        # (time, total distance, total turn)
        self._history = deque(
            [(-2e9, 0.0, 0.0), (-1e9, 0.0, 0.0)], maxlen=round(_HISTORY_SECONDS * config.driving.rate)
        )

    @property
    def pose(self) -> Pose:
        return Pose(self.x[X], self.x[Y], self.x[HEADING])

    @property
    def doubt(self) -> Pose:
        """The standard deviations of `pose`, counting that walls stand a little off the grid."""
        x, y, heading = (math.sqrt(self.P[i][i]) for i in (X, Y, HEADING))
        return Pose(math.hypot(x, WALL_PLACING), math.hypot(y, WALL_PLACING), heading)

    def place(self, pose: Pose, doubt: Pose) -> None:
        """Start again from this pose, with these standard deviations. What has been learned stays."""
        self._end_stride()
        before = self.pose
        for i in (X, Y, HEADING):
            self.reset(i, pose[i], doubt[i])
        self._note_jump(before)

    def roll(self, time: float, left: float, right: float) -> None:
        """Follow the wheels, which have turned this many mm since the last call."""
        x, track = self.x, self._track
        rolled, spun = (left + right) / 2, (right - left) / track
        veer = rolled / track
        forward = rolled * (1 + x[SCALE])
        turn = spun * (1 + x[TURN_SCALE]) + veer * x[MISMATCH]
        _, distance, turned = self._history[-1]
        self._history.append((time, distance + forward, turned + turn))
        if not (left or right):
            return
        self.dead_reckoning = self.dead_reckoning.advanced(forward, turn)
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
        """`roll` after missed steps, in which each wheel sped up or slowed steadily from these `speeds`."""
        began = self._history[-1][0]
        span = time - began
        for piece in range(_GAP_PIECES):
            middle = (piece + 0.5) / _GAP_PIECES
            left_piece, right_piece = (
                (speed * span + 2 * middle * (rolled - speed * span)) / _GAP_PIECES
                for rolled, speed in zip((left, right), speeds, strict=True)
            )
            self.roll(began + span * (piece + 1) / _GAP_PIECES, left_piece, right_piece)
        skid = _GAP_SKID * abs(left + right) / 2 * abs(right - left) / self._track
        self.widen({X: skid**2, Y: skid**2})

    def _end_stride(self) -> None:
        stride, self._stride = self._stride, _Stride()
        F = {
            X: {X: 1.0, HEADING: -stride.dy, SCALE: stride.dx},
            Y: {Y: 1.0, HEADING: stride.dx, SCALE: stride.dy},
            HEADING: {HEADING: 1.0, MISMATCH: stride.veer, TURN_SCALE: stride.spun},
        }
        Q = {i: prior * prior * stride.rolled / _FORGETTING_MM for i, prior in enumerate(self._prior)}
        Q |= {X: stride.shift_variance, Y: stride.shift_variance, HEADING: stride.turn_variance}
        self.predict(F, Q)
        self.jump += self.x[SCALE] * complex(stride.dx, stride.dy)  # or a false scale would hide it
        self.jump *= math.exp(-stride.rolled / 2 / _JUMP_MEMORY_MM)

    def _note_jump(self, before: Pose) -> None:
        self.jump += complex(self.x[X] - before.x, self.x[Y] - before.y)

    def recall(self, time: float) -> Motion:
        """How the robot stood and moved at about the time of the last few steps."""
        entries = reversed(self._history)
        newest = later = next(entries)
        earlier = next(entries)
        for entry in entries:
            if earlier[0] <= time:
                break
            later, earlier = earlier, entry
        span, back = later[0] - earlier[0], later[0] - time
        speed, rate = (later[1] - earlier[1]) / span, (later[2] - earlier[2]) / span
        forward, turn = later[1] - speed * back - newest[1], later[2] - rate * back - newest[2]
        return Motion(self.dead_reckoning.advanced(forward, turn), speed, rate)

    def correct(self, y: float, H: Row, R: float) -> bool:
        """`update`, with what is learned kept within its bounds."""
        before = self.pose
        if not self.update(y, H, R, _GATE):
            return False
        self._note_jump(before)
        if self.P[SCALE][SCALE] < (_KNOWN * self._prior[SCALE]) ** 2 and self.surprise((SCALE,)) < 2:
            self.knows_wheels = True
        for i in (*WHEELS, *H):
            if i > HEADING and abs(self.x[i]) > _BOUND * self._prior[i]:
                self.x[i] = math.copysign(_BOUND * self._prior[i], self.x[i])
        return True

    def unlearn(self, states: tuple[int, ...], share: float) -> None:
        """Doubt what has been learned of these states, by this share of the doubt at the start."""
        self.widen({i: (share * self._prior[i]) ** 2 for i in states})

    def strayed(self, state: int) -> float:
        """How far this state has risen above the file's value, in deviations of a good file."""
        return self.x[state] / self._prior[state]

    def surprise(self, states: tuple[int, ...]) -> float:
        """How far the worst of these states has strayed, either way."""
        return max(abs(self.strayed(state)) for state in states)
