"""Loading mazes. A file's content decides its format, not its name."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hal.grid import Cell, middle
from hal.text import decode
from simulator.formats import blocks, drawing
from simulator.formats.text import Line
from simulator.maze import Maze, MazeError

MAX_BYTES = 128_000_000
SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("mazes").glob("*.txt"))}


def load_maze(
    source: str | os.PathLike[str], *, start: Cell | None = None, goals: Iterable[Cell] | None = None
) -> Maze:
    """Load a maze file, or the shipped maze of that name. `start` and `goals` override its marks."""
    path = Path(source)
    if not path.is_file():
        path = SHIPPED.get(str(source), path)
    try:
        if path.is_dir():
            raise MazeError("this is a folder, not a maze file")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise MazeError(f"a maze file has at most {MAX_BYTES // 1_000_000} MB")
        maze = parse_maze(decode(data))
        if goals is not None:
            maze = replace(maze, goals=frozenset(goals), default_goal=False)
        return replace(maze, start=start or maze.start)
    except FileNotFoundError:
        raise MazeError(f"{source}: no such file. Mazes that ship: {', '.join(SHIPPED)}") from None
    except OSError as error:
        raise MazeError(f"{source}: {error.strerror}") from None
    except MazeError as error:
        raise MazeError(f"{source}: {error}") from None


def parse_maze(text: str) -> Maze:
    """Read a drawing or a block grid. Unmarked, a drawing starts at (0, 0) and ends in the middle."""
    numbered = enumerate(text.replace("\N{NO-BREAK SPACE}", " ").expandtabs(4).splitlines(), start=1)
    lines = [Line(number, line.rstrip()) for number, line in numbered if line.strip()]
    if not lines:
        raise MazeError("the file is empty")
    if drawing.recognises(lines):
        maze, marks = drawing.read(lines)
        if not marks.goals:
            maze = replace(maze, goals=middle(maze.width, maze.height), default_goal=True)
    elif blocks.recognises(lines):
        maze, marks = blocks.read(lines)
    else:
        raise MazeError("found neither a drawing (o---o, +---+) nor a block grid (O - S D, or X . M *)")
    return replace(maze, start=marks.start or (0, 0), goals=frozenset(marks.goals) or maze.goals)
