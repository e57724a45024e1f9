"""Loading and saving mazes. A file's content decides its format, not its name."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from hal.model.grid import Cell, as_cell, as_goals
from simulator.mazes.formats import binary, blocks, drawing, numbers
from simulator.mazes.formats.detect import read_any
from simulator.mazes.formats.reading import Reading
from simulator.mazes.formats.text import numbered
from simulator.mazes.maze import Maze, MazeError, MazeWarning

MAX_BYTES = 128_000_000  # the largest maze takes about 70 MB as lines of numbers
SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.txt"))}


MazeSource = Maze | str | os.PathLike[str]
"""A maze, its file, or the name of one that ships."""


class Format(StrEnum):
    """The formats in which a maze can be written."""

    DRAWING = "drawing"
    PLUS = "plus"
    NUM = "num"
    BINARY = "binary"
    BLOCKS = "blocks"


def load_maze(
    source: str | os.PathLike[str], *, start: Cell | None = None, goals: Iterable[Cell] | None = None
) -> Maze:
    """Load a maze file, or the shipped maze of that name. `start` and `goals` override its marks.

    Of several cases it takes the first. That, and whatever else had to be assumed, draws a `MazeWarning`.
    """
    first, *others = load_readings(source, start, goals, first_only=True)
    if others:
        warnings.warn(f"{source}: it holds {len(others) + 1:,} cases; this is the first", MazeWarning, 2)
    return first.maze


def load_readings(
    source: str | os.PathLike[str], start: Cell | None, goals: Iterable[Cell] | None, first_only: bool = False
) -> list[Reading]:
    """Load every maze of a file. `start` and `goals` override the marks of each, or of the `first_only`."""
    try:
        start = None if start is None else as_cell(start, "start")
        goals = None if goals is None else as_goals(goals)
    except ValueError as error:
        raise MazeError(str(error)) from None
    try:
        readings = read_any(_read_file(source), start)
        for index, reading in enumerate(readings[: 1 if first_only else None]):
            readings[index] = reading._replace(maze=_overridden(reading.maze, start, goals))
    except FileNotFoundError:
        raise MazeError(f"{source}: no such file. Mazes that ship: {', '.join(SHIPPED)}") from None
    except OSError as error:
        raise MazeError(f"{source}: {error.strerror}") from None
    except MazeError as error:
        raise MazeError(f"{source}: {error}") from None
    for warning in readings[0].warnings:
        warnings.warn(f"{source}: {warning}", MazeWarning, stacklevel=3)
    return readings


def _overridden(maze: Maze, start: Cell | None, goals: frozenset[Cell] | None) -> Maze:
    if goals is not None:
        maze = replace(maze, goals=goals, default_goal=False)
    return replace(maze, start=start or maze.start)


def as_maze(maze: MazeSource) -> Maze:
    """Load a maze, unless it has been loaded already."""
    if isinstance(maze, Maze):
        return maze
    if not isinstance(maze, str | os.PathLike):
        raise TypeError(
            "a maze is a file, a name such as 'practice', or what load_maze or Maze.from_rows gives; "
            f"not a {type(maze).__name__}"
        )
    return load_maze(maze)


def _read_file(source: str | os.PathLike[str]) -> bytes:
    path = Path(source)
    if not path.is_file():
        path = SHIPPED.get(str(source), path)
    if path.is_dir():
        raise MazeError("this is a folder, not a maze file")
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise MazeError(f"a maze file has at most {MAX_BYTES // 1_000_000} MB")
    return data


def read_maze(data: bytes) -> Maze:
    """Read a maze in any format.

    Unmarked, a maze starts at (0, 0) and ends in the middle; but a block grid needs a start, and no goal.
    """
    return read_any(data)[0].maze


def parse_drawing(text: str) -> Maze:
    """Read a drawing that `write_maze` has made. It is known to be whole, so it may have any gaps."""
    maze, marks = drawing.read([line for line in numbered(text) if line.text])
    return marks.put_on(maze)


def write_maze(maze: Maze, form: Format) -> bytes:
    """Give the content of a file that holds this maze."""
    match form:
        case Format.BINARY:
            return binary.write(maze)
        case Format.NUM:
            return numbers.write(maze).encode()
        case Format.BLOCKS:
            return blocks.write(maze).encode()
        case Format.PLUS:
            return drawing.write(maze).replace("o", "+").encode()
        case Format.DRAWING:
            return drawing.write(maze).encode()


def losses(maze: Maze, data: bytes) -> list[str]:
    """List how `data`, read back, differs from the maze that it was written from."""
    back = read_maze(data)
    lost = [] if back.gaps == maze.gaps else ["the gaps in the outer wall: they will be read as walls"]
    if (back.width, back.height) != (maze.width, maze.height):
        grown = f"{back.width} x {back.height} cells"
        return [f"thin walls: they become blocks, so the maze grows to {grown}", *lost]
    if back.start != maze.start:
        lost.append(f"the start {maze.start}: it will be read as {back.start}")
    if back.goals == maze.goals:
        return lost
    if not maze.goals:
        lost.append("the lack of a goal: it will be read as the middle")
    elif back.default_goal:
        lost.append("the goal: it will be read as the middle")
    else:
        lost.append("a goal in the start cell")
    return lost
