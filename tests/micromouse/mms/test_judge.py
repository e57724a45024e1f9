"""`micromouse mms judge`, with algorithms that behave and others that do not."""

import math
import os
import select
import shutil
import sys
from itertools import count

import pytest

from simulator.mazes.mazefile import SHIPPED
from tests.helpers import EXAMPLES, ROOT, timeline_of

PYTHON = [sys.executable, "-I", "-S"]  # starts several times as fast as with its packages
FLOOD_FILL = [*PYTHON, ROOT / "tests" / "flood_fill.py"]
SOLVE = [sys.executable, "-m", "micromouse", "mms", "solve"]


@pytest.fixture
def in_this_process(mocker):
    mocker.patch("micromouse.mms.judge.run_all", lambda job, cases, title: list(map(job, cases)))


@pytest.fixture
def three_mazes(tmp_path):
    for name in ("cheese-reachable", "cheese-walled-off", "compass-three"):
        shutil.copy(EXAMPLES / f"{name}.txt", tmp_path)
    return tmp_path


def test_a_folder_of_mazes(cli, three_mazes):
    result = cli("mms", "judge", three_mazes, "--json", "--", *FLOOD_FILL).json
    assert result["mazes"] == 3
    assert {each["ending"] for each in result["results"]} == {"exited"}
    assert result["mean_score"] == round(result["mean_score"], 3)


@pytest.mark.usefixtures("in_this_process")
def test_in_a_folder_a_dead_algorithm_has_the_end_of_its_stderr_shown_once(cli, three_mazes):
    script = "import sys; sys.stderr.write('noise\\n' * 50_000); 1 / 0"
    err = cli("mms", "judge", three_mazes, "--", *PYTHON, "-c", script).err
    assert "and 2 other mazes" in err
    assert err.count("ZeroDivisionError") == 1


@pytest.mark.parametrize("algorithm", [FLOOD_FILL, [*SOLVE, "--whole-cells"]], ids=["flood fill", "solve"])
@pytest.mark.soak
def test_a_robot_carries_out_an_algorithm_for_the_same_score(cli, algorithm):
    grid, robot = (
        cli("mms", "judge", "small", "--sim", sim, "--idle", 60, "--json", "--", *algorithm)
        for sim in ("grid", "physics")
    )
    assert robot.status == 0
    assert robot.json["contacts"] == 0
    assert robot.json["stats"] == grid.json["stats"]


def scripted(cli, script, *options):
    ask = "def ask(line):\n print(line, flush=True)\n return input()\n"
    return cli("mms", "judge", "practice", "--json", *options, "--", *PYTHON, "-c", ask + script)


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
        pytest.param("import os; os.kill(os.getpid(), 15)", [], "died of SIGTERM", marks=pytest.mark.linux),
    ],
)
def test_a_bad_algorithm_is_ended_and_keeps_its_score(cli, script, options, ending):
    result = scripted(cli, ARRIVE + script, *options)
    assert result.json["ending"].startswith(ending)
    assert result.status == 0
    assert result.json["stats"]["best-run-effective-distance"] == 4


def test_a_silent_algorithm_is_ended(cli):
    result = scripted(cli, "input()", "--idle", 0.1).json
    assert result["ending"].startswith("hung: no move or turn for 0.1 s; flush stdout")


def test_racing_for_ever_has_one_score_on_any_computer(cli):
    back_and_forth = "ask('turnLeft'); ask('turnLeft'); ask('moveForward')"
    result = scripted(cli, ARRIVE + f"while True: {back_and_forth}").json
    assert result["ending"].split(";")[0] == "out of moves after 1,000"
    assert result["stats"]["total-distance"] == 2000


@pytest.mark.parametrize("moment", ["goal", 2])
def test_reset_is_pressed_when_asked(cli, moment):
    twice = f"assert ask('wasReset') == 'false'\n{ARRIVE}assert ask('wasReset') == 'true'\nask('ackReset')\n"
    result = scripted(cli, twice + ARRIVE + "assert ask('wasReset') == 'false'", "--reset", moment).json
    assert result["ending"] == "exited"
    assert result["stats"]["total-effective-distance"] == 4 + 15 + 4


def test_a_reset_that_is_ignored_is_mentioned(cli):
    assert "never answered with ackReset" in scripted(cli, ARRIVE, "--reset", 1).err


def test_start_and_goal_move_both_the_judge_and_solve(cli):
    marks = ["--start", "7,7", "--goal", "0,5"]
    result = cli("mms", "judge", "small", *marks, "--json", "--", *SOLVE, *marks).json
    assert result["reached_goal"]
    assert result["crashes"] == 0
    assert not scripted(cli, ARRIVE, "--goal", "2,2").json["reached_goal"]
    assert cli("mms", "judge", "practice", "--goal", "3,0", "--", *SOLVE).status == 2


def test_the_table_has_distance_as_mms_has_it(cli):
    script = "print('moveForward 3', flush=True); input()"
    out = cli("mms", "judge", "small", "--goal", "0,3", "--", *PYTHON, "-c", script).out
    assert out.splitlines()[1].split() == ["small", "4.4", "6", "4", "0", "6", "4", "0", "0", "exited"]


@pytest.mark.parametrize("sim", ["grid", "physics"])
def test_a_game_has_a_log_and_a_page(cli, tmp_path, sim):
    log, html = tmp_path / "game.jsonl", tmp_path / "game.html"
    scripted(
        cli, ARRIVE + "ask('ackReset')\n" + ARRIVE, "--sim", sim, "--idle", 60, "--log", log, "--html", html
    )
    timeline = timeline_of(log)
    assert [event[2:] for event in timeline.events if event[1] == "move"] == [[0, 0, 0, 1], [0, 1, 1, 1]] * 2
    assert timeline.events[-1][2] in html.read_text("utf-8")
    assert timeline.events[-1][2].startswith("Reached the goal, for a score of ")


@pytest.mark.linux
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


def test_a_game_on_the_grid_records_walls_and_crashes_from_its_start(cli, tmp_path):
    (maze := tmp_path / "maze.txt").write_text("S-D")
    script = "print('turnLeft', 'moveForward 5', sep='\\n', flush=True); input(); input()"
    options = ["--start", "2,0", "--goal", "0,0", "--log", log := tmp_path / "game.jsonl"]
    cli("mms", "judge", maze, *options, "--", *PYTHON, "-c", script)
    timeline = timeline_of(log)
    assert timeline.walls == {(3, 0): False, (1, 0): False, (-1, 0): True}
    assert [event[2:] for event in timeline.events if event[1] == "contact"] == [[0, 0]]
    assert timeline.frames[-1].believed == pytest.approx((0, 0, math.pi), abs=0.01)


@pytest.mark.usefixtures("in_this_process")
def test_a_game_that_times_out_has_no_score_and_its_folder_no_mean(cli, mocker, tmp_path):
    clock = mocker.patch("micromouse.mms.umpire.time")
    clock.monotonic.side_effect = count(step=0.001)
    shutil.copy(SHIPPED["practice"], tmp_path)
    script = f"def ask(line):\n print(line, flush=True)\n input()\n{ARRIVE}while True: ask('turnLeft')"
    command = "mms", "judge", tmp_path, "--timeout", 5, "--", *PYTHON, "-c", script
    result = cli(*command[:3], "--json", *command[3:]).json
    (game,) = result["results"]
    assert game["ending"].startswith("timed out after 5 s and 2 moves, so it has no score")
    assert (game["score"], game["stats"]["score"], result["mean_score"]) == (None, None, None)
    assert game["stats"]["best-run-effective-distance"] == 4
    *_, row, summary = cli(*command).out.splitlines()
    assert row.split()[1] == "-"
    assert summary == "Reached the goal in 1 of 1; there is no mean score, since 1 game timed out."


def test_the_page_of_an_algorithm_that_dies_has_a_fault(cli, tmp_path):
    scripted(cli, ARRIVE + "raise SystemExit(7)", "--log", log := tmp_path / "game.jsonl")
    assert timeline_of(log).events[-2][1:3] == ["fault", "Ending: died with status 7"]


def test_a_script_without_its_interpreter_gets_the_command_of_this_system(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flood").write_text("print('turnLeft')")
    status, _, err = cli("mms", "judge", "practice", "--", "flood")
    assert status == 2
    assert f"interpreter: {'python' if sys.platform == 'win32' else 'python3'} flood" in err
