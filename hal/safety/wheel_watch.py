"""Noticing that the wheels do not do as they are told, and telling from their speeds why."""

import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

_EVIDENCE_SECONDS = 0.25
_SURGE = 500.0  # mm/s that a wheel's speed may stray, on average, from what it should be
_SKID = 250.0  # mm/s by which a wheel that has lost its grip outruns its volts
_STILL_MM = 16.0  # that a wheel may be asked for without turning; friction alone holds one for half that
_PROVING_MM = 50.0  # by which the wheels must have outrun each other as told, to rule out wrong wiring


Speeds = tuple[float, float]
"""Left and right, in mm/s."""


class WheelTrouble(NamedTuple):
    seen: str
    causes: tuple[str, ...]
    """Likeliest first, as far as the wheels can tell."""


class WheelWatch:
    def __init__(self, period: float) -> None:
        self._recent: deque[tuple[float, ...]] = deque(maxlen=round(_EVIDENCE_SECONDS / period))
        self._period, self._surge, self._steered = period, 0.0, 0.0
        self.skids: deque[float] = deque(maxlen=50)
        """When a wheel has lately spun up."""
        self._missed = [0.0, 0.0]  # mm that each wheel has been asked for since it last turned

    @property
    def wired_right(self) -> bool:
        """Whether the wheels have steered as told for long enough to rule out wrong wiring."""
        return self._steered > _PROVING_MM

    def trouble(
        self, now: float, measured: Speeds, asked: Speeds, expected: Speeds, strain: float
    ) -> WheelTrouble | None:
        """`expected` is what the volts should give. `strain` is above 1 when the wheels cannot follow."""
        self._recent.append((*measured, *expected))
        error = max(abs(measured[0] - expected[0]), abs(measured[1] - expected[1]))
        self._surge += (error - self._surge) * self._period / _EVIDENCE_SECONDS
        if error > _SKID and max(map(abs, measured)) > max(map(abs, expected)) + _SKID:
            self.skids.append(now)
        for side in (0, 1):
            turning = abs(measured[side]) > abs(asked[side]) / 4
            self._missed[side] = 0 if turning else self._missed[side] + abs(asked[side]) * self._period
        if strain > 1 or self._surge > _SURGE or max(self._missed) > _STILL_MM:
            return self._story()
        if error < abs(expected[1] - expected[0]) / 3:
            self._steered += abs(expected[1] - expected[0]) * self._period
        return None

    def _story(self) -> WheelTrouble:
        """The one that fits the last moments best."""
        left, right, left_due, right_due = (list(column) for column in zip(*self._recent, strict=True))
        latest = max(len(left) // 5, 2)

        def misfit(speeds: list[float], due: list[float], factor: float) -> float:
            return math.dist(speeds[-latest:], [factor * speed for speed in due[-latest:]])

        spinning = WheelTrouble("The wheels spin freely.", ("grip", "obstacle"))
        fastest, fastest_due = max(map(abs, left + right)), max(map(abs, left_due + right_due))
        milder, wilder = sorted((_hunting(left), _hunting(right)))
        one_is_still = max(self._missed) > 3 * min(self._missed) + _STILL_MM / 8
        if not one_is_still and (milder > _SURGE / 2 or min(wilder, fastest - fastest_due) > _SURGE):
            return spinning

        held = WheelTrouble("Neither wheel turns as it should.", ("obstacle", "motor power"))
        stories = [
            (misfit(left, left_due, 0.2) + misfit(right, right_due, 0.2), held),
            (misfit(left, left_due, 1.2) + misfit(right, right_due, 1.2), spinning),
        ]
        miswirings = []
        for side, speeds, due, other in (
            ("left", left, left_due, misfit(right, right_due, 1)),
            ("right", right, right_due, misfit(left, left_due, 1)),
        ):
            still = WheelTrouble(
                f"The {side} wheel is driven but does not count.", (f"{side} wheel", f"{side} encoder")
            )
            backwards = WheelTrouble(f"The {side} wheel counts backwards.", (f"{side} reversed",))
            stands = one_is_still and self._missed[side == "right"] == max(self._missed)
            stories.append((0 if stands and self.wired_right else misfit(speeds, due, 0) + other, still))
            miswirings.append((misfit(speeds, due, -1) + other, backwards))
            if (
                sum(speeds) * sum(due) < 0 <= sum(left_due) * sum(right_due)
            ):  # it may have backed into a wall, and been held there
                miswirings.append((0.99 * min(stories)[0], backwards))

        swapped = WheelTrouble("Each wheel does what the other is told.", ("swapped",))
        both = WheelTrouble("Both wheels count backwards.", ("left reversed", "right reversed"))
        spins = [(b - a) / 2 for a, b in zip(left, right, strict=True)]
        means = [(a + b) / 2 for a, b in zip(left, right, strict=True)]
        miswirings += [
            (misfit(left, right_due, 1) + misfit(right, left_due, 1), swapped),
            # A board's own steering loop runs away when they are swapped.
            (misfit(means, left_due, 1) + misfit(means, right_due, 1) + misfit(spins, spins, 0.6), swapped),
        ]
        if left_due[-1] * right_due[-1] > 0:  # in a turn on the spot, this looks just like a swap
            miswirings.append((misfit(left, left_due, -1) + misfit(right, right_due, -1), both))
        return min(stories if self.wired_right else stories + miswirings)[1]


def _hunting(speeds: list[float]) -> float:
    """The largest change of speed that was at once taken back."""
    changes = [b - a for a, b in pairwise(speeds)]
    swings = [min(abs(a), abs(b)) for i, a in enumerate(changes) for b in changes[i : i + 7] if a * b < 0]
    return max(swings, default=0)
