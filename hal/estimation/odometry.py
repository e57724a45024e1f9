"""From encoder totals to distance rolled, through readings that are missing or wild."""

from collections import deque

from hal.config.sections import RobotConfig
from hal.errors import RobotFault
from hal.hardware.board import Counts

_SURPRISE = 8000.0  # mm/s² that a reading may imply without being doubted
_LONGEST_GUESS = 0.4  # seconds


class _WheelOdometer:
    def __init__(self, side: str, config: RobotConfig) -> None:
        self._side, self._scale = side, config.wheels.mm_per_count
        self._fastest = 1.5 * config.motors.max_volts * max(config.motors.left_gain, config.motors.right_gain)
        self._speeds = deque([0.0] * 3, maxlen=3)
        self._offset: float | None = None
        self._position = self._trusted = 0.0
        self._surprise = 0.0  # by how much the last trusted reading missed what was expected
        self._blind = 0.0  # seconds since then
        self._doubted = False

    def roll(self, count: int | None, elapsed: float, other: int) -> float:
        self._blind += elapsed
        speed, blind, before = sorted(self._speeds)[1], self._blind, self._position
        self._position = self._trusted + speed * blind
        if count is not None:
            if self._offset is None:
                self._offset = self._position - count * self._scale
            measured = count * self._scale + self._offset
            surprise = measured - self._position
            if max(abs(count), abs(other)) * self._scale < abs(speed) * blind + 3 < abs(surprise) / 2 - 10:
                raise RobotFault(
                    "The encoder counts went back to zero: the board was reset. Check that its supply holds "
                    "up when the motors start.",
                    causes=["board reset"],
                )
            slack = 2 * self._scale + (_SURPRISE * blind + self._scale / 0.01) * blind
            # The second test forgives the return from a wrong reading that was small enough to be believed.
            if abs(surprise) <= slack or abs(surprise + self._surprise) <= slack:
                self._trust(measured, surprise)
            elif not self._doubted:
                self._doubted = True
            else:
                if abs(surprise) <= self._fastest * blind:
                    self._trust(measured, 0.0)  # the wheel was really stopped or freed,
                    self._speeds.append(self._speeds[-1])  # so its new speed outvotes the old
                else:
                    self._offset -= surprise  # the total itself has jumped
                if self._blind > _LONGEST_GUESS:
                    raise RobotFault(
                        f"The {self._side} encoder's count makes no sense. Check its cable.",
                        causes=[f"{self._side} encoder"],
                    )
        return self._position - before

    def _trust(self, measured: float, surprise: float) -> None:
        self._speeds.append((measured - self._trusted) / self._blind)
        self._position = self._trusted = measured
        self._surprise, self._blind, self._doubted = surprise, 0.0, False


class Odometer:
    """Where a count is missing or doubted, the wheel is taken to roll on; the next total puts that right."""

    def __init__(self, config: RobotConfig) -> None:
        self._left, self._right = _WheelOdometer("left", config), _WheelOdometer("right", config)

    def roll(self, counts: Counts | None, elapsed: float) -> tuple[float, float]:
        """The mm that each wheel has rolled since the last call."""
        left, right = counts or (None, None)
        return self._left.roll(left, elapsed, right or 0), self._right.roll(right, elapsed, left or 0)
