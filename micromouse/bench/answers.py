"""Whether the robot ever gives a wrong answer, in many short searches of small mazes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import NamedTuple

from controller import find
from hal import Cell, Direction, RobotConfig, RobotFault
from hal.model.grid import STEPS
from micromouse.bench.harness import Report, share
from micromouse.run.pool import run_all
from simulator import Maze, Simulation, generate_maze
from simulator.physics import hand
from simulator.physics.world import World

_SEEDS_EACH = 1_000_000  # each `--seed` has a block of so many runs

# How the runs are drawn.
_SIZES = (1, 4), (2, 2), (2, 3), (2, 3), (2, 4), (3, 3)
_LOOPS = 0.0, 0.0, 0.3, 1.0
_WITH_CHEESE, _WITH_GAPS, _ROUGH, _MOVED = 0.5, 0.2, 0.2, 0.2  # shares of the runs
_MOVED_AFTER_CALLS = 1, 10
_HAND_SECONDS = 0.5, 3.0
_SLIDE_CELLS = 0.5, 1.5


class Disturbance(NamedTuple):
    """A hand that moves the robot once, after so many of its answers."""

    lifts: bool
    """Whether it is carried to a neighbouring cell. Otherwise it is slid towards one."""
    at_rest: bool
    after_calls: int
    seconds: float


@dataclass(frozen=True)
class Search:
    """One run. Its seed draws all of it."""

    seed: int
    config: RobotConfig
    maze: Maze
    conditions: str
    disturbance: Disturbance | None

    @classmethod
    def drawn(cls, seed: int, config: RobotConfig) -> "Search":
        """Draw a maze, a start that faces any way, any cheese, the conditions and any disturbance."""
        random = Random(f"search {seed}")
        maze = generate_maze(*random.choice(_SIZES), seed=seed, loops=random.choice(_LOOPS))
        cells = list(maze.cells())
        goals = random.sample(cells, 1 if random.random() < _WITH_CHEESE else 0)
        border = [(cell, side) for cell in cells for side in Direction if side.beyond(cell) not in maze]
        gaps = random.sample(border, 2 if random.random() < _WITH_GAPS else 0)
        maze = replace(maze, start=random.choice(cells), goals=frozenset(goals), gaps=frozenset(gaps))
        maze = maze.facing(random.choice(list(Direction)))
        conditions = "rough" if random.random() < _ROUGH else "standard"
        disturbance = None
        if random.random() < _MOVED:
            lifts, at_rest = random.random() < 0.5, random.random() < 0.5
            disturbance = Disturbance(
                lifts, at_rest, random.randint(*_MOVED_AFTER_CALLS), random.uniform(*_HAND_SECONDS)
            )
        return cls(seed, config, maze, conditions, disturbance)


class SearchOutcome(NamedTuple):
    """What came of a search."""

    search: Search
    moved: bool
    """Whether the disturbance struck before the search was over."""
    fault: RobotFault | None
    mistake: str | None
    """The first answer that was not true, if no fault followed it."""
    contacts: int

    @property
    def group(self) -> str:
        """The kind of run, for the table."""
        return "lifted or slid" if self.moved else self.search.conditions


class CheckedMouse:
    """A simulated robot whose every answer is held against the truth, and on whom a disturbance may fall."""

    def __init__(self, simulation: Simulation, disturbance: Disturbance | None) -> None:
        self.mistakes: list[str] = []
        self.moved = False
        self._simulation, self._disturbance = simulation, disturbance
        self._cell = simulation.maze.start  # where its moves have led
        self._calls = 0

    def move(self, direction: Direction) -> bool:
        self._meet_disturbance()
        moved, maze = self._simulation.robot.move(direction), self._simulation.maze
        if moved and self.moved:  # it has crossed no wall, but nobody can say from which cell
            is_true = any(cell in maze for cell in self._cells())
        else:
            is_true = any(cell in maze and moved == (direction in maze.exits(cell)) for cell in self._cells())
        if not is_true:
            self.mistakes.append(f'move("{direction}") in {self._cells()[0]} gave {moved}')
        if moved:
            self._cell = direction.beyond(self._cell)
        return moved

    def hasCheese(self) -> bool:
        self._meet_disturbance()
        found = self._simulation.robot.hasCheese()
        if not any(found == (cell in self._simulation.maze.goals) for cell in self._cells()):
            self.mistakes.append(f"hasCheese() in {self._cells()[0]} gave {found}")
        return found

    def _cells(self) -> list[Cell]:
        """List the cells of which an answer may be true: the one to which the moves have led.

        After a disturbance it is the robot's true cell or, since it answers on the move, the one ahead.
        """
        if not self.moved:
            return [self._cell]
        world = self._simulation.world
        x, y, heading, ahead = world.chassis.x, world.chassis.y, world.chassis.heading, world.arena.pitch / 2
        cells = [world.cell]
        if world.chassis.speed > 0:
            cells.append(world.arena.cell_at(x + ahead * math.cos(heading), y + ahead * math.sin(heading)))
        return cells

    def check_result(self, found: bool) -> None:
        """Hold the search's result, and the cell in which it has ended, against the truth."""
        maze, cell = self._simulation.maze, self._simulation.cell
        if found != (maze.shortest_moves() is not None):
            self.mistakes.append(f"find gave {found}")
        elif cell not in maze.goals if found else (cell != maze.start and not self.moved):
            self.mistakes.append(f"find gave {found} in {cell}")

    def _meet_disturbance(self) -> None:
        self._calls += 1
        disturbance, robot = self._disturbance, self._simulation.robot
        if not disturbance or self._calls != disturbance.after_calls + 1:
            return
        if disturbance.at_rest:
            robot.settle()
        self.moved = True
        _disturb(self._simulation.world, disturbance)
        if disturbance.at_rest:
            robot.pause(disturbance.seconds + _HAND_SECONDS[0])


def _disturb(world: World, disturbance: Disturbance) -> None:
    """Carry the robot to any neighbouring cell, or slide it through an open side."""
    random, maze, here = Random(f"hand {world.seed}"), world.arena.maze, world.cell
    if disturbance.lifts:
        neighbours = [side.beyond(here) for side in Direction if side.beyond(here) in maze]
        hand.carry(world, random.choice(neighbours), disturbance.seconds)
    else:
        dx, dy = STEPS[random.choice(maze.exits(here))]
        distance = random.uniform(*_SLIDE_CELLS) * world.arena.pitch
        hand.slide(world, distance, math.atan2(dy, dx), disturbance.seconds)


def run(search: Search, wire: bool = False) -> SearchOutcome:
    """Make one search."""
    simulation = Simulation(
        search.maze, search.config, seed=search.seed, conditions=search.conditions, wire=wire
    )
    mouse = CheckedMouse(simulation, search.disturbance)
    try:
        with simulation:
            found = find(mouse)
    except RobotFault as fault:
        return SearchOutcome(search, mouse.moved, fault, None, simulation.contacts)
    mouse.check_result(found)
    return SearchOutcome(search, mouse.moved, None, next(iter(mouse.mistakes), None), simulation.contacts)


def measure(configs: Sequence[RobotConfig], count: int, seed: int, wire: bool) -> Report:
    """Make so many searches, with each robot in turn."""
    searches = [Search.drawn(seed * _SEEDS_EACH + n, configs[n % len(configs)]) for n in range(count)]
    outcomes = run_all(partial(run, wire=wire), searches, "searches")
    report = Report()
    for each in outcomes:
        if each.mistake:
            report.fail(f"{each.search.config.name}, run {each.search.seed}", each.mistake)
    report.figures |= {"runs": count, "groups": {}}
    report.add_share("wrong_runs", "Wrong runs", len(report.failures), count)
    for name in sorted({each.group for each in outcomes}):
        group = [each for each in outcomes if each.group == name]
        clean = sum(not (each.fault or each.mistake or each.contacts) for each in group)
        faults = sum(bool(each.fault) for each in group)
        touched = sum(bool(each.contacts) for each in group)
        report.figures["groups"][name] = {
            "runs": len(group),
            "clean": clean,
            "faults": faults,
            "contact": touched,
        }
        report.add_line(f"Clean runs, {name}", share(clean, len(group)))
        report.add_line("    Ended in a fault", str(faults))
        report.add_line("    Touched a wall", str(touched))
    return report
