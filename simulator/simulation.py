"""A simulated robot in a maze, and the truth about its run."""

from types import TracebackType
from typing import Self

from hal.config import RobotConfig
from hal.grid import Cell
from hal.robot import Robot
from hal.robotfile import load_robot
from simulator.board import PhysicsBoard
from simulator.conditions import STANDARD, Conditions
from simulator.maze import Maze
from simulator.world import World

_COASTING_SECONDS = 1.0


class Simulation:
    """Hand `robot` to a controller, and read the truth here. The same seed gives the same run."""

    def __init__(
        self,
        maze: Maze,
        config: RobotConfig | None = None,
        *,
        seed: int = 0,
        conditions: Conditions = STANDARD,
        wall_correction: bool = True,
    ) -> None:
        config = config or load_robot()
        self._world = world = World(maze, config, seed, conditions)
        self.robot = Robot(PhysicsBoard(world), config, world, wall_correction=wall_correction)

    @property
    def cell(self) -> Cell:
        return self._world.cell

    @property
    def seconds(self) -> float:
        return self._world.time

    @property
    def contacts(self) -> int:
        return self._world.chassis.contacts

    @property
    def stops(self) -> int:
        return self._world.stops

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """A robot whose motors are cut at speed rolls on, and what it then hits counts."""
        try:
            self.robot.__exit__(kind, error, trace)
        finally:
            self._world.coast(_COASTING_SECONDS)
