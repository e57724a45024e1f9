"""Looking for the smallest maze in which a solver fails, on the grid.

A maze's size is the number of cells that the mouse can reach. All the smallest mazes are tried, in order. If
the solver is right in those, a larger maze in which it has failed is cut down for as long as it still fails.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from hal import Cell, Direction
from hal.model.grid import TOWARDS
from micromouse.run.search import SearchResult, run_solver
from micromouse.run.setting import Level, Setting
from micromouse.solvers.referee import Referee
from micromouse.solvers.solver import Allowance, Solver, SolverError
from simulator import Maze

EVERY_MAZE_UP_TO = 4  # cells. There are 546 such mazes, and 2,850 more with five cells.
SECONDS = 60.0  # for one solver; the search that is under way may finish

Passage = tuple[Cell, Cell]
"""Two neighbours with no wall between them, the lower or left one first."""


class Layout(NamedTuple):
    """A maze as the passages that can be reached from its start."""

    passages: frozenset[Passage]
    start: Cell
    cheese: frozenset[Cell]

    @classmethod
    def of(cls, maze: Maze) -> "Layout":
        """Take the part of a maze that the mouse can reach."""
        cells = maze.distances()
        passages = (_passage(cell, side.beyond(cell)) for cell in cells for side in maze.exits(cell))
        return cls(frozenset(passages), maze.start, maze.goals.intersection(cells))

    @property
    def cells(self) -> set[Cell]:
        """The start, and each cell that has a passage."""
        return {self.start}.union(*self.passages)

    def maze(self) -> Maze:
        """Build the maze, in the smallest rectangle that holds it. Its other cells are walled all round."""
        exits: dict[Cell, set[Direction]] = {cell: set() for cell in self.cells}
        for one, other in self.passages:
            side = TOWARDS[other[0] - one[0], other[1] - one[1]]
            exits[one].add(side)
            exits[other].add(side.opposite)
        columns, rows = (range(min(each), max(each) + 1) for each in zip(*exits, strict=True))
        start, *goals = ((x - columns[0], y - rows[0]) for x, y in (self.start, *(self.cheese & set(exits))))
        maze = Maze.from_rows([[exits.get((x, y), ()) for x in columns] for y in reversed(rows)], start)
        return replace(maze, goals=frozenset(goals))


@dataclass(frozen=True)
class Smallest:
    """What has come of looking."""

    failure: SearchResult | None
    """The failed search in the smallest maze that was found, if any was."""
    tries: list[tuple[Direction, bool]]
    """Each move that this search has asked for, and whether the mouse has made it."""
    right_up_to: int
    """The solver is right in every maze of so many cells or fewer."""
    finished: bool
    """False if the time ran out first."""


def find_smallest(
    solver: Solver, setting: Setting, allowance: Allowance, failed_in: Maze | None
) -> Smallest | None:
    """Look for the smallest maze in which the solver fails. Returns None if the solver cannot be loaded."""
    with closing(_Trials(solver, replace(setting, level=Level.GRID), allowance)) as trials:
        right_up_to, finished = 0, True
        try:
            while right_up_to < EVERY_MAZE_UP_TO and not any(map(trials.fails, layouts(right_up_to + 1))):
                right_up_to += 1
            if not trials.failure and failed_in:
                _cut_down(trials, failed_in)
        except TimeoutError:
            finished = False
        except SolverError:
            return None
        return Smallest(trials.failure, trials.tries, right_up_to, finished)


class _Trials:
    """Searches by one solver, within `SECONDS`. They share a process, since starting one takes long."""

    def __init__(self, solver: Solver, setting: Setting, allowance: Allowance) -> None:
        self.failure: SearchResult | None = None
        """The latest search that has failed."""
        self.tries: list[tuple[Direction, bool]] = []
        self._solver, self._setting, self._allowance = solver, setting, allowance
        self._deadline = time.monotonic() + SECONDS
        self._process = ExitStack()
        self._referee: Referee | None = None

    def fails(self, layout: Layout) -> bool:
        """Tell whether the solver fails here. A failure counts only in a new process, as `find` has."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        if self._referee:
            try:
                self._referee.load()
            except SolverError:  # some files can be run only once in a process
                self.close()
        is_new = self._referee is None
        if self._referee is None:
            referee = Referee(self._solver, self._allowance, self._setting.seed, show=None)
            self._referee = self._process.enter_context(referee)
        run = run_solver(replace(self._setting, maze=layout.maze()), self._referee)
        if not run.problem:
            return False
        if is_new:
            self.failure, self.tries = run, self._referee.tries
        self.close()
        return is_new or self.fails(layout)

    def close(self) -> None:
        """End the solver's process."""
        self._process.close()
        self._referee = None


def layouts(cells: int) -> list[Layout]:
    """List every maze of so many cells: each shape and start, with one cheese anywhere or with none."""
    shapes = [Layout(passages, (0, 0), frozenset()) for passages in _shapes(cells)]
    with_cheese = [
        shape._replace(cheese=frozenset([cell])) for shape in shapes for cell in sorted(shape.cells)
    ]
    return with_cheese + shapes


@cache
def _shapes(cells: int) -> list[frozenset[Passage]]:
    """List each set of passages that joins so many cells to (0, 0), those with the fewest passages first."""
    if cells == 1:
        return [frozenset()]
    shapes: list[frozenset[Passage]] = []
    for shape in (growing := list(_shapes(cells - 1))):
        inside = {(0, 0)}.union(*shape)
        for passage in sorted(_passage(cell, side.beyond(cell)) for cell in inside for side in Direction):
            grown = shape | {passage}
            if len(inside.union(passage)) == cells and grown not in shapes:
                shapes.append(grown)
                growing.append(grown)
    return shapes


def _cut_down(trials: _Trials, maze: Maze) -> None:
    """Make a maze smaller for as long as the solver fails in it. The result is the trials' last failure."""
    layout = next(filter(trials.fails, [Layout.of(maze)]), None)
    while layout:
        layout = next(filter(trials.fails, _smaller(layout)), None)


def _smaller(layout: Layout) -> Iterator[Layout]:
    """Yield layouts with fewer passages, each once, the boldest cuts first."""
    seen = {layout}
    for cut in _cuts(layout):
        smaller = Layout.of(cut.maze())
        if len(smaller.passages) < len(layout.passages) and smaller not in seen:
            seen.add(smaller)
            yield smaller


def _cuts(layout: Layout) -> Iterator[Layout]:
    """Merge two rows or columns, wall up some passages, or shorten the way to the start or the cheese."""
    for axis in (0, 1):
        for line in sorted({cell[axis] for cell in layout.cells})[1:]:
            yield _merged(layout, axis, line)
    passages = sorted(layout.passages)
    for many in (2**power for power in reversed(range(len(passages).bit_length()))):
        for first in range(0, len(passages), many):
            yield layout._replace(passages=layout.passages.difference(passages[first : first + many]))
    for passage in passages:
        without = layout._replace(passages=layout.passages - {passage})
        for here, there in (passage, passage[::-1]):
            if here == layout.start:
                yield without._replace(start=there)
            if here in layout.cheese:
                yield without._replace(cheese=frozenset([there]))


def _merged(layout: Layout, axis: int, line: int) -> Layout:
    """Make one column of this column and the one before, or one row of two rows."""

    def moved(cell: Cell) -> Cell:
        x, y = cell
        return (x - (x >= line), y) if axis == 0 else (x, y - (y >= line))

    passages = {(moved(one), moved(other)) for one, other in layout.passages if moved(one) != moved(other)}
    return Layout(frozenset(passages), moved(layout.start), frozenset(map(moved, layout.cheese)))


def _passage(one: Cell, other: Cell) -> Passage:
    return min(one, other), max(one, other)
