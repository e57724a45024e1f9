"""Somebody's own search, graded by `bench find`."""

import csv
import re
import shlex
import shutil
from contextlib import chdir

import pytest

from micromouse.bench import grades
from simulator.mazes.mazefile import SHIPPED
from tests.helpers import EXAMPLES

SOLVERS = EXAMPLES / "solvers"
FLOOD_FILL = SOLVERS / "flood_fill.py"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "mazes").mkdir()
    shutil.copy(SHIPPED["practice"], folder)
    return folder


@pytest.fixture
def in_this_process(mocker):
    mocker.patch.object(grades, "run_all", lambda job, tasks, title: list(map(job, tasks)))


@pytest.mark.parametrize("cores", ["one", pytest.param("all", marks=pytest.mark.soak)])
def test_a_class_is_graded_and_no_solver_spoils_another(request, cli, solver, folder, tmp_path, cores):
    if cores == "one":
        request.getfixturevalue("in_this_process")
    names = {
        "=cmd.py": ["1 / 0"],
        "asks.py": ["return input()"],
        "broken.py": ["("],
        "chatty.py": ["print('{')", "return False"],
        "quits.py": ["exit()"],
    }
    for name, body in names.items():
        solver(*body, name=name)
    with chdir(tmp_path):
        options = ["--solver", FLOOD_FILL, "--solver", ".", "--sim", "grid", "--csv", "grades.csv", "--json"]
        result = cli("bench", "find", folder, *options)
    marks = {each["solver"]: each for each in result.json["solvers"]}
    assert result.status == 1
    assert list(marks) == ["our find", str(FLOOD_FILL), *names]
    right = [(each["right_with_cheese"], each["right_without_cheese"]) for each in marks.values()]
    assert right == [(1, 1), (1, 1), (0, 0), (0, 0), (0, 0), (0, 1), (0, 0)]
    assert result.json["skipped"][0].startswith("mazes: a folder")
    assert marks["asks.py"]["first_problem"].startswith("asks.py, line 2: EOFError")
    assert marks["broken.py"]["first_problem"].startswith("broken.py, line 2: SyntaxError")
    assert marks["chatty.py"]["prints_at"] == "chatty.py, line 2"
    row = list(csv.DictReader((tmp_path / "grades.csv").read_text().splitlines()))[2]
    assert row["solver"] == "'=cmd.py"
    assert row["right"] == "0"
    assert row["first_problem"][:9] == "'=cmd.py,"


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.soak
def test_the_table_has_robot_time_beside_ours_and_each_command_repeats_its_run(cli, solver, folder):
    copy = solver("return ours(mouse)", top="from controller import find as ours\n")
    hasty = solver("return False", name="hasty.py")
    (folder / "practice.txt").write_text("S-D")
    out = cli("bench", "find", folder, "--solver", copy, "--solver", hasty).out
    assert re.search(r"mine\.py +1 of 1 +1 of 1 +3\.0 \(1\.00\) +\d+\.\d s \(1\.00\) +0\n", out)
    (command,) = re.findall(r"^    micromouse (find .*)", out, re.MULTILINE)
    assert "but the cheese can be reached" in cli(*shlex.split(command)).out


@pytest.mark.usefixtures("in_this_process")
def test_a_solver_that_only_hangs_is_spared_the_other_mazes(cli, solver, folder, mocker):
    for name in "abc":
        shutil.copy(SHIPPED["practice"], folder / f"{name}.txt")
    options = ["--solver", solver("import time", "time.sleep(60)"), "--idle", 0.1, "--sim", "grid", "--json"]
    results = cli("bench", "find", folder, *options).json["solvers"][1]["results"]
    assert ["not tried" in each["problem"] for each in results] == [False] * 6 + [True] * 2
