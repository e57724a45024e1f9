"""The mms simulator as one more mouse, and the half-cell geometry that both its ends share."""

from collections.abc import Callable

from hal.errors import RobotFault
from hal.model.grid import STEPS, Cell, Direction, Site, middle

HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
"""A half step for each heading: eighths of a turn from east, to the left."""
NORTH = 2

_LOOKS = {0: "wallFront", 2: "wallLeft", 4: "wallBack", 6: "wallRight"}
_COMPASS = dict(zip(Direction, "nesw", strict=True))


def cell_of(place: Site) -> Cell:
    """An edge belongs to the cell north or east of it."""
    return (place[0] + 1) // 2, (place[1] + 1) // 2


def effective_distance(half_steps: int) -> float:
    return half_steps if half_steps <= 2 else half_steps / 2 + 1


class ResetPressed(Exception):
    """The mouse is back at the start."""


class MmsMouse:
    """`send` gives mms a line, and `receive` takes its next."""

    def __init__(self, send: Callable[[str], None], receive: Callable[[], str]) -> None:
        self._send, self._receive = send, receive
        self.place, self.heading = (0, 0), NORTH
        sizes = self._ask("mazeWidth"), self._ask("mazeHeight")
        if not all(size.isdecimal() and 0 < int(size) <= 2000 for size in sizes):
            raise RobotFault(
                f"Expected a maze's size from mms, not {sizes}. Enter this as mms's Run Command."
            )
        self.width, self.height = map(int, sizes)

    def move(self, direction: Direction | str) -> bool:
        if self._is_wall(direction := Direction(direction)):
            return False
        self.advance(HEADINGS.index(STEPS[direction]), 2)
        return True

    def hasCheese(self) -> bool:
        return cell_of(self.place) in middle(self.width, self.height)

    def walls(self) -> set[Direction]:
        return {side for side in Direction if self._is_wall(side)}

    def advance(self, heading: int, half_steps: int) -> None:
        self.check_reset()
        while eighths := (heading - self.heading + 3) % 8 - 3:
            size = min(abs(eighths), 2)
            self._ask(f"turn{'Left' if eighths > 0 else 'Right'}{'45' * (size == 1)}")
            self.heading = (self.heading + (size if eighths > 0 else -size)) % 8
        command = f"moveForwardHalf {half_steps}" if half_steps % 2 else f"moveForward {half_steps // 2}"
        if self._ask(command) != "ack":
            raise RobotFault(f"mms reports a crash at {command}. Was the maze changed during the run?")
        self.place = (
            self.place[0] + half_steps * HEADINGS[heading][0],
            self.place[1] + half_steps * HEADINGS[heading][1],
        )

    def check_reset(self) -> None:
        if self._ask("wasReset") == "true":
            self._ask("ackReset")
            self.place, self.heading = (0, 0), NORTH
            raise ResetPressed

    def show_route(self, cells: list[Cell]) -> None:
        self._send("clearAllColor")
        for x, y in cells:
            self._send(f"setColor {x} {y} G")

    def _is_wall(self, side: Direction) -> bool:
        wall = self._ask(_LOOKS[(HEADINGS.index(STEPS[side]) - self.heading) % 8]) == "true"
        if wall:
            self._send("setWall {} {} {}".format(*cell_of(self.place), _COMPASS[side]))
        return wall

    def _ask(self, command: str) -> str:
        self._send(command)
        if not (reply := self._receive()):
            raise RobotFault(f"mms has gone: there is no reply to {command}.")
        return reply.strip()
