"""One game of mms: it carries out each command, and gives the reply that mms would give."""

import re
from collections.abc import Collection

from hal.model.grid import Cell, middle
from micromouse.mms.protocol import NORTH, TURNS, WALL_QUERIES, ahead, cell_of, centre_of
from micromouse.mms.score import Score
from micromouse.mms.terrain import Terrain

_TURNS = TURNS | {"turnLeft90": 2, "turnRight90": -2}  # mms has a second name for each quarter turn
_MOVES = {"moveForward": 2, "moveForwardHalf": 1}  # in half steps
# The commands that only draw in mms's window, and get no reply.
_DRAWING = re.compile(
    r"(set|clear)Wall( +-?\d+){2} +[nesw] *|setColor( +-?\d+){2} +[kbacgorwyBCAGRYOV] *|setText( -?\d+){2} .*"
    r"|clear(Color|Text)( +-?\d+){2} *|clearAll(Color|Text) *"
)


class UnknownCommand(Exception):
    """A line that is no command. mms gives it no reply, so an algorithm that waits for one hangs."""


class Game:
    """One session of mms: the mouse's place and heading, and its score."""

    def __init__(
        self,
        width: int,
        height: int,
        terrain: Terrain,
        start: Cell = (0, 0),
        goals: Collection[Cell] | None = None,
    ) -> None:
        """In mms itself the start is always (0, 0), and the goal the middle."""
        self.score = Score()
        self.crashes = 0
        self.moves = self.turns = 0
        """How many commands have asked for a move, and for a turn."""
        self.arrivals = 0
        """How often the mouse has stopped in the goal, having come from outside."""
        self.reset_pressed = False
        self.width, self.height = width, height
        self._terrain = terrain
        self._start, self._goals = start, goals or middle(width, height)
        self._place, self._heading = centre_of(start), NORTH

    @property
    def cell(self) -> Cell:
        """The cell that the mouse is in."""
        return cell_of(self._place)

    def execute(self, line: str) -> str | None:
        """Carry out a command, and return its reply if it has one. It may raise UnknownCommand or Refused."""
        line = line.removesuffix("\r")
        if _DRAWING.fullmatch(line):
            return None
        words = [word for word in line.split(" ") if word]
        if words and (reply := self._reply(words[0], words[1:])):
            return reply
        raise UnknownCommand(line)

    def _reply(self, name: str, arguments: list[str]) -> str | None:
        """Carry out a command that has a reply, and return it; None if this is no such command."""
        if name in WALL_QUERIES and len(arguments) <= 1:
            return self._look(WALL_QUERIES.index(name), max(_count(arguments), 1))
        if name in _MOVES and len(arguments) <= 1:
            return self._move(_MOVES[name] * _count(arguments))
        if name == "getStat" and len(arguments) == 1:
            value = self.score.stats().get(arguments[0])
            return None if value is None else f"{value:g}"
        if arguments:
            return None
        if name in _TURNS:
            return self._turn(_TURNS[name])
        match name:
            case "ackReset":
                return self._reset()
            case "wasReset":
                return str(self.reset_pressed).lower()
            case "mazeWidth":
                return str(self.width)
            case "mazeHeight":
                return str(self.height)
        return None

    def _look(self, eighths: int, steps: int) -> str:
        """Answer whether a wall lies within these half steps, at this angle to the heading."""
        heading = (self._heading + eighths) % 8
        blocked = self._terrain.free_steps(self._place, heading, steps) < steps
        return str(blocked).lower()

    def _turn(self, eighths: int) -> str:
        self._heading = (self._heading + eighths) % 8
        self._terrain.turn(self._place, self._heading)
        self.turns += 1
        self.score.turn()
        return "ack"

    def _reset(self) -> str:
        self._terrain.reset()
        self._place, self._heading = centre_of(self._start), NORTH
        self.reset_pressed = False
        self.score.reset()
        return "ack"

    def _move(self, wanted: int) -> str:
        """Go forward by up to `wanted` half steps. To go fewer, or none, is a crash."""
        self.moves += 1
        steps = self._terrain.go(self._place, self._heading, wanted) if wanted > 0 else 0
        if steps:
            self.score.set_off(wanted, from_start=self.cell == self._start)
            was_in_goal = self.cell in self._goals
            self._place = ahead(self._place, self._heading, steps)
            self.score.stop(in_goal=self.cell in self._goals, in_start=self.cell == self._start)
            if self.cell in self._goals and not was_in_goal:
                self.arrivals += 1
        if steps == 0 or steps != wanted:
            self.crashes += 1
            return "crash"
        return "ack"


def _count(arguments: list[str]) -> int:
    """Read a command's count: 1 if it is left out, and 0 if it is no 32-bit integer."""
    if not arguments:
        return 1
    if not re.fullmatch(r"[-+]?[0-9]{1,10}", arguments[0]):
        return 0
    count = int(arguments[0])
    return count if count < 2**31 else 0
