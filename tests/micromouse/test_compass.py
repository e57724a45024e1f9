import pytest

from tests.helpers import EXAMPLES

THREE = EXAMPLES / "compass-three.txt"


@pytest.mark.parametrize(
    ("options", "enough"),
    [([], True), ([2], False), ([3], True), ([4], True), ([3, "--exact"], True), ([4, "--exact"], False)],
)
def test_budget(cli, options, enough):
    result = cli("compass", THREE, "--json", *(["--budget", *options] if options else []))
    assert (result.status, result.json["needed"], result.json["enough"]) == (int(not enough), 3, enough)


def test_no_way_out(cli):
    result = cli("compass", EXAMPLES / "cheese-walled-off.txt", "--budget", 99, "--json")
    assert (result.status, result.json["needed"], result.json["enough"]) == (1, None, False)


def test_the_drawing_marks_each_use(cli):
    assert cli("compass", THREE).out.split("S start")[0].count("*") == 3


def test_exact_needs_a_budget(cli):
    assert cli("compass", THREE, "--exact").status == 2
