"""What a user is told of the function that has been run, and of what has been assumed."""

import csv
import shutil

import pytest

from micromouse.bench import smallest
from simulator.mazes.mazefile import SHIPPED
from tests.micromouse.solvers.pieces import (
    STEPS,
    USUAL,
    WALK,
)

RIGHT = STEPS + WALK + USUAL
HASTY = RIGHT.replace("return walk(", "return self.hasCheese() and walk(")
PLAIN = "def find(mouse): return False"
ASSUMED = "its position counts from the start and can be negative, and only move moves it."


@pytest.fixture
def find(cli, tmp_path):
    def run(text, *options):
        (mine := tmp_path / "mine.py").write_text(text, "utf-8")
        return cli("find", "practice", "--sim", "grid", "--solver", mine, *options)

    return run


def test_find_names_the_function_unless_it_is_a_plain_find(find):
    assert find(RIGHT).out.endswith("micromouse ran Mouse.find.\n")
    assert find(RIGHT, "--json").json["function"] == "Mouse.find"
    assert "micromouse ran" not in find(PLAIN).out
    assert "function" not in find(PLAIN, "--json").json


@pytest.mark.parametrize(
    "text",
    [HASTY, RIGHT.replace("return walk(", "return 1 / 0 and walk("), RIGHT.replace("set()", "1 / 0")],
    ids=["a wrong answer", "a fault", "a constructor that fails"],
)
def test_find_says_what_it_has_assumed_after_any_failure(find, text):
    _, out, err = find(text)
    said = " ".join((out + err).split())
    assert "micromouse ran Mouse.find with our mouse's move and hasCheese" in said
    assert ASSUMED in said


@pytest.mark.usefixtures("one_process")
def test_the_grades_and_the_pages_say_so_too(cli, hand_in, tmp_path, mocker):
    mocker.patch.object(smallest, "EVERY_MAZE_UP_TO", 1)
    folder = hand_in(".", {"hasty.py": HASTY, "plain.py": PLAIN, "right.py": RIGHT, "Maze.java": ""})
    (mazes := tmp_path / "mazes").mkdir()
    shutil.copy(SHIPPED["practice"], mazes)
    outputs = ["--csv", table := tmp_path / "grades.csv", "--feedback", tmp_path / "pages"]
    out = cli("bench", "find", mazes, "--solver", folder, "--sim", "grid", *outputs).out
    assert (" ".join(out.split()).count(ASSUMED), out.count("Mouse.find")) == (1, 3)

    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))[1:]
    functions = {row["solver"].removeprefix(str(folder))[1:]: row["function"] for row in rows}
    assert functions == {"hasty.py": "Mouse.find", "plain.py": "", "right.py": "Mouse.find", "Maze.java": ""}
    pages = {path.stem: path.read_text("utf-8") for path in (tmp_path / "pages").iterdir()}
    assert {name for name, page in pages.items() if "micromouse ran Mouse.find" in page} == {"hasty", "right"}
    assert {name for name, page in pages.items() if ASSUMED in page} == {"hasty"}
    assert "The search must be in a Python file." in pages["Maze"]
