"""The bench of one test: it opens the robot, records what it does, and stops it however the test ends."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pytest

from hal import Robot, RobotConfig, RobotFault, RobotFileError
from hal.config.load import dump_robot
from hal.doctor import operator as doctor
from hal.journal.records import EndRecord, Journal, Record, StepRecord
from hal.rig import Rig
from micromouse.logs.logfile import LogWriter, new_default_path
from micromouse.run.setting import Setting
from micromouse.setup.operator import ConsoleOperator
from micromouse.testing.evidence import Evidence
from micromouse.testing.operators import Operator, RealOperator, SimulatedOperator
from micromouse.testing.person import Person
from simulator import Maze, Simulation
from simulator.faults import NothingToBreak
from simulator.operator import VirtualOperator

_GLIMPSE_SECONDS = 0.2  # for which a robot at rest is watched
_ROLLING_SECONDS = 2.0  # more than a robot rolls on with its motors cut


class Bench(ABC):
    """What a test's fixtures share. The robot is recorded from `open` until `close` or `stop`."""

    rig: Rig
    operator: Operator
    simulation: Simulation | None = None

    def __init__(self, setting: Setting, maze: Maze, evidence: Evidence, log: Path) -> None:
        self.maze = maze
        self.listeners: list[Journal] = []
        """Each hears of every record."""
        self._setting = replace(setting, journal=self._record)
        self._evidence, self._log = evidence, log
        self._opened: ExitStack | None = None
        self._has_stepped = False
        self._outcome = "The test has ended."

    @abstractmethod
    def _open_rig(self) -> AbstractContextManager[Rig]:
        """Open the board for a `with` block, whose end stops the motors, and set the `operator`."""

    @abstractmethod
    def hands(self) -> AbstractContextManager[doctor.Operator]:
        """Give somebody who handles the robot for the doctor's checks."""

    @abstractmethod
    def tidy_up(self) -> None:
        """Remove the log, unless it is to stay. The test has been reported."""

    def open(self) -> None:
        """Switch the robot on. Nothing moves yet."""
        setting = self._setting
        header = setting.log_header(self._evidence.test, dump_robot(setting.config))
        try:
            with ExitStack() as stack:
                writer = stack.enter_context(closing(LogWriter(self._log, header, bool(setting.maze))))
                self.listeners.append(writer)
                stack.callback(lambda: writer(EndRecord(self._outcome)))
                self.rig = stack.enter_context(self._open_rig())
                self._opened = stack.pop_all()
        except (RobotFault, RobotFileError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    @cached_property
    def robot(self) -> Robot:
        """The robot of this test. Its control loop starts when it is first asked for."""
        return self.simulation.robot if self.simulation else self.rig.robot()

    def settle(self) -> None:
        """Let the robot come to rest, as it would while a person reads a question."""
        if "robot" in vars(self) and not self.robot.supervisor.fault:
            self.robot.settle()
            self.robot.pause(_GLIMPSE_SECONDS)
        elif self.simulation:
            world = self.simulation.world
            world.advance_to(world.time + _ROLLING_SECONDS)

    def close(self) -> None:
        """Let the robot come to rest, and switch it off."""
        opened, self._opened = self._opened, None
        if opened:
            opened.close()

    def stop(self, error: BaseException) -> None:
        """Cut the motors at once because of this error, and switch the robot off."""
        opened, self._opened = self._opened, None
        if not opened:
            return
        why = "".join(str(error).splitlines()[:1])
        self._outcome = f"The test has ended with {type(error).__name__}. {why}".strip()
        # The robot's `with` blocks learn of the error as they would in a program.
        with suppress(RobotFault), opened:
            if not self._has_stepped and not isinstance(error, KeyboardInterrupt):
                self.rig.robot().pause(_GLIMPSE_SECONDS)  # so that the page shows what its sensors read
            raise RobotFault("The test has stopped the robot.")

    def skip_if_impossible(self, error: BaseException) -> None:
        """Skip a test that has tried to break a part which this robot lacks."""
        __tracebackhide__ = True
        if isinstance(error, NothingToBreak):
            raise pytest.skip.Exception(str(error), _use_item_location=True)

    def keep_evidence(self) -> str:
        """Keep the log and the page of a robot that has been stopped. Returns what the report should say."""
        if not self._has_stepped:
            return "The robot has not run, so there is no log."
        return f"The robot was {self._setting.label}.\n{self._evidence.keep(self._log)}"

    def discard_old_evidence(self) -> None:
        """Remove what an earlier failure of this test has left, now that it has passed."""
        self._evidence.discard_outdated()

    def _record(self, record: Record) -> None:
        self._has_stepped |= isinstance(record, StepRecord)
        for listener in self.listeners:
            listener(record)


class SimulatedBench(Bench):
    """A robot in the simulator."""

    simulation: Simulation

    def __init__(self, setting: Setting, evidence: Evidence, log: Path) -> None:
        assert setting.maze
        super().__init__(setting, setting.maze, evidence, log)

    @contextmanager
    def _open_rig(self) -> Iterator[Rig]:
        with self._setting.simulation() as self.simulation:
            self.operator = SimulatedOperator(self.maze, self.settle, self.simulation)
            yield self.simulation.rig

    @contextmanager
    def hands(self) -> Iterator[doctor.Operator]:
        yield VirtualOperator(self.simulation.world)

    def tidy_up(self) -> None:
        self._log.unlink(missing_ok=True)


class RealBench(Bench):
    """The robot on the floor, and the person beside it. Like every real run, it leaves a log."""

    def __init__(self, config: RobotConfig, maze: Maze, evidence: Evidence, person: Person) -> None:
        setting = Setting(config, None, real_start=maze.start, real_goals=maze.goals)
        super().__init__(setting, maze, evidence, new_default_path())
        self._person = person

    def open(self) -> None:
        """Have the robot set down in its maze. Its port and its pins are not touched before the answer."""
        self._person.prepare(self._evidence.test, self._setting.config, self.maze)
        with self._person.at_the_terminal():  # which the watchdog inherits, for its last words
            super().open()

    def _open_rig(self) -> AbstractContextManager[Rig]:
        self.operator = RealOperator(self.maze, self.settle, self._person)
        return self._setting.connection().rig()

    @contextmanager
    def hands(self) -> Iterator[doctor.Operator]:
        with self._person.at_the_terminal():
            yield ConsoleOperator()

    def tidy_up(self) -> None:
        """Leave the log where it is."""
