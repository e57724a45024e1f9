"""The mouse in the mms simulator, as one more mouse that our searches can drive."""

from collections.abc import Callable, Collection
from contextlib import suppress

from hal.errors import RobotFault
from hal.model.grid import STEPS, Cell, Direction, middle
from micromouse.mms.protocol import HEADINGS, NORTH, TURNS, WALL_QUERIES, ahead, cell_of, centre_of

_LARGEST_MAZE = 2000  # cells each way; a larger answer is not from mms
_TURN_COMMANDS = {eighths: command for command, eighths in TURNS.items()}
_COMPASS = dict(zip(Direction, "nesw", strict=True))


class ResetPressed(Exception):
    """mms's Reset button has been pressed, and the mouse is back at the start."""


def despite_resets(search: Callable[[], bool]) -> bool:
    """Run a search until it gives its answer. After each Reset it is run again."""
    while True:
        with suppress(ResetPressed):
            return search()


class MmsMouse:
    """The mouse in mms, driven by its text protocol. `send` gives mms a line; `receive` takes its next."""

    def __init__(
        self,
        send: Callable[[str], None],
        receive: Callable[[], str],
        start: Cell = (0, 0),
        goals: Collection[Cell] | None = None,
    ) -> None:
        """The protocol tells neither the start nor the goal. In mms itself they are (0, 0) and the middle."""
        self._send, self._receive = send, receive
        self.start, self.home = start, centre_of(start)
        self.place, self.heading = self.home, NORTH
        sizes = self._ask("mazeWidth"), self._ask("mazeHeight")
        if not all(size.isdecimal() and 0 < int(size) <= _LARGEST_MAZE for size in sizes):
            raise RobotFault(
                f"Expected a maze's size from mms, not {sizes}. Enter this as mms's Run Command."
            )
        self.width, self.height = map(int, sizes)
        self.goals = goals or middle(self.width, self.height)

    def move(self, direction: Direction | str) -> bool:
        """Move one cell. Return False, without moving, if a wall is in the way."""
        direction = Direction(direction)
        if self._is_wall(direction):
            return False
        self.advance(HEADINGS.index(STEPS[direction]), half_steps=2)
        return True

    def hasCheese(self) -> bool:
        """Tell whether the mouse is in the goal."""
        return cell_of(self.place) in self.goals

    def walls(self) -> set[Direction]:
        """Return the sides of this cell that have a wall."""
        return {side for side in Direction if self._is_wall(side)}

    def advance(self, heading: int, half_steps: int) -> None:
        """Turn to a heading and drive so many half steps. Raise `RobotFault` on a crash."""
        self.check_reset()
        self._turn_to(heading)
        command = f"moveForwardHalf {half_steps}" if half_steps % 2 else f"moveForward {half_steps // 2}"
        if self._ask(command) != "ack":
            raise RobotFault(f"mms reports a crash at {command}. Was the maze changed during the run?")
        self.place = ahead(self.place, heading, half_steps)

    def check_reset(self) -> None:
        """If Reset has been pressed, acknowledge it and raise `ResetPressed`."""
        if self._ask("wasReset") == "true":
            self._ask("ackReset")
            self.place, self.heading = self.home, NORTH
            raise ResetPressed

    def show_route(self, cells: list[Cell]) -> None:
        """Colour these cells green in mms's window, and no others."""
        self._send("clearAllColor")
        for x, y in cells:
            self._send(f"setColor {x} {y} G")

    def _turn_to(self, heading: int) -> None:
        """Turn the shorter way round, by commands of 90° and 45°. A half turn goes to the left."""
        while self.heading != heading:
            to_the_left = (heading - self.heading + 3) % 8 - 3  # eighths, from -3 to 4
            eighths = max(-2, min(to_the_left, 2))
            self._ask(_TURN_COMMANDS[eighths])
            self.heading = (self.heading + eighths) % 8

    def _is_wall(self, side: Direction) -> bool:
        """Ask mms whether this side has a wall, and draw the wall in its window if so."""
        eighths = (HEADINGS.index(STEPS[side]) - self.heading) % 8
        wall = self._ask(WALL_QUERIES[eighths]) == "true"
        if wall:
            x, y = cell_of(self.place)
            self._send(f"setWall {x} {y} {_COMPASS[side]}")
        return wall

    def _ask(self, command: str) -> str:
        """Send a command, and return mms's reply."""
        self._send(command)
        reply = self._receive()
        if not reply:
            raise RobotFault(f"mms has gone: there is no reply to {command}.")
        return reply.strip()
