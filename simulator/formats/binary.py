"""256 bytes for 16 x 16 cells. Byte 16x + y has the bits 1, 2, 4, 8 for walls north, east, south and west."""

from simulator.maze import Maze, MazeError

_SIDE = 16


def recognises(data: bytes) -> bool:
    """Some programs keep flags in the upper four bits; then the outer wall gives a maze away."""
    edges = {8: data[:_SIDE], 4: data[:256:_SIDE], 2: data[-_SIDE:], 1: data[_SIDE - 1 : 256 : _SIDE]}
    walled = len(data) == _SIDE**2 and all(byte & bit for bit, edge in edges.items() for byte in edge)
    return walled or (len(data) < 4096 and bool(data.strip()) and max(data) < 16)


def read(data: bytes) -> Maze:
    if len(data) != _SIDE**2:
        raise MazeError(f"a binary maze has {_SIDE**2} bytes, not {len(data)}")
    maze = Maze(_SIDE, _SIDE, _flipped(data))
    maze.check_walls(lambda cell: f"byte {_SIDE * cell[0] + cell[1]}: ")
    return maze


def write(maze: Maze) -> bytes:
    if (maze.width, maze.height) != (_SIDE, _SIDE):
        raise MazeError(f"a binary maze is {_SIDE} x {_SIDE}, not {maze.width} x {maze.height}")
    return _flipped(maze.openings)


def _flipped(cells: bytes) -> bytes:
    """Columns for rows, and openings for walls."""
    return bytes(~cells[_SIDE * x + y] & 15 for y in range(_SIDE) for x in range(_SIDE))
