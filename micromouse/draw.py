"""Mazes in the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from rich.text import Text

from hal import Cell, Direction
from micromouse.output import out
from simulator import Maze
from simulator.formats import drawing

Marks = Mapping[Cell, tuple[str, str]]
"""For some cells, a character and its style."""

_LARGEST = 64  # cells each way
_ARROWS = {(0, 1): "^", (1, 0): ">", (0, -1): "v", (-1, 0): "<"}


def route_marks(route: Sequence[Cell]) -> Marks:
    return {a: (_ARROWS[b[0] - a[0], b[1] - a[1]], "bold cyan") for a, b in pairwise(route)}


def trail_marks(start: Cell, moves: Iterable[Direction]) -> Marks:
    """Arrows along the way to where the moves end, and dots where they were taken back."""
    route, tried = [start], set()
    for move in moves:
        cell = move.beyond(route[-1])
        if route[-2:-1] == [cell]:
            tried.add(route.pop())
        else:
            route.append(cell)
    return {**dict.fromkeys(tried, (".", "yellow")), **route_marks(route)}


def fits(maze: Maze) -> bool:
    """Whether the maze is small enough to draw. If not, say so."""
    if max(maze.width, maze.height) > _LARGEST:
        out.print(f"({maze.width} x {maze.height} cells are too many to draw.)", style="dim")
    return max(maze.width, maze.height) <= _LARGEST


def draw(maze: Maze, marks: Marks, legend: str) -> None:
    for index, line in enumerate(drawing.write(maze).splitlines()):
        if index % 2 == 0:
            out.print(line, style="red")
            continue
        row = Text()
        for x in range(maze.width):
            cell = x, maze.height - 1 - index // 2
            label = "S" * (cell == maze.start) + "G" * (cell in maze.goals)
            blank = "" if label or maze.exits(cell) else ("###", "red")
            inside = Text.assemble((label, "bold green"), marks.get(cell, blank))
            inside.align("center", 3)
            row.append(line[4 * x], "red").append_text(inside)
        out.print(row.append("|", "red"))
    out.print(f"S start   G goal   {legend}", style="dim")
