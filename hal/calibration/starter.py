"""Getting a wheel to start, which can take several times the volts that keep it turning."""

import math
from collections.abc import Sequence

from hal.calibration.tracker import WheelMotor
from hal.drivers.board import Board, Readings, Volts
from hal.model.numbers import clamp

# These are judgements.
_STANDING = 10.0  # mm/s
_AFTER_A_KICK = 1.5  # times its friction, that a wheel may have in the pause
_PAUSE = 3  # steps from one kick to the next, since the first may take as many to show


class Starter:
    """A board that gives a kick of one step to a wheel that should turn, but stands."""

    def __init__(self, board: Board, motors: Sequence[WheelMotor]) -> None:
        self.limits = board.limits
        self.volts: Volts = 0.0, 0.0
        """The last that the motors were really given."""
        self._board, self._motors = board, motors
        self._speeds = [0.0, 0.0]
        self._waits = [0, 0]  # the steps until each wheel may be kicked again

    def observe(self, left: float, right: float, elapsed: float) -> None:
        """Take the mm that each wheel has rolled in the last `elapsed` seconds."""
        self._speeds = [left / elapsed, right / elapsed]

    def set_volts(self, left: float, right: float) -> None:
        """Put these volts on the motors, or a kick where one is due."""
        self.volts = self._kicked(0, left), self._kicked(1, right)
        self._board.set_volts(*self.volts)

    def read(self) -> Readings:
        """Return the board's readings."""
        return self._board.read()

    def stop(self) -> None:
        """Cut the motors' power."""
        self._board.stop()

    def close(self) -> None:
        """Leave the board open: it is only lent."""

    def _kicked(self, wheel: int, volts: float) -> float:
        motor = self._motors[wheel]
        self._waits[wheel] -= 1
        if self._waits[wheel] > 0:  # the loop has yet to see it start, and would push it into a skid
            most = max(_AFTER_A_KICK * motor.friction, motor.kick / 2)
            return clamp(volts, -most, most)
        stands = abs(self._speeds[wheel]) < _STANDING  # a kick against a rolling wheel would skid it too
        if stands and motor.friction < abs(volts) < motor.kick:
            self._waits[wheel] = _PAUSE
            return math.copysign(motor.kick, volts)
        return volts
