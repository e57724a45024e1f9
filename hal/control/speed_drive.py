"""Getting a speed and a turn rate out of a board, whichever kind it is."""

from hal.config.sections import RobotConfig
from hal.control.wheel_loop import WORST_LAG, WheelLoop
from hal.hardware.board import Board, SpeedBoard

_MEMORY_SECONDS = 0.3  # over which a lag is forgiven; the pose, not this, makes up for it


class SpeedDrive:
    """For a board with a speed loop of its own. It answers as `WheelLoop` does."""

    volts = 0.0, 0.0
    """Only the firmware knows them."""

    def __init__(self, board: SpeedBoard, config: RobotConfig) -> None:
        self.expected = self._asked = 0.0, 0.0
        self._lags = 0.0, 0.0
        self._board, self._track, self._period = board, config.wheels.track, config.driving.period

    @property
    def speeds(self) -> tuple[float, float]:
        return self.expected

    @property
    def strain(self) -> float:
        return max(map(abs, self._lags)) / WORST_LAG

    def observe(self, left: float, right: float, elapsed: float) -> tuple[float, float]:
        kept = max(1 - elapsed / _MEMORY_SECONDS, 0)
        self._lags = (
            self._lags[0] * kept + self.expected[0] * elapsed - left,
            self._lags[1] * kept + self.expected[1] * elapsed - right,
        )
        left, right = self._asked
        return (left + right) / 2 * self._period, (right - left) / self._track * self._period

    def resume(self, left: float, right: float, elapsed: float) -> tuple[float, float]:
        """The board has held the last speed and turn rate meanwhile."""
        left, right = self.expected = self._asked
        return (left + right) / 2, (right - left) / self._track

    def drive(self, speed: float, turn_rate: float) -> None:
        spin = turn_rate * self._track / 2
        self.expected, self._asked = self._asked, (speed - spin, speed + spin)
        self._board.set_speeds(speed, turn_rate)

    def rest(self) -> None:
        self.expected = self._asked = self._lags = 0.0, 0.0
        self._board.set_volts(0, 0)


def drive_for(board: Board, config: RobotConfig) -> SpeedDrive | WheelLoop:
    return SpeedDrive(board, config) if isinstance(board, SpeedBoard) else WheelLoop(board, config)
