"""The game against a recording of mms, and the umpire's clock."""

import json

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
