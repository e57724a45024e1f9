"""256 bytes for 16 x 16 cells. Byte 16x + y has the bits 1, 2, 4, 8 for walls north, east, south and west."""

from simulator.mazes.maze import OPEN, Maze, MazeError

_SIDE = 16
_SIZE = _SIDE**2  # bytes
_NORTH, _EAST, _SOUTH, _WEST = 1, 2, 4, 8
_WALL_BITS = 0x0F
_LONGEST_GUESS = 4096  # bytes; a judgement: a shorter file of only wall bits is a maze of the wrong size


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
