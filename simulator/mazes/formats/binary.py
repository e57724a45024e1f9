"""256 bytes for 16 x 16 cells, as a file of their own or as an array in a C program.

Byte 16x + y has the bits 1, 2, 4 and 8 for walls north, east, south and west.
"""

import re

from simulator.mazes.maze import OPEN, Maze, MazeError

_SIDE = 16
_SIZE = _SIDE**2  # bytes
_NORTH, _EAST, _SOUTH, _WEST = 1, 2, 4, 8
_WALL_BITS = 0x0F
_LONGEST_GUESS = 4096  # bytes; a judgement: a shorter file of only wall bits is a maze of the wrong size

_LONGEST_PROGRAM = 1_000_000  # characters; a judgement: a hundred times such an array
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_ARRAY = re.compile(r"=\s*(\{[^;=]*(?:\}|\Z))")
_FEWEST_VALUES = 17  # more than a list of goals, or one column of a maze
_BYTE = re.compile("(0x[0-9a-f]{1,2}|0b[01]{1,8}|0|[1-9][0-9]{0,2})u?", re.IGNORECASE)
_VALUE = re.compile(r"[^\s,{}]+")


def recognises(data: bytes) -> bool:
    """Say whether a file is meant as a binary maze.

    Some programs keep flags in the upper four bits; then a whole outer wall, or cells that all agree on the
    walls between them, give a maze away.
    """
    if not data.strip():
        return False
    if len(data) == _SIZE and (_has_outer_wall(data) or _neighbours_agree(data)):
        return True
    return len(data) < _LONGEST_GUESS and max(data) <= _WALL_BITS


def _neighbours_agree(data: bytes) -> bool:
    try:
        read(data)
    except MazeError:
        return False
    return True


def _has_outer_wall(data: bytes) -> bool:
    edges = {
        _WEST: data[:_SIDE],
        _SOUTH: data[::_SIDE],
        _EAST: data[-_SIDE:],
        _NORTH: data[_SIDE - 1 :: _SIDE],
    }
    return all(byte & wall for wall, edge in edges.items() for byte in edge)


def read(data: bytes) -> Maze:
    """Read the walls; the format marks no start or goal. A MazeError names any wrong byte."""
    if len(data) != _SIZE:
        raise MazeError(f"a binary maze has {_SIZE} bytes, not {len(data)}")
    maze = Maze(_SIDE, _SIDE, _flipped(data)).with_gaps()
    maze.check_walls(lambda cell: f"byte {_SIDE * cell[0] + cell[1]}: ")
    return maze


def write(maze: Maze) -> bytes:
    """Write the walls of a 16 x 16 maze. Any other size is a MazeError."""
    if (maze.width, maze.height) != (_SIDE, _SIDE):
        raise MazeError(f"a binary maze is {_SIDE} x {_SIDE}, not {maze.width} x {maze.height}")
    openings = bytearray(maze.openings)
    for (x, y), side in maze.gaps:
        openings[_SIDE * y + x] |= OPEN[side]
    return _flipped(bytes(openings))


def _flipped(cells: bytes) -> bytes:
    """Swap columns for rows and openings for walls, which converts in either direction."""
    return bytes(~cells[_SIDE * x + y] & _WALL_BITS for y in range(_SIDE) for x in range(_SIDE))


def has_c_array(text: str) -> bool:
    """Say whether the text has a long array of numbers. One of only 0 to 3 is a block grid, with marks."""
    arrays = _ARRAY.findall(_code(text)) if len(text) <= _LONGEST_PROGRAM else []
    return any(
        re.search("[4-9]|[01][0-9xXb]", array) and array.count(",") >= _FEWEST_VALUES for array in arrays
    )


def read_c_array(text: str) -> Maze:
    """Read the longest array of a C program. A MazeError names the wrong line."""
    code = _code(text)

    def line_of(at: int) -> int:
        return code.count("\n", 0, at) + 1

    arrays = [list(_VALUE.finditer(code, *array.span(1))) for array in _ARRAY.finditer(code)]
    values = max(arrays, key=len)
    first_line = line_of(values[0].start())
    if sum(len(array) == len(values) for array in arrays) > 1:
        raise MazeError(f"line {first_line}: there are several arrays like this one; keep one in a file")
    for value in values:
        byte = _BYTE.fullmatch(value[0])
        if not byte or int(byte[1], 0) > 255:
            raise MazeError(
                f"line {line_of(value.start())}: {value[0][:20]!r} is no byte, such as 0x0E or 14"
            )
    try:
        return read(bytes(int(value[0].rstrip("uU"), 0) for value in values))
    except MazeError as error:
        raise MazeError(f"lines {first_line} to {line_of(values[-1].start())}: {error}") from None


def _code(text: str) -> str:
    """Take out the comments, but not their line ends."""
    return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
