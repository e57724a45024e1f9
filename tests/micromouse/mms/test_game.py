"""The game against a recording of mms, and the umpire's clock."""

import json
import re
from itertools import chain, cycle, islice, repeat

import pytest

from micromouse.mms.game import Game, UnknownCommand
from micromouse.mms.terrain import MazeTerrain
from micromouse.mms.umpire import Algorithm, GameOver, Umpire
from micromouse.solvers.solver import Allowance
from simulator import load_maze
from tests.helpers import SAMPLES


def game_in(maze):
    return Game(maze.width, maze.height, MazeTerrain(maze))


def test_the_judge_reproduces_the_recording():
    game = game_in(load_maze(SAMPLES / "transcripts" / "mms-maze.txt"))
    for line in (SAMPLES / "transcripts" / "mms.jsonl").read_text().splitlines()[1:]:
        case = json.loads(line)
        game.reset_pressed |= "before" in case
        try:
            reply = game.execute(case["send"])
        except UnknownCommand:
            reply = None
        assert reply == case["reply"], line


@pytest.mark.parametrize(
    ("line", "unfinished", "allowance", "ending"),
    [
        ("wallFront", "", Allowance(), "hung.*flush stdout.*--idle"),
        ("setColor 0 0 G", "", Allowance(), "hung.*only draws"),
        ("bogus", "", Allowance(), "hung.*a reply to 'bogus'"),
        ("turnLeft", "turnLeft", Allowance(), "hung.*'turnLeft' with a newline"),
        ("wasReset", "", Allowance(), "hung.*--reset goal"),
        (
            "turnLeft",
            "",
            Allowance(seconds=5, idle_seconds=20),
            "timed out after 5 s.*--timeout.*--max-moves",
        ),
    ],
)
def test_each_ending_by_the_clock_names_its_cure(mocker, line, unfinished, allowance, ending):
    clock, warnings = mocker.patch("micromouse.mms.umpire.time").monotonic, []
    clock.return_value = 0
    umpire = Umpire(
        game_in(load_maze("practice")), Algorithm([], allowance, most_commands=9), warnings.append
    )
    umpire.execute(line)
    clock.return_value = 11
    with pytest.raises(GameOver, match=ending):
        umpire.check_clock(unfinished)
    assert len(warnings) == (line == "bogus")


class TimedGame:
    """A game in the practice maze, on a computer that takes so many seconds for each command."""

    def __init__(self, mocker, pace, timeout):
        self.clock, self.pace = mocker.patch("micromouse.mms.umpire.time").monotonic, pace
        self.clock.return_value = 0
        self.game = game_in(load_maze("practice"))
        self.umpire = Umpire(self.game, Algorithm([], Allowance(seconds=timeout), 10**6), print)

    def play(self, commands):
        """Give the first words of the ending, and the score."""
        try:
            for command in islice(commands, 10_000):
                self.clock.return_value += self.pace
                self.umpire.execute(command)
        except GameOver as ending:
            return re.match("hung|timed out|out of moves", str(ending))[0], self.game.score.stats()["score"]


ARRIVE = ["moveForward", "turnRight", "moveForward"]


def test_an_algorithm_that_moves_for_ever_has_one_score_or_none(mocker):
    outcomes = {
        TimedGame(mocker, pace, timeout).play(chain(ARRIVE, cycle(["turnLeft", "turnLeft", "moveForward"])))
        for pace in (0.001, 0.01, 0.1)
        for timeout in (0.1, 5, 60)
    }
    assert outcomes == {("out of moves", 404.9), ("timed out", None)}


@pytest.mark.parametrize("waiting", ["wasReset", "wallFront"])
def test_an_algorithm_that_has_finished_and_waits_keeps_its_score_whatever_the_timeout(mocker, waiting):
    outcomes = {TimedGame(mocker, 0.1, timeout).play(chain(ARRIVE, repeat(waiting))) for timeout in (1, 60)}
    assert outcomes == {("hung", 5.5)}
