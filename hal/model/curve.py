"""The shape of a smooth turn. Its curvature rises and falls in ramps, so wheel speeds never jump."""

import math
from functools import cache

from hal.model.limits import Limits

_SAMPLES = 120


class Turn:
    """A left turn by `angle` over `length` mm, from the origin along +x. `ramp` is each ramp's share."""

    def __init__(self, angle: float, length: float, ramp: float) -> None:
        self.angle, self.length, self.ramp = angle, length, ramp
        self._ramp = ramp * length
        self._sharpest = angle / (length - self._ramp)
        self._points = [(0.0, 0.0)]
        step = length / _SAMPLES
        for index in range(_SAMPLES):
            (x, y), course = self._points[-1], self._heading((index + 0.5) * step)
            self._points.append((x + step * math.cos(course), y + step * math.sin(course)))

    def curvature(self, along: float) -> float:
        return self._sharpest * max(min(along, self.length - along, self._ramp), 0) / self._ramp

    def at(self, along: float) -> tuple[float, float, float]:
        """x, y and heading. Beyond its ends the turn goes straight on."""
        within = min(max(along, 0), self.length)
        place = within / self.length * _SAMPLES
        index = min(int(place), _SAMPLES - 1)
        (x0, y0), (x1, y1), share = self._points[index], self._points[index + 1], place - index
        heading, beyond = self._heading(within), along - within
        return (
            x0 + (x1 - x0) * share + beyond * math.cos(heading),
            y0 + (y1 - y0) * share + beyond * math.sin(heading),
            heading,
        )

    def speed(self, limits: Limits, track: float, side: int) -> float:
        """The fastest steady speed through the turn, to the left (`side` 1) or the right (-1)."""
        sharpening = self._sharpest / self._ramp
        return min(
            limits.top_speed,
            math.sqrt(limits.grip / math.hypot(self._sharpest, sharpening * track / 2)),
            math.sqrt(limits.turn_acceleration(side) / sharpening),
            limits.turn_rate / self._sharpest,
        )

    def _heading(self, along: float) -> float:
        if along > self.length / 2:
            return self.angle - self._heading(self.length - along)
        ramped = min(along, self._ramp)
        return self._sharpest * (ramped * ramped / (2 * self._ramp) + along - ramped)


@cache
def corner(reach: float, angle: float = math.pi / 2, ramp: float = 0.35) -> Turn:
    """The turn that begins and ends `reach` mm from the corner that it rounds."""
    _, rise, _ = Turn(angle, 1, ramp).at(1)
    return Turn(angle, reach * math.sin(angle) / rise, ramp)
