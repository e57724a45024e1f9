"""Running the control steps, and turning whatever goes wrong into motors that are off for good."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hal import causes
from hal.drivers.board import Board
from hal.drivers.clock import Clock
from hal.errors import RobotFault
from hal.motion.loop import Loop
from hal.motion.observer import Observer
from hal.motion.step import ControlStep

MOVE_SECONDS = 20.0
"""The bound on one motion, or one match of a scan: several times what a sound robot needs at its slowest."""


class Supervisor:
    """Stands between a caller and the control loop. An error on either side halts both."""

    def __init__(self, board: Board, clock: Clock, step: ControlStep, loop: Loop, observer: Observer) -> None:
        self.loop = loop
        self.fault: RobotFault | None = None
        """Why the robot has been halted. Only the first reason is kept."""
        self.phase = "at rest"
        """What the robot is doing, for the message of a fault."""
        self._board, self._clock = board, clock
        self._step, self._observer = step, observer

    def start(self) -> None:
        """Set the control steps going."""
        self.loop.start(self._run_step, self._abort)

    @contextmanager
    def in_control(self, phase: str) -> Iterator[None]:
        """Hold the loop's lock for a caller. Whatever goes wrong inside, Ctrl-C included, halts the robot."""
        try:
            with self.loop.lock:
                if self.fault:
                    raise self.fault
                self.phase = phase
                yield
        except BaseException as error:
            self.halt(error)
            raise

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        """Let steps run until `done()`, or for so many seconds. Returns whether it is done.

        Raises the fault, if a step meets one. The caller is `in_control`.
        """
        finished = self.loop.wait(lambda: self.fault or done(), seconds)
        if self.fault:
            raise self.fault
        self._observer.resumed(finished)
        return finished

    def halt(self, error: BaseException) -> None:
        """Cut the motors for good because of this error, and note when and where it struck."""
        with self.loop.lock:
            if self.fault:
                return
            self.fault = fault = _fault_of_the_caller(error)
            self._board.stop()
            self._step.monitor.diagnosis.mention_overrun(fault)
            fault.time, fault.phase = self.loop.timing.elapsed, self.phase
            fault.cell = self._step.estimator.belief.cell
            self._observer.halted(fault)

    def close(self) -> None:
        """Cut the motors for good, though nothing is wrong, and end the loop."""
        try:
            with self.loop.lock:
                if not self.fault:
                    self.fault = RobotFault(
                        "This robot has been closed. Use it inside its `with` block, and before anything "
                        "else takes over its board."
                    )
                    self._board.stop()
        finally:
            self.loop.close()

    def _run_step(self) -> bool:
        """Run a control step. Returns whether more readings wait, as they may after an overrun."""
        if self.fault:
            return False
        try:
            self._step.run(self._clock.now())
        except Exception as error:
            self._abort(error)
            return False
        self._observer.step_ended()
        return self._step.drive.is_behind

    def _abort(self, error: Exception) -> None:
        self.halt(_fault_of_the_loop(error))


def _fault_of_the_caller(error: BaseException) -> RobotFault:
    """Describe an error in the caller's thread."""
    if isinstance(error, RobotFault):
        return error
    if isinstance(error, KeyboardInterrupt):
        return RobotFault("Interrupted.")
    return RobotFault(f"Stopped by {error!r}.")


def _fault_of_the_loop(error: Exception) -> RobotFault:
    """Describe an error in a control step."""
    if isinstance(error, RobotFault):
        return error
    if isinstance(error, OSError):
        fault = RobotFault(f"The board failed with {error!r}. Check its cables.", causes=[causes.CABLE])
    else:
        fault = RobotFault(
            f"The control loop failed with {error!r}. This is a bug in the board's driver or in micromouse."
        )
    fault.__cause__ = error
    return fault
