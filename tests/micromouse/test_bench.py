import shlex
import shutil
from pathlib import Path

import pytest

from hal import Robot, load_robot
from hal.config.load import read_robot_file
from micromouse.bench import answers, race, scale
from micromouse.bench.find import FindTrial
from micromouse.bench.grades import grades_csv
from micromouse.run.pool import Case, load_cases
from micromouse.run.racing import RaceResult, RunResult
from micromouse.run.runs import Run
from micromouse.run.setting import Level, NamedConditions
from simulator.mazes.mazefile import SHIPPED
from tests.helpers import EXAMPLES, hall


@pytest.mark.soak
def test_figures(cli):
    result = cli("bench", "find", EXAMPLES, "--no-large", "--json")
    assert result.status == 0
    wanted = {"mazes": 3, "grid_right": 3, "solvable": 2, "clean": 2, "wrong_answers": 0, "failures": []}
    assert wanted.items() <= result.json.items()
    assert 0.3 < result.json["seconds_per_move"] < 0.8


@pytest.mark.soak
def test_a_failure_comes_with_the_command_that_repeats_it(cli, tmp_path):
    (mazes := tmp_path / "my mazes").mkdir()
    shutil.copy(EXAMPLES / "cheese-reachable.txt", mazes)
    (mazes / "notes.txt").write_text("no maze")
    reckless = read_robot_file("pi-zero").replace("acceleration = 3400", "acceleration = 9000")
    reckless = reckless.replace("grip = 4600", "grip = 30000")
    (robot := tmp_path / "reckless.toml").write_text(reckless, encoding="utf-8")
    result = cli("bench", "find", mazes, "--robot", robot, "--no-large", "--json")
    (failure,) = result.json["failures"]
    assert (result.status, len(result.json["skipped"])) == (1, 1)
    assert cli(*shlex.split(failure["command"])[1:], "--json").json["fault"] == failure["problem"]


@pytest.mark.parametrize(
    ("run", "problem"),
    [
        (Run(found=False), "the cheese can be reached"),
        (Run(found=True), "there is no cheese in (0, 0)"),
        (Run(found=True, cell=(0, 1)), "it ended in the wrong cell, (0, 1)"),
    ],
)
def test_silent_mistakes_are_caught(run, problem):
    assert (
        FindTrial(Case(Path(), hall(1, 2, cheese=(0, 1)), 0), Level.PHYSICS, run, 1).mistake
        == f"wrong answer: {problem}"
    )


def test_every_speed_run_is_counted_and_not_only_the_best(mocker):
    runs = [RunResult(5.0, 0, 5, 20), RunResult(4.0, 1, 4, 40), RunResult(None, 0, 4, 60)]
    mocker.patch.object(race, "run_race", lambda _, walls, *limits: RaceResult(walls, runs=runs))
    mocker.patch.object(race, "run_all", lambda job, cases, title: list(map(job, cases)))
    cases = [Case(Path(), hall(1, 2, cheese=(0, 1)), seed) for seed in range(2)]
    figures = race.measure(cases, "pi-zero", load_robot(), Level.PHYSICS, NamedConditions(), None)
    assert (figures["clean"], figures["speed_runs"], figures["clean_speed_runs"]) == (2, 6, 2)


def test_large_mazes_are_measured():
    assert [(row["job"], row["side"]) for row in scale.measure((20,))] == [("find", 20), ("compass", 20)]


@pytest.fixture
def one_maze(tmp_path):
    shutil.copy(EXAMPLES / "cheese-reachable.txt", tmp_path)
    return tmp_path


@pytest.mark.soak
def test_a_rough_robot_searches_cleanly_once_it_is_calibrated(cli, one_maze):
    options = "--robot", "ukmarsbot", "--conditions", "rough", "--seed", 5, "--no-large", "--json"
    assert cli("bench", "find", one_maze, *options).json["clean"] == 0
    figures = cli("bench", "find", one_maze, *options, "--calibrate", "--honesty").json
    assert figures["clean"] == 1
    assert 0.8 < figures["within_3_sigma"] <= 1


def test_an_injected_fault_is_counted(cli, tmp_path):
    shutil.copy(SHIPPED["contest"], tmp_path)  # long enough for the fault to strike
    figures = cli("bench", "faults", tmp_path, "--json").json
    assert figures["kinds"]["blocked wheel"] == {"runs": 1, "without_contact": 1, "faults": 1, "named": 1}


def test_a_csv_file_is_a_maze_or_is_said_to_be_skipped(tmp_path):
    (tmp_path / "maze.csv").write_text("S,-,O\nO,-,D\n")
    (tmp_path / "results.csv").write_text("file,moves\nmaze.csv,3\n")
    cases, skipped = load_cases(tmp_path, 0, None)
    assert [case.maze.shortest_moves() for case in cases] == [3]
    assert list(skipped) == [tmp_path / "results.csv"]


def test_the_grades_spell_out_what_a_terminal_would_obey():
    table = grades_csv([{"solver": "=a\x1b[2J.py", "runs": -1, "first_problem": "\tb\x9b\x07"}])
    assert table.splitlines()[1] == r"'=a\x1b[2J.py,-1,\tb\x9b\x07"


def test_only_the_kind_of_fault_that_is_asked_for_is_injected(cli, tmp_path):
    shutil.copy(SHIPPED["contest"], tmp_path)
    figures = cli("bench", "faults", tmp_path, "--kind", "carried", "--json").json
    assert (list(figures["kinds"]), figures["named"]) == (["carried"], 1)
    assert "this robot's kinds are" in cli("bench", "faults", tmp_path, "--kind", "gremlin").err


def test_short_searches_are_counted_by_their_kind(cli):
    figures = cli("bench", "answers", "--count", "3", "--robot", "pi-zero", "--json").json
    assert (figures["wrong_runs"], sum(group["runs"] for group in figures["groups"].values())) == (0, 3)


@pytest.mark.parametrize(("call", "lie"), [("move", "gave False"), ("hasCheese", "gave False")])
def test_an_answer_that_is_not_true_makes_a_wrong_run(mocker, call, lie):
    mocker.patch.object(Robot, call, return_value=False)
    search = answers.Search(0, load_robot(), hall(1, 2, cheese=(0, 1)), "ideal", None)
    mistake = answers.run(search).mistake
    assert mistake.startswith(call)
    assert mistake.endswith(lie)
