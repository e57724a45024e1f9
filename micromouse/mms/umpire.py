"""Holding an mms algorithm to its bounds. Each ending names the option or the change that would cure it."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from micromouse.mms.game import Game, UnknownCommand
from micromouse.mms.terrain import Refused
from micromouse.solvers.solver import Allowance
from micromouse.terminal import count

_FEWEST_MOVES = 1000  # that are allowed by default: enough to explore a small maze and make five runs
_TURNS_FOR_EACH_MOVE = 4  # a half turn, by eighths
_MOST_WARNINGS = 10
_MOST_QUERIES = 100  # of one kind between two moves, before that looks like a loop

Press = int | Literal["goal"]
"""When Reset is pressed: after so many moves, or at the next arrival in the goal."""


@dataclass(frozen=True)
class Algorithm:
    """A program to be judged, its bounds, and when Reset is pressed."""

    command: Sequence[str]
    allowance: Allowance
    most_commands: int
    """Commands that only draw do not count."""
    presses: Sequence[Press] = ()


class GameOver(Exception):
    """The judge ends the game. The message says why."""


class Umpire:
    """Passes an algorithm's commands to a game, counts them, watches the clock, and presses Reset."""

    def __init__(self, game: Game, algorithm: Algorithm, warn: Callable[[str], None]) -> None:
        self._game, self._algorithm, self._warn = game, algorithm, warn
        self._most_moves = algorithm.allowance.most_moves(game.width * game.height, at_least=_FEWEST_MOVES)
        self._commands = 0
        self._unknown: set[str] = set()
        self._began = self._last_motion = self._idle_since = time.monotonic()
        # Since the last move or turn:
        self._last_line, self._last_was = "", "motion"
        self._asked: Counter[str] = Counter()
        """How often each command has had a reply."""

    def execute(self, line: str) -> str | None:
        """Carry out a command, and return its reply if it has one. Raise GameOver past a bound."""
        game, began = self._game, time.monotonic()
        moves, turns, arrivals = game.moves, game.turns, game.arrivals
        self._check_motion(line)
        self._last_line = line
        try:
            reply = game.execute(line)
        except Refused as refusal:
            raise GameOver(f"refused {line.strip()}: {refusal}; --sim grid allows it") from None
        except UnknownCommand:
            self._last_was = "unknown"
            self._note_unknown(line)
            self._count_command()
            return None
        if reply is None:
            self._last_was = "drawing"
            return None
        self._last_was = "query"
        self._asked[line.split()[0]] += 1
        if (game.moves, game.turns) == (moves, turns):
            self._idle_since += time.monotonic() - began  # the game's own time is not idleness
        else:
            self._last_motion = self._idle_since = time.monotonic()
            self._last_was = "motion"
            self._asked.clear()
        presses = self._algorithm.presses
        after_so_many = game.moves > moves and game.moves in presses
        if after_so_many or arrivals < game.arrivals <= presses.count("goal"):
            game.reset_pressed = True
        self._count_command()
        self.check_clock()
        return reply

    def check_clock(self, unfinished: str = "") -> None:
        """Raise GameOver if the algorithm has idled or run for too long. A line may be `unfinished`.

        Every move costs points, so a game that the clock cuts short would score by the computer's speed, and
        gets no score. An algorithm that has reached the goal may be done, so only a further move is too late.
        """
        now, allowed = time.monotonic(), self._algorithm.allowance
        if now - self._idle_since > allowed.idle_seconds:
            raise GameOver(f"hung: no move or turn for {allowed.idle_seconds:g} s; {self._cure(unfinished)}")
        busy_until = self._last_motion if self._game.score.solved else now
        if busy_until - self._began > allowed.seconds:
            self._game.score.void()
            moves = count(self._game.moves, "move")
            raise GameOver(
                f"timed out after {allowed.seconds:g} s and {moves}, so it has no score; "
                "raise --timeout, or lower --max-moves"
            )

    def _check_motion(self, line: str) -> None:
        """Raise GameOver if this command is one move or turn too many."""
        name, game, most = line.lstrip(" "), self._game, self._most_moves
        if name.startswith("moveForward") and game.moves >= most:
            crashes = f", of which {game.crashes:,} hit a wall" if game.crashes else ""
            raise GameOver(f"out of moves after {most:,}{crashes}; --max-moves allows more")
        if name.startswith("turn") and game.turns >= _TURNS_FOR_EACH_MOVE * most:
            raise GameOver(
                f"out of moves after {game.turns:,} turns; --max-moves allows {_TURNS_FOR_EACH_MOVE} for each"
            )

    def _count_command(self) -> None:
        self._commands += 1
        most = self._algorithm.most_commands
        if self._commands > most:
            loop = f"{self._loop()}, or " if self._loop() else ""
            raise GameOver(f"flooded: over {most:,} commands; {loop}raise --max-commands")

    def _note_unknown(self, line: str) -> None:
        if line not in self._unknown and len(self._unknown) < _MOST_WARNINGS:
            self._unknown.add(line)
            self._warn(
                f"Warning: unknown command {line[:80]!r}; as in mms, it gets no reply. "
                "Check its spelling and its arguments, and print notes to stderr."
            )

    def _loop(self) -> str:
        """Say what an algorithm asks for over and over, if it does."""
        if self._asked.keys() == {"wasReset"} and (self._last_was == "query" or self._asked.total() > 1):
            return "it waits for Reset, so press that with --reset goal"
        for name, times in self._asked.most_common(1):
            if times > _MOST_QUERIES:
                return f"it has asked {name} {times:,} times, so look for an endless loop"
        return ""

    def _cure(self, unfinished: str) -> str:
        """Say what an algorithm that does not move is likely to lack."""
        last = repr(self._last_line[:40])
        if unfinished:
            return f"end {unfinished[:40]!r} with a newline, and flush stdout"
        if self._loop():
            return self._loop()
        if self._last_was == "unknown":
            return f"it may be waiting for a reply to {last}, which is no command"
        if self._last_was == "drawing":
            return (
                f"it only draws, or awaits a reply to {last}, which has none; flush stdout, or raise --idle"
            )
        return "flush stdout after each command or, if it is only slow, raise --idle"
