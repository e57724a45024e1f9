"""Where the robot believes it is: a Kalman filter on the encoders, corrected by wall ranges.

Beside the pose it learns what the robot file cannot know exactly, so that those errors stop adding up.
"""

import math
from collections import deque

from hal.config.sections import RobotConfig
from hal.model.segments import Pose

X, Y, HEADING, WHEEL_SIZE, WHEEL_MISMATCH, TURN_SIZE, SENSOR_GAINS = range(7)

# Standard deviations at the start: of the placement, then of the file's values, as fractions.
_PRIOR = (4.0, 4.0, math.radians(2.5), 0.005, 0.006, 0.015, 0.025, 0.025, 0.025)
_SLIP = 0.025  # standard deviation of a wheel's travel in one step, as a fraction
_CREEP = 0.001  # mm² of variance for each mm that a wheel rolls, however slowly
_HISTORY_SECONDS = 0.4


class PoseFilter:
    """The origin is the centre of the start cell, and the robot starts facing +y."""

    def __init__(self, config: RobotConfig) -> None:
        self.state = [0.0] * len(_PRIOR)
        self.state[HEADING] = math.pi / 2
        self.covariance = [
            [a * a if i == j else 0.0 for j in range(len(_PRIOR))] for i, a in enumerate(_PRIOR)
        ]
        self._track = config.wheels.track
        # (time, total distance, total turn) by the encoders alone
        self._history = deque([(-math.inf, 0.0, 0.0)], maxlen=round(_HISTORY_SECONDS * config.driving.rate))

    @property
    def pose(self) -> Pose:
        return Pose(self.state[X], self.state[Y], self.state[HEADING])

    def roll(self, time: float, left: float, right: float) -> None:
        """Follow the wheels, which have turned this many mm since the last call."""
        state, cov, track = self.state, self.covariance, self._track
        rolled, spun = (left + right) / 2, (right - left) / track
        drift = rolled / track
        forward = rolled * (1 + state[WHEEL_SIZE])
        turn = spun * (1 + state[TURN_SIZE]) + drift * state[WHEEL_MISMATCH]
        _, distance, turned = self._history[-1]
        self._history.append((time, distance + forward, turned + turn))
        if not (left or right):
            return
        cos, sin = math.cos(state[HEADING] + turn / 2), math.sin(state[HEADING] + turn / 2)
        dx, dy = forward * cos, forward * sin
        state[X] += dx
        state[Y] += dy
        state[HEADING] += turn

        # F P Fᵀ, where F differs from the identity in six places. P is symmetric, so the first three
        # rows of the result are its first three columns.
        for row in cov:
            row[X] += dx * row[WHEEL_SIZE] - dy * row[HEADING]
            row[Y] += dy * row[WHEEL_SIZE] + dx * row[HEADING]
            row[HEADING] += drift * row[WHEEL_MISMATCH] + spun * row[TURN_SIZE]
        x, y, heading, size, mismatch, turn_size = cov[:SENSOR_GAINS]
        for i in (X, Y, HEADING):
            x[i] += dx * size[i] - dy * heading[i]
            y[i] += dy * size[i] + dx * heading[i]
            heading[i] += drift * mismatch[i] + spun * turn_size[i]
        for i in range(WHEEL_SIZE, len(cov)):
            x[i], y[i], heading[i] = cov[i][:WHEEL_SIZE]
        slip = _SLIP**2 * (left * left + right * right) + _CREEP * (abs(left) + abs(right))
        cov[X][X] += slip / 4
        cov[Y][Y] += slip / 4
        cov[HEADING][HEADING] += slip / track**2

    def recall(self, time: float) -> tuple[Pose, float, float]:
        """The pose, speed and turn rate at a moment of the recent past."""
        entries = reversed(self._history)
        newest = later = next(entries)
        for earlier in entries:
            if earlier[0] <= time:
                break
            later = earlier
        span = later[0] - earlier[0]
        speed, rate = ((later[1] - earlier[1]) / span, (later[2] - earlier[2]) / span) if span else (0.0, 0.0)
        back = later[0] - time
        forward, turn = later[1] - speed * back - newest[1], later[2] - rate * back - newest[2]
        return self.pose.advanced(forward, turn), speed, rate

    def variance(self, by_x: float, by_y: float, by_heading: float) -> float:
        """Of a quantity with these slopes."""
        x, y, heading = self.covariance[:3]
        return (
            by_x * (by_x * x[X] + 2 * (by_y * x[Y] + by_heading * x[HEADING]))
            + by_y * (by_y * y[Y] + 2 * by_heading * y[HEADING])
            + by_heading * by_heading * heading[HEADING]
        )

    def correct(
        self, sensor: int, slopes: tuple[float, float, float], expected: float, error: float, noise: float
    ) -> None:
        """Take in a range that is `error` mm longer than `expected`, with variance `noise`."""
        by_x, by_y, by_heading = slopes
        gain, cov = SENSOR_GAINS + sensor, self.covariance
        shared = [by_x * r[X] + by_y * r[Y] + by_heading * r[HEADING] + expected * r[gain] for r in cov]
        doubt = by_x * shared[X] + by_y * shared[Y] + by_heading * shared[HEADING] + expected * shared[gain]
        # No reading counts for more than all before it, so a wild one cannot shut out those that follow.
        total = doubt + max(noise, doubt)
        step = error / total
        self.state = [value + share * step for value, share in zip(self.state, shared, strict=True)]
        # Written out, because an inner loop here would take a fifth of the whole control step.
        a, b, c, d, e, f, g, h, i = [share / total for share in shared]
        self.covariance = [
            [
                p - s * a,
                q - s * b,
                r - s * c,
                t - s * d,
                u - s * e,
                v - s * f,
                w - s * g,
                x - s * h,
                y - s * i,
            ]
            for (p, q, r, t, u, v, w, x, y), s in zip(cov, shared, strict=True)
        ]
