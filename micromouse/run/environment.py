"""Where a run takes place: on the grid, in a simulation, or on the floor.

A search or a race is given an `Environment`, and never asks which of the three it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hal import Cell, RacingMouse, Robot
from hal.connection import Connection
from hal.errors import Crash
from hal.journal.records import Journal
from hal.journal.stopwatch import Stopwatch
from hal.model.route import SpeedRun
from hal.motion.loop import LoopTiming
from hal.rig import Rig
from micromouse.logs.truth import TruthRecorder
from micromouse.terminal import err, with_causes_listed
from simulator import Maze, Simulation
from simulator.grid import GridRacer

if TYPE_CHECKING:  # importing it loads NumPy, which a search does not need
    from controller.race import Contest

_ROLLING_SECONDS = 3.0  # longer than a robot rolls on after a fault, and shorter than it takes to put it back


@dataclass(frozen=True)
class Observation:
    """What is known of a run, whatever the controller claims. None stands for what nobody can tell."""

    maze: Maze | None = None
    cell: Cell | None = None
    reached_goal: bool | None = None
    contacts: int | None = None
    stops: int = 0
    robot_seconds: float = 0.0
    """By the run's stopwatch, as on its page. The grid has no robot, so there it is 0."""
    timing: LoopTiming = field(default_factory=LoopTiming)


class Environment(ABC):
    """Provides the mouse for a run, and afterwards says what really happened."""

    @abstractmethod
    def open(self, crashes: Sequence[str] = ()) -> AbstractContextManager["Contest"]:
        """Switch everything on for a `with` block. A race passes the list in which it notes its crashes."""

    @abstractmethod
    def observe(self) -> Observation:
        """Report what is known of the run so far."""

    def judge(self, run: SpeedRun) -> SpeedRun:
        """Give the result of a speed run. Unless there is a simulator to ask, the mouse is believed."""
        return run._replace(contacts=self.observe().contacts)

    def on_the_stopwatch(self, seconds: float) -> float:
        """Convert a time by the contest's clock, which starts a moment before the robot does."""
        return seconds

    def race_seconds(self) -> float:
        """Say how long the whole race has taken."""
        return self.observe().robot_seconds


class GridEnvironment(Environment):
    """A mouse without a body, which steps from cell to cell and never touches a wall."""

    def __init__(self, mouse: GridRacer) -> None:
        self._mouse = mouse

    def open(self, crashes: Sequence[str] = ()) -> AbstractContextManager["Contest"]:
        return nullcontext(self._mouse)

    def observe(self) -> Observation:
        return Observation(self._mouse.maze, self._mouse.cell, contacts=0)

    def race_seconds(self) -> float:
        return self._mouse.now()


class RobotEnvironment(Environment):
    """What the simulated and the real robot share. While it is open, it is the race's `Contest`."""

    _robot: Robot | None = None

    @abstractmethod
    def record_to(self, journal: Journal | None) -> None:
        """Have the next run recorded in this journal, or in none."""

    @abstractmethod
    def _open_rig(self) -> AbstractContextManager[Rig]:
        """Open the board for a `with` block, whose end stops the motors."""

    @abstractmethod
    def _put_back(self, patience: float) -> None:
        """Wait up to so many seconds for a crashed robot to stand at the start again."""

    @contextmanager
    def open(self, crashes: Sequence[str] = ()) -> Iterator["Contest"]:
        self._crashes = crashes
        with self._open_rig() as self._rig:
            self.agility = self._rig.agility
            self._began = self._rig.clock.now()
            yield self

    def now(self) -> float:
        """Get the seconds since the board was opened."""
        return self._rig.clock.now() - self._began

    def on_the_stopwatch(self, seconds: float) -> float:
        return max(self._rig.stopwatch.reading_at(self._began + seconds), 0.0)

    def start(self, patience: float, pace: float) -> RacingMouse:
        """Get a robot in the start cell. Any but the first has to be put back there."""
        if self._robot:
            self._put_back(patience)
        self._robot = self._rig.robot(pace=pace)
        return self._robot

    def deviations(self) -> Mapping[Cell, float]:
        """Get the mm by which the robot may have left its last route, by cell."""
        return self._robot.deviations if self._robot else {}

    @property
    def _timing(self) -> LoopTiming:
        return self._robot.timing if self._robot else LoopTiming()


class SimulatedEnvironment(RobotEnvironment):
    """A robot in physics, of which everything is known."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def observe(self) -> Observation:
        truth, stopwatch = self._simulation, self._simulation.rig.stopwatch
        if stopwatch.halted:  # it has rolled on since its last step, and its page shows that too
            stopwatch.tick(truth.world.time)
        return Observation(
            truth.maze,
            truth.cell,
            truth.reached_goal,
            truth.contacts,
            truth.stops,
            stopwatch.seconds,
            self._timing,
        )

    def judge(self, run: SpeedRun) -> SpeedRun:
        ended = run.ended or self.now()
        seconds, contacts = self._simulation.time_run(run.began, ended)
        if run.seconds is None and seconds is not None:  # after a fault in the goal it may roll into a wall
            _, contacts = self._simulation.time_run(run.began, ended + _ROLLING_SECONDS)
        return run._replace(seconds=seconds, contacts=contacts)

    def record_to(self, journal: Journal | None) -> None:
        self._simulation.rig.journal = TruthRecorder(journal, self._simulation.world) if journal else None

    @contextmanager
    def _open_rig(self) -> Iterator[Rig]:
        with self._simulation:
            yield self._simulation.rig

    def _put_back(self, patience: float) -> None:
        self._simulation.put_back()


class RealEnvironment(RobotEnvironment):
    """The robot on the floor, of which only the timing is known."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def observe(self) -> Observation:
        stopwatch = self._rig.stopwatch if self._robot else Stopwatch()
        return Observation(robot_seconds=stopwatch.seconds, timing=self._timing)

    def record_to(self, journal: Journal | None) -> None:
        self._connection.journal = journal

    def _open_rig(self) -> AbstractContextManager[Rig]:
        return self._connection.rig(say=err.print)

    def _put_back(self, patience: float) -> None:
        if not self._rig.config.button:
            raise Crash(f"{self._crashes[-1]} With a [button], the race could have gone on.")
        err.print(with_causes_listed(self._crashes[-1]), style="red")
        err.print("Put the robot in the start cell, facing up, and press its button.", style="bold")
        self._rig.wait_for_button(patience)
