"""Telling a file's format by its content, and handing it to that format's reader."""

from hal.model.grid import Cell
from hal.text import decode
from simulator.mazes.formats import binary, blocks, drawing, numbers, puzzle, saved_map
from simulator.mazes.formats.grid_rows import find_alphabet
from simulator.mazes.formats.notes import refusal
from simulator.mazes.formats.reading import Reading, finish
from simulator.mazes.formats.tables import plain_table, unpacked
from simulator.mazes.formats.text import numbered
from simulator.mazes.maze import MazeError

_ROWS_OF_AN_ARRAY = 16


def read_any(data: bytes, start: Cell | None = None) -> list[Reading]:
    """Read the mazes of a file in any format. `start` is for a block grid, which may mark none."""
    if binary.recognises(data):
        return [finish(binary.read(data))]
    text = decode(data).replace("\r\n", "\n").replace("\r", "\n").replace("\N{NO-BREAK SPACE}", " ")
    if saved_map.recognises(text):
        return [saved_map.read(text)]
    table = plain_table(text)
    if numbers.recognises(table):
        return [_numbers_or_grid(table, start)]
    lines = [line for line in numbered(text) if line.text]
    if not lines:
        raise MazeError("the file is empty")
    # If a comment draws the whole of a C array, the drawing is read instead, since it may have marks.
    if binary.has_c_array(text) and sum("|" in line.text for line in lines) < _ROWS_OF_AN_ARRAY:
        return [finish(binary.read_c_array(text))]
    if drawing.recognises(lines):
        return [finish(*drawing.read(lines))]
    if puzzle.recognises(lines):
        return puzzle.read(lines, start)
    rows = unpacked(numbered(table))
    if alphabet := find_alphabet(rows):
        return [blocks.read(rows, alphabet, start)]
    raise refusal(lines)


def _numbers_or_grid(text: str, start: Cell | None) -> Reading:
    """Read lines of X Y N E S W or, failing that, the grid of 0 and 1 that is six cells wide."""
    try:
        maze = numbers.read(text)
        if maze.gaps and start and numbers.may_be_a_grid(text):
            raise MazeError("these lines leave the outer wall open")  # as those of a grid are apt to
        return finish(maze)
    except MazeError as error:
        if not numbers.may_be_a_grid(text):
            raise
        lines = numbered(text)
        alphabet = find_alphabet(lines)
        if alphabet and (start or blocks.marks_a_start(lines, alphabet)):
            return blocks.read(lines, alphabet, start)
        raise MazeError(f"{error}; or, if this is a grid of 0 and 1, give --start X,Y") from None
