import pytest

from simulator import load_maze
from tests.helpers import EXAMPLES, SAMPLES, timeline_of

OPEN_ENDED = SAMPLES / "strangers" / "entrance_and_exit.txt"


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
    assert status == 0
    assert "cannot keep the goal" in err
    assert "marks no goal" in cli("maze", "show", path).err
    assert cli("maze", "convert", "contest", path).status == 2
    assert load_maze(path).width == 3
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
    status, out, _ = cli("maze", *arguments)
    assert status == 2
    assert out == ""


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
    assert result.status == 1
    assert result.json == {
        "legal": False,
        "gaps": 0,
        "start_walls": 2,
        "goal_entrances": 1,
        "bare_posts": [[0, 1], [0, 2]],
        "unreachable_cells": 5,
        "solvable": True,
        "wall_following": ["left", "right"],
    }
    assert "cannot be reached." in cli("maze", "check", EXAMPLES / "cheese-walled-off.txt").out


def test_gaps_are_shown_and_break_the_rules(cli, tmp_path):
    drawn = cli("maze", "show", OPEN_ENDED, "--svg", svg := tmp_path / "maze.svg").out.splitlines()
    assert drawn[:7] == OPEN_ENDED.read_text().replace("+", "o").splitlines()
    assert [stroke in svg.read_text() for stroke in ("M-0.5 2.5h1", "M0.5 2.5h1")] == [False, True]
    assert cli("maze", "show", OPEN_ENDED, "--json").json["gaps"] == [[[0, 0], "down"], [[2, 2], "up"]]
    assert "NO  The outer wall has 2 gaps" in cli("maze", "check", OPEN_ENDED).out


def test_a_log_and_its_page_keep_the_gaps(cli, tmp_path):
    log = tmp_path / "run.jsonl"
    assert cli("find", OPEN_ENDED, "--sim", "grid", "--log", log).status == 0
    walls = timeline_of(log).facts["truth"]
    assert [site in walls for site in [(0, -1), (2, -1), (4, 5), (2, 5)]] == [False, True, False, True]
