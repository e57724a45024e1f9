import re
import shlex
import shutil

import pytest

from hal import Robot, load_robot
from hal.config.load import read_robot_file
from hal.model.route import SpeedRun
from micromouse.bench import answers, scale
from micromouse.bench.commands import app
from micromouse.bench.grades import grades_csv
from micromouse.bench.harness import Report
from micromouse.run.racing import RaceResult
from simulator.mazes.mazefile import SHIPPED
from tests.helpers import EXAMPLES, hall

pytestmark = pytest.mark.usefixtures("one_process")


@pytest.fixture
def tiny(tmp_path):
    """A folder with one maze of two cells."""
    (folder := tmp_path / "my mazes").mkdir()
    (folder / "tiny.txt").write_text("S-D")
    return folder


def test_the_help_sets_the_maintainers_commands_apart(cli):
    for_users, for_maintainers = cli("bench", "--help").out.split("Commands for maintainers:")
    assert re.findall(r"^  (\w+)  ", for_users, re.MULTILINE) == ["find", "race"]
    listed = re.findall(r"^  (\w+)  ", for_maintainers, re.MULTILINE)
    assert set(listed) == {command.name for command in app.registered_commands} - {"find", "race"}


def test_the_table_has_a_line_for_each_figure(cli, tiny):
    result = cli("bench", "find", tiny, "--no-large", "--honesty")
    assert result.status == 0
    assert re.search(
        r"Clean runs, solvable mazes \(pi-zero, physics, standard\) +1 of 1 \(100.0%\)", result.out
    )
    assert re.search(r"Heading error, root mean square +\d\.\d\d°", result.out)


def test_a_wrong_answer_is_a_failure(cli, tiny, mocker):
    mocker.patch("micromouse.run.search.find", return_value=False)
    result = cli("bench", "find", tiny, "--sim", "grid", "--no-large", "--json")
    assert result.status == 1
    assert result.json["wrong_answers"] == 1
    assert result.json["failures"][0]["problem"] == "wrong answer: the cheese can be reached"


@pytest.mark.parametrize("command", [["find", "--no-large"], pytest.param(["race"], marks=pytest.mark.soak)])
def test_conditions_reach_a_benchmark_and_the_command_that_repeats_it(cli, tmp_path, tiny, command):
    (flat := tmp_path / "flat battery.toml").write_text('base = "ideal"\nbattery = [0.7, 0.7]')
    (failure,) = cli("bench", *command, tiny, "--conditions", flat, "--json").json["failures"]
    again = cli(*shlex.split(failure["command"])[1:], "--json").json
    assert "battery" in failure["problem"]
    assert again["fault"] == failure["problem"]
    assert again["correct"] is None


@pytest.mark.soak
def test_bench_sets_the_peers_beside_its_figures(cli, tmp_path):
    (folder := tmp_path / "set").mkdir()
    shutil.copy(EXAMPLES / "cheese-reachable.txt", folder / "a.txt")
    shutil.copy(EXAMPLES / "cheese-walled-off.txt", folder / "b.txt")
    (peers := tmp_path / "peers.csv").write_text("maze,peer,total\nset/a.txt,other,31\nelse/a.txt,other,99\n")
    figures = cli("bench", "race", folder, "--peers", peers, "--json").json
    assert figures["solvable"] == 1
    assert figures["clean"] == 1
    assert figures["failures"] == []
    assert figures["peers"] == {"other": {"mazes": 1, "cells": 31}}
    assert figures["driven_over_planned"] == pytest.approx(1, abs=0.05)


@pytest.mark.soak
def test_figures(cli, tmp_path):
    for maze in EXAMPLES.glob("*.txt"):
        shutil.copy(maze, tmp_path)
    result = cli("bench", "find", tmp_path, "--no-large", "--json")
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
    assert result.status == 1
    assert len(result.json["skipped"]) == 1
    assert cli(*shlex.split(failure["command"])[1:], "--json").json["fault"] == failure["problem"]


@pytest.mark.parametrize(("first_ended", "in_time"), [(20, 1), (601, 0)])
def test_every_speed_run_is_counted_and_the_best_only_in_time(cli, tiny, mocker, first_ended, in_time):
    runs = [
        SpeedRun(5.0, 0, 5, ended=first_ended),
        SpeedRun(4.0, 1, 4, ended=640),
        SpeedRun(None, 0, 4, ended=660),
    ]
    result = RaceResult(None, runs=runs)
    mocker.patch("micromouse.bench.race.run_race", return_value=result)
    mocker.patch("micromouse.bench.race.plan", return_value=None)  # timing large mazes is slow
    figures = cli("bench", "race", tiny, "--json").json
    assert figures["clean"] == in_time
    assert figures["speed_runs"] == 3
    assert figures["clean_speed_runs"] == 1


def test_large_mazes_are_measured():
    scale.measure(report := Report(), (20,))
    assert [(row["job"], row["side"]) for row in report.figures["large"]] == [("find", 20), ("compass", 20)]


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


@pytest.mark.soak
def test_an_injected_fault_is_counted(cli, tmp_path):
    shutil.copy(SHIPPED["contest"], tmp_path)  # long enough for the fault to strike
    figures = cli("bench", "faults", tmp_path, "--json").json
    assert figures["kinds"]["blocked wheel"] == dict.fromkeys(
        ["runs", "without_contact", "faults", "named", "explained"], 1
    )


def test_the_grades_spell_out_what_a_terminal_would_obey():
    table = grades_csv([{"solver": "=a\x1b[2J.py", "runs": -1, "first_problem": "\tb\x9b\x07"}])
    assert table.splitlines()[1] == r"'=a\x1b[2J.py,-1,\tb\x9b\x07"


def test_only_the_kind_of_fault_that_is_asked_for_is_injected(cli, tmp_path):
    shutil.copy(SHIPPED["contest"], tmp_path)
    figures = cli("bench", "faults", tmp_path, "--kind", "carried", "--json").json
    assert list(figures["kinds"]) == ["carried"]
    assert figures["kinds"]["carried"].items() >= {"runs": 1, "faults": 1, "named": 1}.items()
    assert "this robot's kinds are" in cli("bench", "faults", tmp_path, "--kind", "gremlin").err


def test_short_searches_are_counted_by_their_kind(cli):
    figures = cli("bench", "answers", "--count", "1", "--robot", "pi-zero", "--json").json
    assert figures["wrong_runs"] == 0
    assert sum(group["runs"] for group in figures["groups"].values()) == 1


@pytest.mark.parametrize(("call", "lie"), [("move", "gave False"), ("hasCheese", "gave False")])
def test_an_answer_that_is_not_true_makes_a_wrong_run(mocker, call, lie):
    mocker.patch.object(Robot, call, return_value=False)
    search = answers.Search(0, load_robot(), hall(1, 2, cheese=(0, 1)), "ideal", None)
    mistake = answers.run(search).mistake
    assert mistake.startswith(call)
    assert mistake.endswith(lie)
