"""Loading and saving mazes. A file's content decides its format, not its name."""

import os
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from hal.model.grid import Cell, as_cell, as_goals, middle
from hal.text import decode
from simulator.formats import binary, blocks, drawing, numbers
from simulator.formats.text import Line, Marks
from simulator.maze import MAX_SIDE, Maze, MazeError

MAX_BYTES = 128_000_000  # the largest maze takes about 70 MB as lines of numbers
_MOST_LINES = 10 * MAX_SIDE  # of a drawing or a grid, with blank lines and notes
SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("mazes").glob("*.txt"))}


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
    """Load a maze file, or the shipped maze of that name. `start` and `goals` override its marks."""
    try:
        start = None if start is None else as_cell(start, "start")
        goals = None if goals is None else as_goals(goals)
    except ValueError as error:
        raise MazeError(str(error)) from None
    try:
        maze = read_maze(_read_file(source), start)
        if goals is not None:
            maze = replace(maze, goals=goals, default_goal=False)
        return replace(maze, start=start or maze.start)
    except FileNotFoundError:
        raise MazeError(f"{source}: no such file. Mazes that ship: {', '.join(SHIPPED)}") from None
    except OSError as error:
        raise MazeError(f"{source}: {error.strerror}") from None
    except MazeError as error:
        raise MazeError(f"{source}: {error}") from None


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
    too_large = MazeError(f"a maze file has at most {MAX_BYTES // 1_000_000} MB")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)  # a pipe has no size
    if len(data) > MAX_BYTES:
        raise too_large
    return data


def read_maze(data: bytes, start: Cell | None = None) -> Maze:
    """Read a maze in any format.

    Unmarked, a maze starts at (0, 0) and ends in the middle; a block grid needs a `start`, and no goal.
    """
    if binary.recognises(data):
        return _marked(binary.read(data), Marks())
    return parse_maze(decode(data), start)


def parse_maze(text: str, start: Cell | None = None) -> Maze:
    """Read a maze in any of the text formats."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
    if numbers.recognises(text):
        return _marked(numbers.read(text), Marks())
    if text.count("\n") > _MOST_LINES:
        raise MazeError(
            f"a maze has at most {MAX_SIDE} cells each way, but this file has over {_MOST_LINES} lines"
        )
    numbered = enumerate(text.expandtabs(4).split("\n"), start=1)
    lines = [Line(number, line.rstrip()) for number, line in numbered if line.strip()]
    if not lines:
        raise MazeError("the file is empty")
    if drawing.recognises(lines):
        return _marked(*drawing.read(lines))
    if blocks.recognises(lines):
        maze, marks = blocks.read(lines)
        start = start or marks.start
        if not start:
            raise MazeError(f"lines {lines[0].number} to {lines[-1].number}: the grid has no start (S or M)")
        return replace(maze, start=start, goals=frozenset(marks.goals))
    raise lines[0].error(
        "found no drawing (o---o, +---+), no lines of X Y N E S W and no block grid (O - S D, or X . M *)"
    )


def _marked(maze: Maze, marks: Marks) -> Maze:
    goals = frozenset(marks.goals) or middle(maze.width, maze.height)
    return replace(maze, start=marks.start or (0, 0), goals=goals, default_goal=not marks.goals)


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
    if (back.width, back.height) != (maze.width, maze.height):
        return [f"thin walls: they become blocks, so the maze grows to {back.width} x {back.height} cells"]
    lost = []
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
