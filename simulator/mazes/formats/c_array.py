"""The 256 bytes of a binary maze, as an array in a C program."""

import re

from simulator.mazes.formats import binary
from simulator.mazes.maze import Maze, MazeError

_LONGEST = 1_000_000  # characters; a judgement: a hundred times such an array
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?(?:\*/|\Z)")
_ARRAY = re.compile(r"=\s*(\{[^;=]*(?:\}|\Z))")
_FEWEST_VALUES = 17  # more than a list of goals, or one column of a maze
_BYTE = re.compile("(0x[0-9a-f]{1,2}|0b[01]{1,8}|0|[1-9][0-9]{0,2})u?", re.IGNORECASE)
_VALUE = re.compile(r"[^\s,{}]+")


def recognises(text: str) -> bool:
    """Say whether the text has a long array of numbers. One of only 0 to 3 is a block grid, with marks."""
    arrays = _ARRAY.findall(_code(text)) if len(text) <= _LONGEST else []
    return any(
        re.search("[4-9]|[01][0-9xXb]", array) and array.count(",") >= _FEWEST_VALUES for array in arrays
    )


def read(text: str) -> Maze:
    """Read the walls; the format marks no start or goal. A MazeError names the wrong line."""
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
        return binary.read(bytes(int(value[0].rstrip("uU"), 0) for value in values))
    except MazeError as error:
        raise MazeError(f"lines {first_line} to {line_of(values[-1].start())}: {error}") from None


def _code(text: str) -> str:
    """Take out the comments, but not their line ends."""
    return _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
