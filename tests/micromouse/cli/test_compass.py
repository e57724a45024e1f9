import pytest

from tests.helpers import EXAMPLES

THREE = EXAMPLES / "compass-three.txt"


@pytest.mark.parametrize(
    ("options", "enough"),
    [([], True), ([2], False), ([3], True), ([4], True), ([3, "--exact"], True), ([4, "--exact"], False)],
)
def test_budget(cli, options, enough):
    result = cli("compass", THREE, "--json", *(["--budget", *options] if options else []))
    assert result.status == int(not enough)
    assert result.json["needed"] == 3
    assert result.json["enough"] == enough


def test_no_way_out(cli):
    result = cli("compass", EXAMPLES / "cheese-walled-off.txt", "--budget", 99, "--json")
    assert result.status == 1
    assert result.json["needed"] is None
    assert result.json["enough"] is False


def test_the_drawing_marks_each_use(cli):
    assert cli("compass", THREE).out.split("S start")[0].count("*") == 3


def test_exact_needs_a_budget(cli):
    assert cli("compass", THREE, "--exact").status == 2


def test_each_case_of_the_puzzle_is_held_against_its_own_budget(cli, tmp_path):
    (puzzle := tmp_path / "input.txt").write_text("2\n2 3\nM.X\nX.*\n3\n2 5\n*X..M\n...X.\n0\n")
    status, out, _ = cli("compass", puzzle)
    assert status == 1
    assert "Is 3 enough? Yes." in out
    assert "Is 0 enough? No." in out
    cases = cli("compass", puzzle, "--json").json["cases"]
    assert [(case["needed"], case["budget"], case["enough"]) for case in cases] == [
        (0, 3, True),
        (1, 0, False),
    ]
    assert cli("compass", puzzle, "--budget", 1).status == 0
    assert not any(case["enough"] for case in cli("compass", puzzle, "--exact", "--json").json["cases"])
    assert "2 cases; this is the first" in cli("maze", "show", puzzle).err
