import pytest

from simulator import load_maze
from tests.helpers import EXAMPLES


def test_show(cli):
    shown = cli(
        "maze", "show", "practice", "--start", "2,1", "--goal", "0,0", "--goal", "(0, 1)", "--json"
    ).json
    wanted = {
        "width": 3,
        "height": 3,
        "start": [2, 1],
        "goals": [[0, 0], [0, 1]],
        "inner_walls": 4,
        "shortest_moves": 4,
    }
    assert wanted.items() <= shown.items()


def test_convert_says_what_is_lost_and_overwrites_only_when_told(cli, tmp_path):
    status, _, err = cli("maze", "convert", "practice", path := tmp_path / "a.num")
    assert (status, "cannot keep the goal" in err) == (0, True)
    assert "marks no goal" in cli("maze", "show", path).err
    assert (cli("maze", "convert", "contest", path).status, load_maze(path).width) == (2, 3)
    assert cli("maze", "convert", "contest", path, "--force").err == ""
    assert load_maze(path) == load_maze("contest")


@pytest.mark.parametrize(
    "arguments",
    [
        ["convert", "practice", "x.maz"],
        ["convert", "practice", "--to", "binary"],
        ["show", "practice", "--goal", "3,0"],
        ["generate", "--size", "2001x2"],
    ],
    ids=" ".join,
)
def test_refusals(cli, arguments):
    assert cli("maze", *arguments)[:2] == (2, "")


def test_a_generated_contest_maze_passes_the_check(cli, tmp_path):
    assert (
        cli(
            "maze", "generate", path := tmp_path / "m.maz", "--to", "binary", "--contest", "--loops", 0.3
        ).status
        == 0
    )
    assert cli("maze", "check", path).status == 0


def test_check_reports_each_rule(cli, tmp_path):
    (path := tmp_path / "m.txt").write_text("--D\n--O\nS-O\nOO-\n")
    result = cli("maze", "check", path, "--json")
    assert (result.status, result.json) == (
        1,
        {
            "legal": False,
            "start_walls": 2,
            "goal_entrances": 1,
            "bare_posts": [[0, 1], [0, 2]],
            "unreachable_cells": 5,
            "solvable": True,
            "wall_following": ["left", "right"],
        },
    )
    assert "cannot be reached." in cli("maze", "check", EXAMPLES / "cheese-walled-off.txt").out
