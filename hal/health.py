"""Noticing that the robot is not what its file says, and naming the part."""

import math
from collections import deque
from dataclasses import dataclass

from hal.config import RobotConfig
from hal.errors import RobotFault
from hal.survey import Fit

_SILENCE = 0.3  # seconds without a sample
_REPEATS = 20  # equal ranges in a row, while moving
_DISAGREEMENTS = 14
_BLINDNESS = 0.3  # seconds in which no sensor has seen anything expected
_EVIDENCE_SECONDS = 0.25
_SURGE = 500.0  # mm/s that a wheel's speed may stray, on average, from what it should be

_DOCTOR = "`micromouse robot doctor` finds wiring mistakes."


@dataclass
class _Record:
    name: str
    reach: float
    heard: float
    distance: float = math.inf
    repeats: int = 0
    disagreements: float = 0.0


class SensorWatch:
    def __init__(self, config: RobotConfig, now: float) -> None:
        first_due = now + _SILENCE  # the first sample may take longer
        self.records = [_Record(name, spec.reach, first_due) for name, spec in config.sensors.named().items()]
        self._last_agreement = now
        self._walls_missed = 0

    def hear(self, index: int, now: float, distance: float, fit: Fit, moving: bool) -> None:
        record = self.records[index]
        record.heard = now
        if fit is Fit.AGREES or not moving:
            self._last_agreement, self._walls_missed = now, 0
        if not moving:
            return
        record.repeats = record.repeats + 1 if record.distance == distance < record.reach else 0
        record.distance = distance
        if fit is Fit.AGREES:
            record.disagreements *= 0.8
        elif fit is not Fit.NOTHING_IN_SIGHT:
            record.disagreements += 1
            self._walls_missed += fit is Fit.MISSES_A_WALL

        if record.repeats >= _REPEATS:
            raise RobotFault(
                f"The {record.name} wall sensor is stuck at {distance:.0f} mm. Check its cable, and that "
                "nothing covers it."
            )
        if self._walls_missed > 4 and now - self._last_agreement > _BLINDNESS:
            raise RobotFault(
                "No wall sensor sees the walls that were there: the robot seems to have been lifted. Put it "
                "back at the start and run again."
            )
        if record.disagreements > _DISAGREEMENTS:
            raise RobotFault(
                f"The {record.name} wall sensor keeps contradicting the known walls and posts. Check that it "
                "is plugged in and uncovered, that the robot was not pushed or lifted, and the cell size in "
                "the robot file."
            )

    def check_silence(self, now: float) -> None:
        for record in self.records:
            if now - record.heard > _SILENCE:
                raise RobotFault(f"The {record.name} wall sensor is silent. Check its cable and its power.")


class WheelWatch:
    def __init__(self, period: float) -> None:
        self._recent: deque[tuple[float, ...]] = deque(maxlen=round(_EVIDENCE_SECONDS / period))
        self._surge, self._smoothing = 0.0, period / _EVIDENCE_SECONDS

    def check(self, measured: tuple[float, float], expected: tuple[float, float], strain: float) -> None:
        """Speeds are left and right. `strain` is above 1 when the wheels cannot be made to follow."""
        self._recent.append((*measured, *expected))
        error = max(abs(measured[0] - expected[0]), abs(measured[1] - expected[1]))
        self._surge += (error - self._surge) * self._smoothing
        if strain > 1 or self._surge > _SURGE:
            raise RobotFault(self._diagnosis())

    def _diagnosis(self) -> str:
        """The story that fits the last moments best."""
        left, right, left_due, right_due = (list(column) for column in zip(*self._recent, strict=True))
        latest = max(len(left) // 5, 2)

        def misfit(speeds: list[float], due: list[float], factor: float) -> float:
            return math.dist(speeds[-latest:], [factor * speed for speed in due[-latest:]])

        def jerk(speeds: list[float]) -> float:
            return math.dist(speeds[1:], speeds[:-1])

        if min(jerk(left) - 2 * jerk(left_due), jerk(right) - 2 * jerk(right_due)) > _SURGE:
            return (
                "Both wheels answer far faster than they can on the floor: the robot seems to have been "
                "lifted. Put it back at the start and run again, or check motors.time_constant."
            )
        stories = {
            f"The motors or the encoders seem swapped, left for right. {_DOCTOR}": (
                misfit(left, right_due, 1) + misfit(right, left_due, 1)
            ),
            "Neither wheel turns as it should. Check that the robot is not against a wall, that the motors "
            "have power, and the motor constants in the robot file.": (
                misfit(left, left_due, 0.2) + misfit(right, right_due, 0.2)
            ),
            f"Both wheels count backwards: their motors or their encoders are reversed. {_DOCTOR}": (
                misfit(left, left_due, -1) + misfit(right, right_due, -1)
            ),
        }
        for side, speeds, due, other in (
            ("left", left, left_due, misfit(right, right_due, 1)),
            ("right", right, right_due, misfit(left, left_due, 1)),
        ):
            stories[
                f"The {side} wheel is driven but does not count: it is blocked, or its encoder or motor is "
                "dead. Free the wheel, and check both cables."
            ] = misfit(speeds, due, 0) + other
            stories[f"The {side} wheel counts backwards: its encoder or its motor is reversed. {_DOCTOR}"] = (
                misfit(speeds, due, -1) + other
            )
        return min(stories, key=stories.__getitem__)
