"""Where a run takes place, and the outcome of a run of `find`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from controller import MoveLimitError, find
from hal import Cell, Direction, Mouse, RobotConfig, RobotFault
from hal.connection import open_rig
from hal.control.loop import LoopTiming
from hal.journal.recorder import Journal
from hal.model.grid import cells_along
from hal.rig import Rig
from micromouse.logs.truth import RecordedGridMouse, Witness
from simulator import Conditions, Maze, Simulation
from simulator.conditions import STANDARD
from simulator.grid import GridRacer
from simulator.world import World

_BUTTON_SECONDS = 3600.0


class Level(StrEnum):
    GRID = "grid"
    PHYSICS = "physics"
    WIRE = "wire"


class NamedConditions(NamedTuple):
    name: str = "standard"
    """As given to --conditions."""
    errors: Conditions = STANDARD


@dataclass(frozen=True)
class Setting:
    config: RobotConfig
    maze: Maze | None
    """None for the real robot."""
    level: Level = Level.PHYSICS
    seed: int = 0
    actual: RobotConfig | None = None
    wait: bool = False
    """For the real robot's button."""

    journal: Journal | None = None
    conditions: NamedConditions = field(default_factory=NamedConditions)
    prepare: Callable[[World], None] | None = None
    """What is done to the simulated world before the robot starts."""

    @property
    def label(self) -> str:
        """The robot's name and, under simulation, what it takes to repeat the run."""
        if not self.maze:
            return self.config.name
        conditions = (
            "" if self.level is Level.GRID else f", seed {self.seed}, {self.conditions.name} conditions"
        )
        return f"{self.config.name}, simulated ({self.level}{conditions})"

    def grid_mouse(self) -> GridRacer:
        assert self.maze
        agility = self.config.agility
        return (
            RecordedGridMouse(self.maze, agility, self.journal)
            if self.journal
            else GridRacer(self.maze, agility)
        )

    def simulation(self) -> Simulation:
        assert self.maze
        truth = Simulation(
            self.maze,
            self.config,
            seed=self.seed,
            conditions=self.conditions.errors,
            wire=self.level is Level.WIRE,
            actual=self.actual,
        )
        truth.rig.journal = self.journal and Witness(self.journal, truth.world)
        if self.prepare:
            self.prepare(truth.world)
        return truth

    @contextmanager
    def real_rig(self) -> Iterator[Rig]:
        with open_rig(self.config) as rig:
            rig.journal = self.journal
            if self.wait:
                rig.wait_for_button(_BUTTON_SECONDS)
            yield rig


@dataclass
class Run:
    """Under simulation, `cell`, `contacts` and the time are the simulator's truth."""

    cell: Cell = (0, 0)
    found: bool | None = None
    """None after a fault."""
    fault: RobotFault | KeyboardInterrupt | None = None
    moves: list[Direction] = field(default_factory=list)
    robot_seconds: float = 0.0
    contacts: int | None = 0
    """None for the real robot, which cannot tell."""
    stops: int = 0
    timing: LoopTiming = field(default_factory=LoopTiming)

    def mistake(self, maze: Maze | None) -> str | None:
        """What is wrong with a simulated run that raised no fault: the worst outcome."""
        if not maze or self.fault:
            return None
        if self.found != (maze.shortest_moves() is not None):
            return "no cheese can be reached" if self.found else "the cheese can be reached"
        believed = cells_along(maze.start, self.moves)[-1]
        if self.found and self.cell not in maze.goals:
            return f"there is no cheese in {self.cell}"
        if self.cell != believed or not (self.found or self.cell == maze.start):
            return f"it ended in the wrong cell, {self.cell}"
        return None


class _Recorder:
    def __init__(self, mouse: Mouse, moves: list[Direction]) -> None:
        self._mouse, self._moves = mouse, moves
        self.hasCheese = mouse.hasCheese

    def move(self, direction: Direction) -> bool:
        moved = self._mouse.move(direction)
        if moved:
            self._moves.append(direction)
        return moved


def run_find(setting: Setting, max_moves: int | None = None) -> Run:
    run = Run()
    try:
        with _mouse(setting, run) as mouse:
            try:
                run.found = find(_Recorder(mouse, run.moves), max_moves)
            except MoveLimitError as limit:  # no emergency: the robot may come to rest
                run.fault = limit
    except (RobotFault, KeyboardInterrupt) as fault:
        run.found, run.fault = None, fault
    return run


@contextmanager
def _mouse(setting: Setting, run: Run) -> Iterator[Mouse]:
    """However the block ends, `run` is told where the mouse is and what it took."""
    if not setting.maze:
        run.contacts = None
        try:
            with setting.real_rig() as rig:
                robot = rig.robot()
                run.timing = robot.timing
                yield robot
        finally:
            run.cell = cells_along(run.cell, run.moves)[-1]
            run.robot_seconds = run.timing.elapsed
    elif setting.level is Level.GRID:
        mouse = setting.grid_mouse()
        try:
            yield mouse
        finally:
            run.cell = mouse.cell
    else:
        truth = setting.simulation()
        try:
            with truth:
                run.timing = truth.robot.timing
                yield truth.robot
        finally:
            run.cell, run.robot_seconds = truth.cell, truth.seconds
            run.contacts, run.stops = truth.contacts, truth.stops
