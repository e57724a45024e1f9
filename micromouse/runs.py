"""One run of `find`, and its outcome."""

from dataclasses import dataclass, field
from enum import StrEnum

from controller import find
from hal import Cell, Direction, Mouse, RobotConfig, RobotFault
from hal.loop import LoopTiming
from simulator import GridMouse, Maze, Simulation


class Level(StrEnum):
    GRID = "grid"
    PHYSICS = "physics"


@dataclass
class FindRun:
    """Under simulation, `cell`, `contacts` and the time are the simulator's truth."""

    cell: Cell = (0, 0)
    found: bool | None = None
    """None after a fault."""
    fault: str | None = None
    moves: list[Direction] = field(default_factory=list)
    robot_seconds: float = 0.0
    contacts: int = 0
    stops: int = 0
    timing: LoopTiming = field(default_factory=LoopTiming)


class _Recorder:
    def __init__(self, mouse: Mouse, moves: list[Direction]) -> None:
        self._mouse, self._moves = mouse, moves
        self.hasCheese = mouse.hasCheese

    def move(self, direction: Direction) -> bool:
        moved = self._mouse.move(direction)
        if moved:
            self._moves.append(direction)
        return moved


def simulate_find(
    maze: Maze, config: RobotConfig, level: Level, seed: int, max_moves: int | None = None
) -> FindRun:
    run = FindRun()
    truth = GridMouse(maze) if level is Level.GRID else Simulation(maze, config, seed=seed)
    try:
        if isinstance(truth, GridMouse):
            run.found = find(_Recorder(truth, run.moves), max_moves)
        else:
            with truth:
                run.found = find(_Recorder(truth.robot, run.moves), max_moves)
    except RobotFault as fault:
        run.found, run.fault = None, str(fault)
    run.cell = truth.cell
    if isinstance(truth, Simulation):
        run.robot_seconds, run.contacts, run.stops = truth.seconds, truth.contacts, truth.stops
        run.timing = truth.robot.timing
    return run
