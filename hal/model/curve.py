"""The shape of a smooth turn. Its curvature rises and falls in ramps, so wheel speeds never jump."""

import math
from functools import cache

from hal.model.route import Limits

_SAMPLES = 120  # chords in a turn's table of points; a judgement
_RAMP = 0.35  # of a quarter turn's length; a judgement between a short turn and a gentle one


class Turn:
    """A left turn by `angle` radians over `length` mm, from the origin along +x.

    It is a circular arc between two clothoids, the ramps. `ramp` is each one's share of the length.
    """

    def __init__(self, angle: float, length: float, ramp: float) -> None:
        self.angle, self.length, self.ramp = angle, length, ramp
        self._ramp_length = ramp * length
        self._sharpest = angle / (length - self._ramp_length)  # the arc's curvature
        self._points = [(0.0, 0.0)]
        step = length / _SAMPLES
        for index in range(_SAMPLES):
            x, y = self._points[-1]
            course = self._heading((index + 0.5) * step)
            self._points.append((x + step * math.cos(course), y + step * math.sin(course)))

    def curvature(self, along: float) -> float:
        """Return the curvature in radians a mm, so many mm into the turn. It is 0 beyond the ends."""
        ramped = max(min(along, self.length - along, self._ramp_length), 0)
        return self._sharpest * ramped / self._ramp_length

    def at(self, along: float) -> tuple[float, float, float]:
        """Return x, y and heading, so many mm into the turn. Beyond its ends the turn goes straight on."""
        within = min(max(along, 0), self.length)
        place = within / self.length * _SAMPLES
        index = min(int(place), _SAMPLES - 1)
        x0, y0 = self._points[index]
        x1, y1 = self._points[index + 1]
        share = place - index
        heading = self._heading(within)
        beyond = along - within
        return (
            x0 + (x1 - x0) * share + beyond * math.cos(heading),
            y0 + (y1 - y0) * share + beyond * math.sin(heading),
            heading,
        )

    def speed(self, limits: Limits, track: float, side: int) -> float:
        """Find the fastest steady mm/s through the turn, to the left (`side` 1) or the right (-1)."""
        sharpening = self._sharpest / self._ramp_length
        by_grip = math.sqrt(limits.grip / math.hypot(self._sharpest, sharpening * track / 2))
        by_turn_acceleration = math.sqrt(limits.turn_acceleration(side) / sharpening)
        by_turn_rate = limits.turn_rate / self._sharpest
        return min(limits.top_speed, by_grip, by_turn_acceleration, by_turn_rate)

    def _heading(self, along: float) -> float:
        """Integrate the curvature over the first `along` mm. The second half mirrors the first."""
        if along > self.length / 2:
            return self.angle - self._heading(self.length - along)
        ramped = min(along, self._ramp_length)
        return self._sharpest * (ramped * ramped / (2 * self._ramp_length) + along - ramped)


@cache
def corner(reach: float, angle: float = math.pi / 2, ramp: float = _RAMP) -> Turn:
    """Make the turn that begins and ends `reach` mm from the corner that it rounds."""
    _, rise, _ = Turn(angle, 1, ramp).at(1)
    return Turn(angle, reach * math.sin(angle) / rise, ramp)
