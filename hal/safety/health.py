"""Noticing that the robot is not what its file says, and naming the part."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

from hal.config.sections import RobotConfig
from hal.errors import Crash, RobotFault
from hal.estimation.wall_judge import Fit

_SILENCE = 0.3  # seconds without a sample
_REPEATS = 20  # equal readings in a row, while moving
_DISAGREEMENTS = 14
_WEIGHTS = {Fit.NOTHING_IN_SIGHT: 0, Fit.MISSES_A_POST: 0.3, Fit.MISSES_A_WALL: 1, Fit.DISAGREES: 1}
_BLINDNESS = 0.25  # seconds in which no sensor has seen anything expected
_EVIDENCE_SECONDS = 0.25
_SURGE = 500.0  # mm/s that a wheel's speed may stray, on average, from what it should be

_DOCTOR = "`micromouse robot doctor` finds wiring mistakes."
_LIFTED = "the robot seems to have been lifted. Put it back at the start and run again."


@dataclass
class _Record:
    name: str
    reach: float
    heard: float
    raw: float = math.inf
    repeats: int = 0
    disagreements: float = 0.0
    misses: int = 0
    """Of walls and posts, since any sensor saw one."""


class SensorWatch:
    def __init__(self, config: RobotConfig, now: float) -> None:
        first_due = now + _SILENCE  # the first sample may take longer
        self._records = [
            _Record(name, spec.reach, first_due) for name, spec in config.sensors.named().items()
        ]
        self._last_agreement = now

    def hear(self, index: int, now: float, raw: float, distance: float, fit: Fit, moving: bool) -> None:
        record = self._records[index]
        record.heard = now
        if fit is Fit.AGREES:
            self._last_agreement = now
            record.disagreements *= 0.8
            for each in self._records:
                each.misses = 0
        else:
            record.misses += fit is Fit.MISSES_A_POST or fit is Fit.MISSES_A_WALL
            record.disagreements += _WEIGHTS[fit] * moving
            if now - self._last_agreement > _BLINDNESS and self._blind(3):
                raise Crash(f"No wall sensor sees the walls and posts that should be there: {_LIFTED}")
        # Infinity is a sensor's considered "no echo", and may well repeat.
        record.repeats = record.repeats + moving if record.raw == raw != math.inf else 0
        record.raw = raw

        if record.repeats >= _REPEATS and (distance < record.reach or fit is Fit.MISSES_A_WALL):
            raise RobotFault(
                f"The {record.name} wall sensor is stuck at a raw value of {raw:g}. Check its cable, and "
                "that nothing covers it."
            )
        if record.disagreements > _DISAGREEMENTS:
            raise self.explain(
                f"The {record.name} wall sensor keeps contradicting the known walls and posts. Check that it "
                "is plugged in and uncovered, that the robot was not pushed, and the cell size in the robot "
                "file."
            )

    def check_silence(self, now: float) -> None:
        for record in self._records:
            if now - record.heard > _SILENCE:
                raise RobotFault(f"The {record.name} wall sensor is silent. Check its cable and its power.")

    def explain(self, symptom: str) -> RobotFault:
        """A fault elsewhere may have its cause in what the sensors have shown."""
        if self._blind(2):
            return Crash(f"The wheels run wild and the walls have gone: {_LIFTED}")
        for record in self._records:
            if record.repeats >= _REPEATS:
                return RobotFault(
                    f"The {record.name} wall sensor may be stuck or unplugged: it kept reading "
                    f"{record.raw:g}. Check its cable. What stopped the run: {symptom}"
                )
        return Crash(symptom)

    def _blind(self, misses: int) -> bool:
        return sum(record.misses >= misses for record in self._records) >= 2


class WheelWatch:
    def __init__(self, period: float) -> None:
        self._recent: deque[tuple[float, ...]] = deque(maxlen=round(_EVIDENCE_SECONDS / period))
        self._surge, self._smoothing = 0.0, period / _EVIDENCE_SECONDS

    def trouble(
        self, measured: tuple[float, float], expected: tuple[float, float], strain: float
    ) -> str | None:
        """Speeds are left and right. `strain` is above 1 when the wheels cannot be made to follow."""
        self._recent.append((*measured, *expected))
        error = max(abs(measured[0] - expected[0]), abs(measured[1] - expected[1]))
        self._surge += (error - self._surge) * self._smoothing
        return self._diagnosis() if strain > 1 or self._surge > _SURGE else None

    def _diagnosis(self) -> str:
        """The story that fits the last moments best."""
        left, right, left_due, right_due = (list(column) for column in zip(*self._recent, strict=True))
        latest = max(len(left) // 5, 2)

        def misfit(speeds: list[float], due: list[float], factor: float) -> float:
            return math.dist(speeds[-latest:], [factor * speed for speed in due[-latest:]])

        def hunting(speeds: list[float]) -> float:
            """The largest change of speed that was at once taken back."""
            changes = [b - a for a, b in pairwise(speeds)]
            swings = [
                min(abs(a), abs(b)) for i, a in enumerate(changes) for b in changes[i : i + 7] if a * b < 0
            ]
            return max(swings, default=0)

        fastest, fastest_due = max(map(abs, left + right)), max(map(abs, left_due + right_due))
        milder, wilder = sorted((hunting(left), hunting(right)))
        if milder > _SURGE / 2 or min(wilder, fastest - fastest_due) > _SURGE:
            return (
                "Both wheels spin freely. Unless it has hit something, or its file overrates its grip, "
                f"{_LIFTED} {_DOCTOR}"
            )
        swapped = f"The motors or the encoders seem swapped, left for right. {_DOCTOR}"
        spins = [(b - a) / 2 for a, b in zip(left, right, strict=True)]
        means = [(a + b) / 2 for a, b in zip(left, right, strict=True)]
        stories = [
            (misfit(left, right_due, 1) + misfit(right, left_due, 1), swapped),
            # A board's own steering loop runs away when they are swapped.
            (misfit(means, left_due, 1) + misfit(means, right_due, 1) + misfit(spins, spins, 0.6), swapped),
            (
                misfit(left, left_due, 0.2) + misfit(right, right_due, 0.2),
                "Neither wheel turns as it should. Check that the robot is not against a wall, that the "
                "motors have power, and the motor constants in the robot file.",
            ),
            (
                misfit(left, left_due, -1) + misfit(right, right_due, -1),
                f"Both wheels count backwards: their motors or their encoders are reversed. {_DOCTOR}",
            ),
        ]
        for side, speeds, due, other in (
            ("left", left, left_due, misfit(right, right_due, 1)),
            ("right", right, right_due, misfit(left, left_due, 1)),
        ):
            stories += [
                (
                    misfit(speeds, due, 0) + other,
                    f"The {side} wheel is driven but does not count: it is blocked, or its encoder or motor "
                    "is dead. Free the wheel, and check both cables.",
                ),
                (
                    misfit(speeds, due, -1) + other,
                    f"The {side} wheel counts backwards: its encoder or its motor is reversed. {_DOCTOR}",
                ),
            ]
        return min(stories)[1]
