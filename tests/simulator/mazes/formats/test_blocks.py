import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from simulator import MazeError
from simulator.mazes.maze import MazeWarning
from tests.simulator.mazes.helpers import parse_maze

pytestmark = pytest.mark.filterwarnings("ignore::simulator.mazes.maze.MazeWarning")
GRID = "-O-D\nSO--\n---O\n-O--\n"


def in_signs(grid, signs):
    return grid.translate(str.maketrans("O-SD", signs))


@pytest.mark.parametrize("signs", ["# SE", "#.SE", "# AB", "#.SG", "10SE", "X.M*"])
@pytest.mark.parametrize("between", ["", " ", ",", "\t"])
def test_a_grid_is_the_same_in_any_signs(signs, between):
    walled = ["O" * 6, *(f"O{row}O" for row in GRID.split()), "O" * 6]
    text = "\n".join(between.join(in_signs(row, signs)) for row in walled)
    assert parse_maze(f"# A maze\n{text}") == parse_maze("\n".join(walled))


def test_blanks_at_the_edges_are_free_cells(load):
    grid = "OOOOOO\n--O---\nOS--DO\nOOOOOO\n"
    assert load(in_signs(grid, "# SE")) == parse_maze(grid)
    with pytest.warns(MazeWarning, match="line 2 is short"):
        assert load("######\n  #\n#S  E#\n######\n") == parse_maze(grid)
    open_on_the_right = "OOO-\nOS-O\nO-D-\nOOO-\n"
    assert load(in_signs(open_on_the_right, "# SE")) == parse_maze(open_on_the_right)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("  S#\n  ##\n   E\n", "every row begins with blanks"),
        (" ###\n S #\n ###\n E #\n ###\n", "every row begins with blanks"),
        ("#S  \n##  \nE   \n", "every row ends with blanks"),
        ("S#\n#  #\n  #E\n", "this row has 2 cells"),
    ],
)
def test_free_columns_are_not_taken_for_a_margin(text, cause):
    with pytest.raises(MazeError, match=f"line 1: {cause}"):
        parse_maze(text)


def test_a_first_row_that_ends_in_free_cells_is_not_indented():
    assert parse_maze("S#  \n   #\n  #E\n") == parse_maze("SO--\n---O\n--OD\n")


@pytest.mark.parametrize("rows", [["#S###", "#   #", "###E#"], ["#####", "S   E", "#####"]])
def test_the_margins_of_a_walled_grid_make_no_difference(rows):
    assert parse_maze("".join(f"   {row}  \n" for row in rows)) == parse_maze("\n".join(rows))


@pytest.mark.parametrize("signs", ["#.SE", "# SE", "10SE", "O-SD"])
@pytest.mark.parametrize("strange", ["xxxx", "wwpw", "????", "~~+~"])
@pytest.mark.parametrize(("between", "line_end"), [("", "\n"), (",", "\n"), ("", "\n\n")])
def test_an_edge_row_of_other_signs_is_no_note(signs, strange, between, line_end):
    grid = in_signs("S--O/-O-O/O-OD", signs).split("/")
    for rows in ([strange, *grid], [*grid, strange]):
        with pytest.raises(MazeError, match="is no cell"):
            parse_maze(line_end.join(map(between.join, rows)))


def test_two_grids_are_not_joined_in_silence(load):
    with pytest.warns(MazeWarning, match="line 3 is blank"):
        load("S-O\n---\n\n-O-\n--D\n")


def test_six_digits_a_row_may_be_a_grid(load):
    assert load("0 1 0 0 0 0\n0 0 0 1 1 0\n", start=(0, 0)) == parse_maze("-O----\nS--OO-\n")


@pytest.mark.parametrize(
    "text", ["111\n1SE\n1?", "IGOO\nOS-O\nO-DO", "OOOO\nOS-O\nOODl", "0-e-|\noso-\n-ooo\no-d-"]
)
def test_an_edge_row_with_two_mistakes_is_no_note(text):
    with pytest.raises(MazeError, match="is no cell"):
        parse_maze(text)


@pytest.mark.parametrize("title", ["10 x 10", "SMALL", "by Sam", "m1.txt"])
def test_a_title_as_long_as_a_row_is_still_a_title(title):
    grid = "######\n#S..E#\n######\n"
    assert parse_maze(f"{title}\n\n{grid}") == parse_maze(grid)


@settings(max_examples=150)
@given(
    signs=st.sampled_from(["O-SD", "X.M*", "x.m*", "# SE", "#.AB", "10SE"]),
    edge=st.sampled_from([0, -1]),
    slips=st.dictionaries(st.integers(0, 6), st.sampled_from("seSEgG*@+2x|_w?"), min_size=1, max_size=3),
)
@example(signs="x.m*", edge=0, slips={3: "s"})
def test_a_first_or_last_row_is_never_dropped(signs, edge, slips):
    rows = in_signs("OOOOOOO\nOS-O-DO\nO-----O\nOOOOOOO", signs).split("\n")
    rows[edge] = "".join(slips.get(x, sign) for x, sign in enumerate(rows[edge]))
    try:
        assert parse_maze("\n".join(rows)).height == 4
    except MazeError as error:
        assert re.match(r"line \d", str(error))  # noqa: PT017 (either outcome will do)


def test_a_start_on_a_1_is_refused_since_1_may_mean_a_free_cell(load):
    with pytest.raises(MazeError, match=r"line 2: the start .* lies on a 1.*swap the digits"):
        load("0,1,1\n1,1,0\n", start=(0, 0))


def test_a_size_that_the_grid_has_not_is_mentioned(load):
    with pytest.warns(MazeWarning, match="line 1 .* not the size of this 4 x 4 grid"):
        load(f"5 4\n{GRID}")
