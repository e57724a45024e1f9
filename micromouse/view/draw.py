"""Mazes in the terminal: a whole one, or the walls that a real robot has judged so far."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from rich.text import Text

from controller import WallMap
from hal import Cell, Direction
from hal.model.grid import Site, is_post
from micromouse.terminal import out
from micromouse.view.timeline import Timeline
from simulator import Maze

_MOST_CELLS = 17  # each way in a live map, which takes time from the control loop


def live_map(timeline: Timeline, width: int = 80, height: int = 40) -> str:
    """Draw the latest frame in so many columns and rows. Where no cell fits, only its caption is left."""
    if not timeline.frames:
        return "The robot has not started yet."
    frame, pitch = timeline.frames[-1], timeline.config.maze.cell
    here = 2 * round(frame.believed.x / pitch), 2 * round(frame.believed.y / pitch)
    robot = f" {'>^<v'[round(frame.believed.heading / (math.pi / 2)) % 4]} "
    walls = timeline.walls.copy()  # another thread adds to it
    caption = f"{frame.time:.0f} s, " + ("stopped" if timeline.stopped else f"{frame.speed} mm/s")
    across, up = (width - 1) // 4, (height - 2) // 2
    if min(across, up) < 1:
        return caption
    columns = _in_view([i for i, _ in walls], here[0], across)
    rows = _in_view([j for _, j in walls], here[1], up)
    lines = [
        "".join(robot if (i, j) == here else _sign((i, j), walls) for i in columns) for j in reversed(rows)
    ]
    return "\n".join([*lines, caption])


def _in_view(seen: list[int], here: int, cells: int) -> range:
    """Choose the sites to show along one axis, from post to post: so many `cells` of what has been seen."""
    first, last = min([*seen, here]), max([*seen, here])
    if first % 2 == 0:
        first -= 1
    if last % 2 == 0:
        last += 1
    cells = min(cells, _MOST_CELLS)
    centred = here - 1 - 2 * (cells // 2)
    first = max(first, min(centred, last - 2 * cells))
    return range(first, min(last, first + 2 * cells) + 1)


def _sign(site: Site, walls: dict[Site, bool]) -> str:
    if is_post(site):
        return "o"
    if site[0] % 2:
        return "|" if walls.get(site) else " "
    return "---" if walls.get(site) else "   "


CellLabels = Mapping[Cell, tuple[str, str]]
"""For some cells, a character and its style."""

_LARGEST = 64  # cells each way that a terminal can show

# The text and style for a wall (True), an opening (False) and a side that has not been seen (None).
_SIDES = {True: ("|", "red"), False: (" ", ""), None: (".", "dim")}
_FLOORS = {True: ("---", "red"), False: ("   ", ""), None: (" . ", "dim")}

_ARROWS = {(0, 1): "^", (1, 0): ">", (0, -1): "v", (-1, 0): "<"}


def route_marks(route: Sequence[Cell]) -> CellLabels:
    """Mark each cell of a route with an arrow to the next."""
    marks = {}
    for (x, y), (next_x, next_y) in pairwise(route):
        marks[x, y] = _ARROWS[next_x - x, next_y - y], "bold cyan"
    return marks


def trail_marks(start: Cell, moves: Iterable[Direction]) -> CellLabels:
    """Mark the way to where the moves end with arrows, and cells that were tried and left with dots."""
    route = [start]
    tried = set()
    for move in moves:
        cell = move.beyond(route[-1])
        going_back = len(route) > 1 and cell == route[-2]
        if going_back:
            tried.add(route.pop())
        else:
            route.append(cell)
    return {**dict.fromkeys(tried, (".", "yellow")), **route_marks(route)}


def draw(maze: Maze, marks: CellLabels, legend: str) -> None:
    """Print a maze with its marks, and a legend that explains them."""
    _draw(maze, maze.has_wall, marks, legend)


def draw_map(walls: WallMap, marks: CellLabels, legend: str) -> None:
    """Print a robot's map as `draw` prints a maze. Sides that it has not seen are dotted."""
    _draw(walls, walls.wall, marks, legend)


def _draw(
    maze: Maze | WallMap, wall: Callable[[Cell, Direction], bool | None], marks: CellLabels, legend: str
) -> None:
    """Print the rows from the top down. `wall` tells whether a side is walled, or None if unknown."""
    if max(maze.width, maze.height) > _LARGEST:
        out.print(f"({maze.width} x {maze.height} cells are too many to draw.)", style="dim")
        return
    top = Text.assemble(("o", "red"))
    for x in range(maze.width):
        top.append(*_FLOORS[wall((x, maze.height - 1), Direction.UP)])
        top.append("o", "red")
    out.print(top)
    for y in reversed(range(maze.height)):
        row = Text.assemble(_SIDES[wall((0, y), Direction.LEFT)])
        floor = Text.assemble(("o", "red"))
        for x in range(maze.width):
            cell = x, y
            solid = all(wall(cell, side) for side in Direction)
            row.append_text(_inside(maze, cell, marks, solid))
            row.append(*_SIDES[wall(cell, Direction.RIGHT)])
            floor.append(*_FLOORS[wall(cell, Direction.DOWN)])
            floor.append("o", "red")
        out.print(row, floor, sep="\n")
    out.print(f"S start   G goal   {legend}".rstrip(), style="dim")


def _inside(maze: Maze | WallMap, cell: Cell, marks: CellLabels, solid: bool) -> Text:
    """Fill a cell's three characters: S or G, and its mark. An empty `solid` one, all walls, is hatched."""
    label = ""
    if cell == maze.start:
        label += "S"
    if cell in maze.goals:
        label += "G"
    filling = "###" if solid and not label else ""
    inside = Text.assemble((label, "bold green"), marks.get(cell, (filling, "red")))
    inside.align("center", 3)
    return inside
