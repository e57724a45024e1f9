"""Loading and saving mazes. A file's content decides its format, not its name."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from hal.model.grid import Cell, as_cell, as_goals
from hal.text import decode
from simulator.mazes.formats import (
    binary,
    blocks,
    c_array,
    drawing,
    numbers,
    outer_wall,
    puzzle,
    saved_map,
    unknown,
)
from simulator.mazes.formats.grid_rows import PUZZLE, find_alphabet
from simulator.mazes.formats.lists import unpacked
from simulator.mazes.formats.spreadsheet import plain_table
from simulator.mazes.formats.text import Line, Marks
from simulator.mazes.maze import MAX_SIDE, Maze, MazeError, MazeWarning

MAX_BYTES = 128_000_000  # the largest maze takes about 70 MB as lines of numbers
_MOST_LINES = 10 * MAX_SIDE  # of a drawing or a grid, with blank lines and notes
_LONGEST_LINE = 50 * MAX_SIDE  # characters
_ROWS_OF_AN_ARRAY = 16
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


class Reading(NamedTuple):
    """One maze of a file."""

    maze: Maze
    warnings: Sequence[str] = ()
    budget: int | None = None
    """The uses of the compass that a case of the puzzle allows."""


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
        readings = _read(_read_file(source), start)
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
    too_large = MazeError(f"a maze file has at most {MAX_BYTES // 1_000_000} MB")
    if path.stat().st_size > MAX_BYTES:
        raise too_large
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)  # a pipe has no size
    if len(data) > MAX_BYTES:
        raise too_large
    return data


def read_maze(data: bytes) -> Maze:
    """Read a maze in any format.

    Unmarked, a maze starts at (0, 0) and ends in the middle; but a block grid needs a start, and no goal.
    """
    return _read(data, None)[0].maze


def parse_maze(text: str) -> Maze:
    """Read a maze in any of the text formats."""
    return _parse(text, None)[0].maze


def parse_drawing(text: str) -> Maze:
    """Read a drawing that `write_maze` has made. It is known to be whole, so it may have any gaps."""
    maze, marks = drawing.read([line for line in _lines(text) if line.text])
    return marks.put_on(maze)


def _read(data: bytes, start: Cell | None) -> list[Reading]:
    if binary.recognises(data):
        return [_marked(binary.read(data), Marks())]
    return _parse(decode(data), start)


def _parse(text: str, start: Cell | None) -> list[Reading]:
    """Read the mazes of a text. `start` is for a block grid, which may mark none."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
    if saved_map.recognises(text):
        return [Reading(*saved_map.read(text))]
    table = plain_table(text)
    if numbers.recognises(table):
        return [_numbers_or_grid(table, start)]
    lines = [line for line in _lines(text) if line.text]
    if not lines:
        raise MazeError("the file is empty")
    if c_array.recognises(text) and sum("|" in line.text for line in lines) < _ROWS_OF_AN_ARRAY:
        return [_marked(c_array.read(text), Marks())]
    if drawing.recognises(lines):  # also that of a whole array, in its comment: it may have marks
        return [_marked(*drawing.read(lines))]
    if puzzle.recognises(lines):
        return [_case(rows, budget, start) for rows, budget in puzzle.cases(lines)]
    if alphabet := find_alphabet(rows := unpacked(_lines(table))):
        return [Reading(*blocks.read(rows, alphabet, start))]
    raise unknown.refusal(lines)


def _lines(text: str) -> list[Line]:
    """Number the lines of a drawing or a grid."""
    too_large = f"a maze has at most {MAX_SIDE} cells each way, but this file has"
    if text.count("\n") > _MOST_LINES:
        raise MazeError(f"{too_large} over {_MOST_LINES} lines")
    lines = []
    for number, typed in enumerate(text.split("\n"), start=1):
        if len(typed) > _LONGEST_LINE:
            raise MazeError(f"line {number}: {too_large} a line of over {_LONGEST_LINE:,} characters")
        typed = typed.expandtabs(4)
        trimmed = typed.rstrip()
        lines.append(Line(number, trimmed, blanks=len(typed) - len(trimmed)))
    return lines


def _numbers_or_grid(text: str, start: Cell | None) -> Reading:
    """Read lines of X Y N E S W or, failing that, the grid of 0 and 1 that is six cells wide."""
    try:
        maze = numbers.read(text)
        if maze.gaps and start and numbers.may_be_a_grid(text):
            raise MazeError("these lines leave the outer wall open")  # as those of a grid are apt to
        return _marked(maze, Marks())
    except MazeError as error:
        if not numbers.may_be_a_grid(text):
            raise
        lines = _lines(text)
        alphabet = find_alphabet(lines)
        if alphabet and (start or blocks.marks_a_start(lines, alphabet)):
            return Reading(*blocks.read(lines, alphabet, start))
        raise MazeError(f"{error}; or, if this is a grid of 0 and 1, give --start X,Y") from None


def _case(rows: list[Line], budget: int | None, start: Cell | None) -> Reading:
    """Read one case of the compass puzzle. A `start` is only for a case that marks none."""
    return Reading(*blocks.read(rows, PUZZLE, None if blocks.marks_a_start(rows, PUZZLE) else start), budget)


def _marked(maze: Maze, marks: Marks) -> Reading:
    """Finish the reading of a maze of thin walls: give it its marks, and check its outer wall."""
    maze = marks.put_on(maze)
    return Reading(maze, marks.warnings + outer_wall.check(maze, marks))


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
