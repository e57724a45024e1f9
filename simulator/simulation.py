"""A simulated robot in a maze, and the truth about its run."""

from functools import cached_property
from types import TracebackType
from typing import Self

from hal.config.load import load_robot
from hal.config.sections import RobotConfig
from hal.hardware.host import Host
from hal.model.grid import Cell
from hal.rig import Rig
from hal.robot import Robot
from simulator.board import PhysicsBoard
from simulator.conditions import STANDARD, Conditions
from simulator.maze import Maze
from simulator.world import World

_COASTING_SECONDS = 3.0
_FETCHING_SECONDS = 5.0


class Simulation:
    """Hand `robot` to a controller, and read the truth here. The same seed gives the same run.

    With `wire`, the board's production driver runs against virtual pins or firmware. `actual` is the robot
    as it was really built, if `config` describes it wrongly.
    """

    def __init__(
        self,
        maze: Maze,
        config: RobotConfig | None = None,
        *,
        seed: int = 0,
        conditions: Conditions = STANDARD,
        wire: bool = False,
        actual: RobotConfig | None = None,
        wall_correction: bool = True,
    ) -> None:
        config = config or load_robot()
        self.world = world = World(maze, actual or config, seed, conditions)
        if wire:
            from simulator.wire.host import VirtualHost  # importing gpiozero takes a while

            self.host: Host = VirtualHost(world)
            self.rig = Rig.open(config, self.host)
        else:
            self.rig = Rig(PhysicsBoard(world, config), config, world)
        self._wall_correction, self._began = wall_correction, world.time

    @cached_property
    def robot(self) -> Robot:
        return self.rig.robot(wall_correction=self._wall_correction)

    @property
    def cell(self) -> Cell:
        return self.world.cell

    @property
    def seconds(self) -> float:
        """Since the board was ready."""
        return self.world.time - self._began

    @property
    def contacts(self) -> int:
        return self.world.chassis.contacts

    @property
    def stops(self) -> int:
        return self.world.stops

    @property
    def reached_goal(self) -> bool:
        """Whether the robot has ever been in a goal cell."""
        return any(cell in self.world.arena.maze.goals for _, cell in self.world.crossings)

    def put_back(self) -> None:
        """After a crash, somebody fetches the robot and sets it down at the start."""
        world = self.world
        for _ in self.rig.steps(_FETCHING_SECONDS):
            pass
        world.chassis.place(world.arena.maze.start)

    def time_run(self, began: float, ended: float) -> tuple[float | None, int]:
        """In that time: the seconds from leaving the start cell to entering the goal, and the contacts."""
        world, began, ended = self.world, began + self._began, ended + self._began
        crossings = [(time, cell) for time, cell in world.crossings if began < time <= ended]
        arrivals = [time - crossings[0][0] for time, cell in crossings if cell in world.arena.maze.goals]
        contacts = sum(
            began < time <= ended + _FETCHING_SECONDS * (not arrivals) for time in world.contact_times
        )
        return 0.0 if world.arena.maze.start in world.arena.maze.goals else min(
            arrivals, default=None
        ), contacts

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """A robot whose motors are cut at speed rolls on, and what it then hits counts."""
        try:
            self.rig.__exit__(kind, error, trace)
        finally:
            self.world.coast(_COASTING_SECONDS)
