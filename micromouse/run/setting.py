"""What a run is made with: the robot, the maze, the seed and the conditions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from controller import WallMap
from hal import Cell, RobotConfig
from hal.connection import Connection
from hal.journal.records import Journal
from micromouse.logs.encoding import LogHeader
from micromouse.logs.truth import RecordedGridMouse, TruthRecorder
from micromouse.run.environment import Environment, GridEnvironment, RealEnvironment, SimulatedEnvironment
from simulator import Conditions, Maze, Simulation
from simulator.conditions import NAMED, STANDARD
from simulator.grid import GridRacer
from simulator.mazes.formats import drawing
from simulator.physics.world import World


class Level(StrEnum):
    """How much of the robot is simulated."""

    GRID = "grid"
    PHYSICS = "physics"
    WIRE = "wire"


class NamedConditions(NamedTuple):
    """Conditions, and what --conditions calls them."""

    name: str = "standard"
    errors: Conditions = STANDARD

    @classmethod
    def of(cls, errors: Conditions) -> "NamedConditions":
        """Name conditions as the shipped ones that they equal, or else as "custom"."""
        return cls(next((name for name, named in NAMED.items() if named == errors), "custom"), errors)


@dataclass(frozen=True)
class Setting:
    """All that a command's options say of a run. It can be sent to another process."""

    config: RobotConfig
    maze: Maze | None
    """None for the real robot."""
    level: Level = Level.PHYSICS
    seed: int = 0
    actual: RobotConfig | None = None
    """The robot that is simulated, if `config` describes it wrongly."""
    wait: bool = False
    """Whether the real robot waits for its button."""
    journal: Journal | None = None
    conditions: NamedConditions = field(default_factory=NamedConditions)
    prepare: Callable[[World], None] | None = None
    """What is done to the simulated world before the robot starts."""
    real_start: Cell = (0, 0)
    real_goals: frozenset[Cell] | None = None
    """Where a real search starts and, if it is told, where its cheese is. A simulated maze has its own."""

    @property
    def start(self) -> Cell:
        """The cell in which a search starts."""
        return self.maze.start if self.maze else self.real_start

    @property
    def cheese_cells(self) -> frozenset[Cell] | None:
        """The goals of a search that has its cheese by position; None if the floor sensor decides."""
        if not self.maze:
            return self.real_goals
        return None if self.config.target else self.maze.goals

    @property
    def label(self) -> str:
        """The robot's name and, under simulation, what it takes to repeat the run."""
        name = self.config.name
        if not self.maze:
            return name
        if self.level is Level.GRID:
            return f"{name}, simulated ({self.level})"
        return f"{name}, simulated ({self.level}, seed {self.seed}, {self.conditions.name} conditions)"

    def environment(self) -> Environment:
        """Choose the run's environment. The real robot is not opened yet."""
        if not self.maze:
            return RealEnvironment(self.connection())
        if self.level is not Level.GRID:
            return SimulatedEnvironment(self.simulation())
        if self.journal:
            return GridEnvironment(RecordedGridMouse(self.maze, self.config.agility, self.journal))
        return GridEnvironment(GridRacer(self.maze, self.config.agility))

    def connection(self) -> Connection:
        """Set up a real run."""
        connection = Connection(self.config, self.wait)
        connection.journal = self.journal
        return connection

    def simulation(self) -> Simulation:
        """Set up a run in physics."""
        assert self.maze
        simulation = Simulation(
            self.maze,
            self.config,
            seed=self.seed,
            conditions=self.conditions.errors,
            wire=self.level is Level.WIRE,
            actual=self.actual,
        )
        if self.journal:
            simulation.rig.journal = TruthRecorder(self.journal, simulation.world)
        if self.prepare:
            self.prepare(simulation.world)
        return simulation

    def log_header(self, title: str, robot_file: str, walls: WallMap | None = None) -> LogHeader:
        """Describe the run for its log. A real race knows its maze's size and goal from the `walls`."""
        maze, known = self.maze, self.maze or walls
        return LogHeader(
            title=title,
            subtitle=self.label if maze else f"{self.label}, a real run",
            level=self.level if maze else "real",
            seed=self.seed if maze else None,
            robot_file=robot_file,
            maze=drawing.write(maze) if maze else None,
            size=(known.width, known.height) if known else None,
            start=known.start if known else self.real_start,
            goals=sorted(known.goals if known else self.real_goals or ()),
        )
