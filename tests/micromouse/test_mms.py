import json
import os
import select
import sys
from collections import deque

import pytest
from hypothesis import given, settings

from controller import find
from controller.mms_player import play_mms
from hal.mms import MmsMouse
from hal.model.grid import middle
from simulator import Maze, generate_maze, load_maze
from simulator.mms.game import Game, UnknownCommand
from simulator.mms.terrain import MazeTerrain
from tests import flood_fill
from tests.helpers import EXAMPLES, ROOT, SAMPLES, mazes

FLOOD_FILL = [sys.executable, ROOT / "tests" / "flood_fill.py"]
SOLVE = [sys.executable, "-m", "micromouse", "mms", "solve"]


def game_in(maze):
    return Game(maze.width, maze.height, MazeTerrain(maze))


def connected(game, sent=None, reset_after=()):
    replies, sent = deque(), [] if sent is None else sent

    def send(line):
        sent.append(line)
        game.reset_pressed |= len(sent) in reset_after
        replies.extend(filter(None, [game.execute(line)]))

    return MmsMouse(send, replies.popleft)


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


@settings(max_examples=60)
@given(mazes(largest=7).filter(lambda maze: max(maze.width, maze.height) > 2))
def test_solve_never_crashes_and_looks_only_at_its_own_cell(maze):
    maze = Maze(maze.width, maze.height, maze.openings, goals=middle(maze.width, maze.height))
    game, sent = game_in(maze), []
    assert play_mms(connected(game, sent)) == game.score.solved == (maze.shortest_moves() is not None)
    assert game.crashes == 0
    assert {line for line in sent if line.startswith("wall")} <= {
        "wallFront",
        "wallLeft",
        "wallRight",
        "wallBack",
    }
    assert "ackReset" not in sent


def test_solve_beats_the_flood_fill(mocker):
    ours = theirs = 0
    for seed in range(3):
        maze = generate_maze(seed=seed, loops=0.1, contest=True)
        play_mms(connected(game := game_in(maze)))
        ours += game.score.stats()["score"]
        mocker.patch.object(flood_fill, "ask", (game := game_in(maze)).execute)
        flood_fill.main()
        theirs += game.score.stats()["score"]
    assert ours < 0.9 * theirs


@pytest.mark.parametrize("moment", [10, 100, 250, -1])
def test_solve_honours_reset_and_draws(moment):
    maze, calm, sent = load_maze("small"), [], []
    play_mms(connected(game_in(maze), calm))
    game = game_in(maze)
    assert play_mms(connected(game, sent, [moment % len(calm)]))
    assert (sent.count("ackReset"), game.crashes, game.cell in maze.goals) == (1, 0, True)
    assert {"setWall", "setColor"} <= {line.split()[0] for line in sent}


def test_plain_find_drives_mms():
    game = game_in(load_maze("small"))
    assert find(connected(game))
    assert (game.score.solved, game.crashes) == (True, 0)


def test_a_folder(cli):
    result = cli("mms", "judge", EXAMPLES, "--json", "--", *FLOOD_FILL).json
    assert (result["mazes"], {each["ending"] for each in result["results"]}) == (3, {"exited"})


@pytest.mark.parametrize("algorithm", [FLOOD_FILL, [*SOLVE, "--whole-cells"]], ids=["flood fill", "solve"])
def test_a_robot_carries_out_an_algorithm_for_the_same_score(cli, algorithm):
    grid, robot = (
        cli("mms", "judge", "small", "--sim", sim, "--idle", 60, "--json", "--", *algorithm)
        for sim in ("grid", "physics")
    )
    assert (robot.status, robot.json["contacts"], robot.json["stats"]) == (0, 0, grid.json["stats"])


def scripted(cli, script, *options):
    ask = "def ask(line):\n print(line, flush=True)\n return input()\n"
    return cli("mms", "judge", "practice", "--json", *options, "--", sys.executable, "-c", ask + script)


@pytest.mark.parametrize("command", ["turnLeft45", "moveForwardHalf", "wallFront 3"])
def test_a_robot_refuses_other_motions_by_name(cli, command):
    assert (
        scripted(cli, f"ask('{command}')", "--sim", "physics", "--idle", 60)
        .json["ending"]
        .startswith(f"refused {command}")
    )


ARRIVE = "ask('moveForward'); ask('turnRight'); ask('moveForward')\n"


@pytest.mark.parametrize(
    ("script", "options", "ending"),
    [
        ("ask('bogus')", ["--idle", 3], "hung"),
        ("while True: ask('turnLeft')", ["--timeout", 3], "timed out"),
        ("while True: print('clearAllText')", ["--max-commands", 500], "flooded: over 500"),
        ("while True: print('x' * 999, end='')", [], "flooded: a line"),
        ("raise SystemExit(7)", [], "died with status 7"),
    ],
)
def test_a_bad_algorithm_is_ended_and_keeps_its_score(cli, script, options, ending):
    result = scripted(cli, ARRIVE + script, *options)
    assert result.json["ending"].startswith(ending)
    assert (result.status, result.json["stats"]["best-run-effective-distance"]) == (0, 4)
    assert ("unknown command 'bogus'" in result.err) == ("bogus" in script)


def test_its_children_are_ended_too(cli, tmp_path):
    os.mkfifo(fifo := tmp_path / "alive")
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    assert (
        scripted(
            cli,
            "import subprocess, sys; subprocess.Popen(['sleep', '600'], start_new_session=sys.platform == "
            f"'linux', stdin=open({str(fifo)!r}, 'w'))",
        ).status
        == 1
    )
    assert select.select([reader], [], [], 60)[0]  # the child held the only other end
    assert os.read(reader, 1) == b""
    os.close(reader)
