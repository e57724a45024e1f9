"""An open board with its clock: what `Robot`, `doctor` and `calibrate` all start from."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from types import TracebackType
from typing import Self

from hal.config.sections import RobotConfig
from hal.errors import ButtonStop, RobotFault
from hal.hardware.board import Board, Readings
from hal.hardware.clock import Clock
from hal.hardware.driver import board_wiring
from hal.hardware.host import Host, failing_as, need
from hal.journal.recorder import Journal, RecordedRobot
from hal.model.route import Agility
from hal.robot import Robot
from hal.safety.button import Button

_HANDS_OFF_SECONDS = 1.0  # between the button and the start


class Rig:
    def __init__(
        self,
        board: Board,
        config: RobotConfig,
        clock: Clock,
        light: Callable[[bool], None] = lambda lit: None,
    ) -> None:
        self.board, self.config, self.clock, self._light = board, config, clock, light
        self.journal: Journal | None = None
        self._robot: Robot | None = None

    @classmethod
    def open(cls, config: RobotConfig, host: Host) -> Self:
        try:
            board = board_wiring(config).open(config, host)
            if not config.led:
                return cls(board, config, host.clock)
            with failing_as("Cannot take the LED's pin", "Check that no other program has it."):
                led = host.keep(need("gpiozero").OutputDevice(config.led.pin, pin_factory=host.pins))
            return cls(board, config, host.clock, lambda lit: led.on() if lit else led.off())
        except BaseException:
            host.close()
            raise

    @property
    def agility(self) -> Agility:
        """As the file says, and as the board allows."""
        return replace(self.config.agility, limits=self.config.limits & self.board.limits)

    def robot(self, *, wall_correction: bool = True, pace: float = 1.0) -> Robot:
        """One that starts where it now stands, at this share of its speeds. Any earlier one is closed."""
        self._release()
        for _ in self.steps(0.05):  # what the board still holds is from before
            pass
        self._light(True)
        if self.journal:
            self._robot = RecordedRobot(self.board, self.config, self.clock, self.journal, pace)
        else:
            config = self.config.paced(pace)
            self._robot = Robot(
                self.board, config, self.clock, wall_correction=wall_correction, owns_board=False
            )
        return self._robot

    def steps(self, seconds: float, *, stop_button: bool = True) -> Iterator[Readings]:
        """Each control step's readings, for driving by hand. The motors are cut when the loop is left."""
        self._release()
        clock, button, seen = self.clock, Button(self.config.button), self.board.read().time
        due = clock.now()
        end = due + seconds
        try:
            while due < end:
                due = max(due + self.config.driving.period, clock.now())
                clock.sleep_until(due)
                readings = self.board.read()
                if readings.time > seen:
                    seen = readings.time
                    if stop_button and button.pressed(readings):
                        raise ButtonStop("Stopped by the robot's button.")
                    yield readings
        finally:
            self.board.stop()

    def wait_for_button(self, seconds: float) -> None:
        """The LED blinks meanwhile."""
        button = Button(self.config.button)
        for readings in self.steps(seconds, stop_button=False):
            self._light(readings.time % 1 < 0.5)
            if button.pressed(readings):
                break
        else:
            raise RobotFault(
                f"Nobody pressed the button within {seconds:.0f} s. Press it, or check its wiring."
            )
        self._light(True)
        for _ in self.steps(_HANDS_OFF_SECONDS, stop_button=False):
            pass

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        try:
            if self._robot:
                self._robot.__exit__(kind, error, trace)
        finally:
            self.board.close()

    def _release(self) -> None:
        if self._robot:
            self._robot.close()
            self._robot = None
