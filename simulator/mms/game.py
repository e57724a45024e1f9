"""mms's protocol: a command in, a reply or nothing out. Places are `Site`s, so the start is (0, 0)."""

import re
from typing import Protocol

from hal.mms import HEADINGS, NORTH, cell_of
from hal.model.grid import Cell, Site, middle
from simulator.mms.score import Score

_LOOKS = {
    "Front": 0,
    "FrontLeft": 1,
    "Left": 2,
    "BackLeft": 3,
    "Back": 4,
    "BackRight": 5,
    "Right": 6,
    "FrontRight": 7,
}
_WALL_QUERIES = {f"wall{name}": eighths for name, eighths in _LOOKS.items()}
_TURNS = {
    f"turn{side}{size}": way * eighths
    for side, way in (("Left", 1), ("Right", -1))
    for size, eighths in (("", 2), ("90", 2), ("45", 1))
}
_MOVES = {"moveForward": 2, "moveForwardHalf": 1}
_DRAWING = re.compile(
    r"(set|clear)Wall( +-?\d+){2} +[nesw] *|setColor( +-?\d+){2} +[kbacgorwyBCAGRYOV] *|setText( -?\d+){2} .*"
    r"|clear(Color|Text)( +-?\d+){2} *|clearAll(Color|Text) *"
)


class UnknownCommand(Exception):
    """mms gives no reply to this, so an algorithm that waits for one hangs."""


class Refused(Exception):
    """The terrain cannot carry this out."""


class Terrain(Protocol):
    def free_steps(self, place: Site, heading: int, most: int) -> int:
        """How many half steps that way are not blocked."""

    def go(self, place: Site, heading: int, steps: int) -> int:
        """Take as many of these half steps as are free, and say how many."""

    def turn(self, eighths: int) -> None: ...

    def reset(self) -> None: ...


class Game:
    def __init__(self, width: int, height: int, terrain: Terrain) -> None:
        self.score, self.crashes, self.motions, self.reset_pressed = Score(), 0, 0, False
        self._size, self._terrain, self._goals = (
            {"mazeWidth": width, "mazeHeight": height},
            terrain,
            middle(width, height),
        )
        self._place, self._heading = (0, 0), NORTH

    @property
    def cell(self) -> Cell:
        return cell_of(self._place)

    def execute(self, line: str) -> str | None:
        line = line.removesuffix("\r")
        name, *rest = [word for word in line.split(" ") if word] or [""]
        if name in _WALL_QUERIES and len(rest) <= 1:
            steps = max(_count(rest), 1)
            heading = (self._heading + _WALL_QUERIES[name]) % 8
            return str(self._terrain.free_steps(self._place, heading, steps) < steps).lower()
        if name in _MOVES and len(rest) <= 1:
            return self._move(_MOVES[name] * _count(rest))
        if name == "getStat" and len(rest) == 1 and rest[0] in (stats := self.score.stats()):
            return f"{stats[rest[0]]:g}"
        if not rest and (reply := self._plain(name)):
            return reply
        if _DRAWING.fullmatch(line):
            return None
        raise UnknownCommand(line)

    def _plain(self, name: str) -> str | None:
        if name in _TURNS:
            self._terrain.turn(_TURNS[name])
            self._heading, self.motions = (self._heading + _TURNS[name]) % 8, self.motions + 1
            self.score.turn()
            return "ack"
        if name == "ackReset":
            self._terrain.reset()
            self._place, self._heading, self.reset_pressed = (0, 0), NORTH, False
            self.score.reset()
            return "ack"
        if name == "wasReset":
            return str(self.reset_pressed).lower()
        return str(self._size[name]) if name in self._size else None

    def _move(self, wanted: int) -> str:
        steps = self._terrain.go(self._place, self._heading, wanted) if wanted > 0 else 0
        if steps:
            self.score.set_off(wanted, from_start=self.cell == (0, 0))
            (x, y), (dx, dy) = self._place, HEADINGS[self._heading]
            self._place, self.motions = (x + steps * dx, y + steps * dy), self.motions + 1
            self.score.stop(in_goal=self.cell in self._goals, in_start=self.cell == (0, 0))
        self.crashes += not 0 < steps == wanted
        return "ack" if 0 < steps == wanted else "crash"


def _count(words: list[str]) -> int:
    """1 if it is left out, and 0 if it is no 32-bit integer."""
    if not words:
        return 1
    return int(words[0]) if re.fullmatch(r"[-+]?[0-9]{1,10}", words[0]) and int(words[0]) < 2**31 else 0
