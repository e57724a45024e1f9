import json
import math
import os
import select
import sys
from collections import deque
from itertools import pairwise

import pytest
from hypothesis import given, settings

from controller import find
from hal.model.grid import middle
from micromouse.mms.game import Game, UnknownCommand
from micromouse.mms.mouse import MmsMouse
from micromouse.mms.player import play_mms
from micromouse.mms.terrain import MazeTerrain
from micromouse.mms.umpire import Bounds, GameOver, Umpire
from simulator import Maze, generate_maze, load_maze
from tests import flood_fill
from tests.helpers import EXAMPLES, ROOT, SAMPLES, mazes, timeline_of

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


@pytest.mark.soak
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
    assert result["mean_score"] == round(result["mean_score"], 3)


def test_in_a_folder_a_dead_algorithm_has_its_last_words(cli):
    script = "import sys; sys.stderr.write('noise\\n' * 50_000); 1 / 0"
    err = cli("mms", "judge", EXAMPLES, "--", sys.executable, "-c", script).err
    assert ("and 2 other mazes" in err, err.count("ZeroDivisionError")) == (True, 1)


@pytest.mark.parametrize("algorithm", [FLOOD_FILL, [*SOLVE, "--whole-cells"]], ids=["flood fill", "solve"])
@pytest.mark.soak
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
        ("while True: ask('turnLeft')", ["--max-moves", 9], "out of moves after 36 turns; --max-moves"),
        (
            "while True: ask('mazeWidth')",
            ["--max-commands", 500],
            "flooded: over 500 commands; it has asked",
        ),
        (
            "while True: ask('wasReset')",
            ["--max-commands", 500],
            "flooded: over 500 commands; it waits for R",
        ),
        ("while True: print('x' * 999, end='')", [], "flooded: a line"),
        ("print('clearAllText\\n' * 999, end=''); ask('wallLeft')", ["--max-commands", 9], "exited"),
        ("raise SystemExit(7)", [], "died with status 7"),
        ("import os; os.kill(os.getpid(), 15)", [], "died of SIGTERM"),
    ],
)
def test_a_bad_algorithm_is_ended_and_keeps_its_score(cli, script, options, ending):
    result = scripted(cli, ARRIVE + script, *options)
    assert result.json["ending"].startswith(ending)
    assert (result.status, result.json["stats"]["best-run-effective-distance"]) == (0, 4)


def test_a_silent_algorithm_is_ended(cli):
    result = scripted(cli, "input()", "--idle", 0.1).json
    assert result["ending"].startswith("hung: no move or turn for 0.1 s; flush stdout")


@pytest.mark.parametrize(
    ("line", "unfinished", "bounds", "ending"),
    [
        ("wallFront", "", Bounds(), "hung.*flush stdout.*--idle"),
        ("setColor 0 0 G", "", Bounds(), "hung.*only draws"),
        ("bogus", "", Bounds(), "hung.*a reply to 'bogus'"),
        ("turnLeft", "turnLeft", Bounds(), "hung.*'turnLeft' with a newline"),
        ("wasReset", "", Bounds(), "hung.*--reset goal"),
        ("turnLeft", "", Bounds(seconds=5, idle_seconds=20), "timed out after 5 s.*--timeout.*--max-moves"),
    ],
)
def test_each_ending_by_the_clock_names_its_cure(mocker, line, unfinished, bounds, ending):
    clock, warnings = mocker.patch("micromouse.mms.umpire.time").monotonic, []
    clock.return_value = 0
    umpire = Umpire(game_in(load_maze("practice")), bounds, [], warnings.append)
    umpire.execute(line)
    clock.return_value = 11
    with pytest.raises(GameOver, match=ending):
        umpire.check_clock(unfinished)
    assert len(warnings) == (line == "bogus")


def test_racing_for_ever_has_one_score_on_any_computer(cli):
    back_and_forth = "ask('turnLeft'); ask('turnLeft'); ask('moveForward')"
    result = scripted(cli, ARRIVE + f"while True: {back_and_forth}").json
    assert (result["ending"].split(";")[0], result["stats"]["total-distance"]) == (
        "out of moves after 1,000",
        2000,
    )


@pytest.mark.parametrize("moment", ["goal", 2])
def test_reset_is_pressed_when_asked(cli, moment):
    twice = f"assert ask('wasReset') == 'false'\n{ARRIVE}assert ask('wasReset') == 'true'\nask('ackReset')\n"
    result = scripted(cli, twice + ARRIVE + "assert ask('wasReset') == 'false'", "--reset", moment).json
    assert (result["ending"], result["stats"]["total-effective-distance"]) == ("exited", 4 + 15 + 4)


def test_a_reset_that_is_ignored_is_mentioned(cli):
    assert "never answered with ackReset" in scripted(cli, ARRIVE, "--reset", 1).err


def test_start_and_goal_move_both_the_judge_and_solve(cli):
    marks = ["--start", "7,7", "--goal", "0,5"]
    result = cli("mms", "judge", "small", *marks, "--json", "--", *SOLVE, *marks).json
    assert (result["reached_goal"], result["crashes"]) == (True, 0)
    assert not scripted(cli, ARRIVE, "--goal", "2,2").json["reached_goal"]
    assert cli("mms", "judge", "practice", "--goal", "3,0", "--", *SOLVE).status == 2


def test_the_table_has_distance_as_mms_has_it(cli):
    script = "print('moveForward 3', flush=True); input()"
    out = cli("mms", "judge", "small", "--goal", "0,3", "--", sys.executable, "-c", script).out
    assert out.splitlines()[1].split() == ["small", "4.4", "6", "4", "0", "6", "4", "0", "0", "exited"]


@pytest.mark.parametrize("sim", ["grid", "physics"])
def test_a_game_has_a_log_and_a_page(cli, tmp_path, sim):
    log, html = tmp_path / "game.jsonl", tmp_path / "game.html"
    scripted(
        cli, ARRIVE + "ask('ackReset')\n" + ARRIVE, "--sim", sim, "--idle", 60, "--log", log, "--html", html
    )
    timeline = timeline_of(log)
    assert [event[2:] for event in timeline.events if event[1] == "move"] == [[0, 0, 0, 1], [0, 1, 1, 1]] * 2
    assert timeline.events[-1][2] in html.read_text()
    assert timeline.events[-1][2].startswith("Reached the goal, for a score of ")


def test_our_route_has_no_gap_on_a_diagonal():
    game, sent = game_in(load_maze("contest")), []
    play_mms(connected(game, sent))
    cells = [tuple(map(int, line.split()[1:3])) for line in sent if line.startswith("setColor")]
    assert "turnLeft45" in sent
    assert all(math.dist(*pair) == 1 for pair in pairwise(cells))
    assert (cells[0], cells[-1]) == ((0, 0), game.cell)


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
