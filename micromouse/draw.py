"""Mazes in the terminal."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from rich.text import Text

from controller import WallMap
from hal import Cell, Direction
from micromouse.terminal import out
from simulator import Maze

CellLabels = Mapping[Cell, tuple[str, str]]
"""For some cells, a character and its style."""

_LARGEST = 64  # cells each way
_SIDES = {True: ("|", "red"), False: (" ", ""), None: (".", "dim")}
_FLOORS = {True: ("---", "red"), False: ("   ", ""), None: (" . ", "dim")}
_ARROWS = {(0, 1): "^", (1, 0): ">", (0, -1): "v", (-1, 0): "<"}


def route_marks(route: Sequence[Cell]) -> CellLabels:
    return {a: (_ARROWS[b[0] - a[0], b[1] - a[1]], "bold cyan") for a, b in pairwise(route)}


def trail_marks(start: Cell, moves: Iterable[Direction]) -> CellLabels:
    """Arrows along the way to where the moves end, and dots where they were taken back."""
    route, tried = [start], set()
    for move in moves:
        cell = move.beyond(route[-1])
        if route[-2:-1] == [cell]:
            tried.add(route.pop())
        else:
            route.append(cell)
    return {**dict.fromkeys(tried, (".", "yellow")), **route_marks(route)}


def draw(maze: Maze, marks: CellLabels, legend: str) -> None:
    _draw(maze, lambda cell, side: side not in maze.exits(cell), marks, legend)


def draw_map(walls: WallMap, marks: CellLabels, legend: str) -> None:
    _draw(walls, walls.wall, marks, legend)


def _draw(
    maze: Maze | WallMap, wall: Callable[[Cell, Direction], bool | None], marks: CellLabels, legend: str
) -> None:
    if max(maze.width, maze.height) > _LARGEST:
        out.print(f"({maze.width} x {maze.height} cells are too many to draw.)", style="dim")
        return
    out.print("o" + "---o" * maze.width, style="red")
    for y in reversed(range(maze.height)):
        row, floor = Text.assemble(("|", "red")), Text.assemble(("o", "red"))
        for cell in ((x, y) for x in range(maze.width)):
            label = "S" * (cell == maze.start) + "G" * (cell in maze.goals)
            solid = not label and all(wall(cell, side) for side in Direction)
            inside = Text.assemble((label, "bold green"), marks.get(cell, ("###" * solid, "red")))
            inside.align("center", 3)
            row.append_text(inside).append(*_SIDES[wall(cell, Direction.RIGHT)])
            floor.append(*_FLOORS[wall(cell, Direction.DOWN)]).append("o", "red")
        out.print(row, floor, sep="\n")
    out.print(f"S start   G goal   {legend}".rstrip(), style="dim")
