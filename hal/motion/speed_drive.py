"""Getting a speed and a turn rate out of a board, whichever kind it is."""

from hal.config.sections import RobotConfig
from hal.drivers.board import Board, SpeedBoard, TimedBoard
from hal.motion.timed_drive import TimedDrive
from hal.motion.wheel_loop import WORST_LAG, WheelLoop, forward_and_turn, wheel_speeds

# Tuned in simulation.
_MEMORY_SECONDS = 0.3  # over which a lag is forgiven; the pose, not this, makes up for it


class SpeedDrive:
    """Drives a board that has a speed loop of its own. Its members are those of `WheelLoop`."""

    volts = 0.0, 0.0
    """Zero, since only the firmware knows them."""

    def __init__(self, board: SpeedBoard, config: RobotConfig) -> None:
        self.expected = 0.0, 0.0
        self._asked = 0.0, 0.0  # mm/s, in the last command, which acts one step late
        self._lags = 0.0, 0.0  # mm
        self._board = board
        self._track, self._period = config.wheels.track, config.driving.period

    @property
    def speeds(self) -> tuple[float, float]:
        """The mm/s that the wheels were meant to have at the last reading."""
        return self.expected

    @property
    def strain(self) -> float:
        """How far the worse wheel trails: above 1, it cannot be made to follow."""
        return max(map(abs, self._lags)) / WORST_LAG

    def observe(self, left: float, right: float, elapsed: float) -> tuple[float, float]:
        """Take the mm that each wheel has rolled. Returns the mm and radians that are still on their way."""
        kept = max(1 - elapsed / _MEMORY_SECONDS, 0)
        self._lags = (
            self._lags[0] * kept + self.expected[0] * elapsed - left,
            self._lags[1] * kept + self.expected[1] * elapsed - right,
        )
        speed, turn_rate = forward_and_turn(*self._asked, self._track)
        return speed * self._period, turn_rate * self._period

    def resume(self, left: float, right: float, elapsed: float) -> tuple[float, float]:
        """Start again after missed steps. Returns the last speed and turn rate, which the board has held."""
        self.expected = self._asked
        return forward_and_turn(*self._asked, self._track)

    def drive(self, speed: float, turn_rate: float) -> None:
        """Command this many mm/s, and radians a second to the left."""
        self.expected = self._asked
        self._asked = wheel_speeds(speed, turn_rate, self._track)
        self._board.set_speeds(speed, turn_rate)

    def rest(self) -> None:
        """Stop driving the wheels."""
        self.expected = self._asked = self._lags = 0.0, 0.0
        self._board.set_volts(0, 0)


def drive_for(board: Board, config: RobotConfig) -> TimedDrive | SpeedDrive | WheelLoop:
    """Choose the board's own speed loop if it has one, and otherwise ours."""
    if isinstance(board, TimedBoard):
        return TimedDrive(board, config)
    return SpeedDrive(board, config) if isinstance(board, SpeedBoard) else WheelLoop(board, config)
