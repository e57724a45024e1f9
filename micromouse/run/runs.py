"""A run of `find` or of a solver, and its outcome."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from controller import MoveLimitError, find
from hal import Cell, Direction, RacingMouse, RobotFault, SensingMouse
from hal.connection import Connection
from hal.model.grid import cells_along
from hal.motion.loop import LoopTiming
from micromouse.run.goal_mouse import GoalMouse
from micromouse.run.setting import Setting, Venue
from micromouse.solvers.referee import Referee
from micromouse.solvers.solver import SolverFault
from simulator import Maze, Simulation


@dataclass
class Run:
    """How a search has gone. Under simulation, `cell`, `contacts` and the time are the simulator's truth."""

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
        """Say what is wrong with a simulated run that raised no fault: the worst outcome."""
        if not maze or self.fault:
            return None
        if self.found != (maze.shortest_moves() is not None):
            return "no cheese can be reached" if self.found else "the cheese can be reached"
        believed = cells_along(maze.start, self.moves)[-1]
        if self.found and self.cell not in maze.goals:
            return f"there is no cheese in {self.cell}"
        if self.cell != believed:
            return f"it ended in the wrong cell, {self.cell}"
        if not self.found and self.cell != maze.start:
            return f"it ended in {self.cell}, and must go back to its start to say so"
        return None


class _TracedMouse:
    """A mouse that adds each move that it makes to a list."""

    def __init__(self, mouse: SensingMouse, moves: list[Direction]) -> None:
        self._mouse, self._moves = mouse, moves

    def move(self, direction: Direction) -> bool:
        moved = self._mouse.move(direction)
        if moved:
            self._moves.append(direction)
        return moved

    def hasCheese(self) -> bool:
        return self._mouse.hasCheese()

    def walls(self) -> set[Direction]:
        return self._mouse.walls()


def run_find(setting: Setting, max_moves: int | None = None) -> Run:
    """Search for the cheese. A fault or Ctrl-C is part of the outcome, and is not raised."""
    return _run(setting, lambda mouse: find(mouse, max_moves))


def run_solver(setting: Setting, referee: Referee) -> Run:
    """Have somebody's solver search for the cheese, as `run_find` has `find`."""
    size = setting.maze or setting.config.race

    def search(mouse: SensingMouse) -> bool:
        found = referee.search(mouse, cells=size.width * size.height)
        if found and not setting.maze and not mouse.hasCheese():  # on the floor nobody else can tell
            referee.fail("wrong", "it has returned True, but the robot finds no cheese there.")
        return found

    return _run(setting, search)


def _run(setting: Setting, search: Callable[[SensingMouse], bool]) -> Run:
    run, goals = Run(cell=setting.start), setting.cheese_cells
    try:
        with _mouse(setting.venue(), run) as robot:
            mouse = robot if goals is None else GoalMouse(robot, goals, setting.start)
            try:
                run.found = search(_TracedMouse(mouse, run.moves))
            except (MoveLimitError, SolverFault) as fault:  # no emergency: the robot may come to rest
                run.fault = fault
    except (RobotFault, KeyboardInterrupt) as fault:
        run.found, run.fault = None, fault
    return run


@contextmanager
def _mouse(venue: Venue, run: Run) -> Iterator[RacingMouse]:
    """Open the venue's mouse. However the block ends, `run` is told where that is and what it took."""
    if isinstance(venue, Connection):
        run.contacts = None
        try:
            with venue as robot:
                run.timing = robot.timing
                yield robot
        finally:
            run.cell = cells_along(run.cell, run.moves)[-1]
            run.robot_seconds = run.timing.elapsed
    elif isinstance(venue, Simulation):
        try:
            with venue:
                run.timing = venue.robot.timing
                yield venue.robot
        finally:
            run.cell, run.robot_seconds = venue.cell, venue.seconds
            run.contacts, run.stops = venue.contacts, venue.stops
    else:
        try:
            yield venue
        finally:
            run.cell = venue.cell
