"""Mazes in the forms that other projects use."""

import csv
import json
import re

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from controller import WallMap
from controller.mapfile import dump_map
from hal import Direction
from simulator import MazeError, generate_maze, load_maze
from simulator.mazes.maze import MazeWarning
from simulator.mazes.mazefile import Format, load_readings, parse_maze, write_maze
from tests.helpers import SAMPLES, mazes

pytestmark = pytest.mark.filterwarnings("ignore::simulator.mazes.maze.MazeWarning")

STRANGERS = SAMPLES / "strangers"
EXPECTED = list(csv.DictReader((STRANGERS / "expected.csv").read_text().splitlines()))
GRID = "-O-D\nSO--\n---O\n-O--\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **marks):
        (path := tmp_path / "maze.txt").write_text(text)
        return load_maze(path, **marks)

    return load


def in_signs(grid, signs):
    return grid.translate(str.maketrans("O-SD", signs))


@pytest.mark.parametrize(
    "row", [row for row in EXPECTED if row["must_be"] == "right"], ids=lambda r: r["file"]
)
def test_the_samples_are_read_right(row):
    start = json.loads(row["start"]) if "needs_start" in row["file"] else None
    maze = load_maze(STRANGERS / row["file"], start=start)
    goals = sorted(map(list, maze.goals))
    facts = [
        maze.width,
        maze.height,
        list(maze.start),
        goals,
        maze.inner_walls(),
        maze.shortest_moves() or "",
    ]
    assert list(map(str, facts)) == list(row.values())[1:-1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("x_star_s_e.txt", "line 1: 'S' is no cell.*micromouse reads"),
        ("star_walls_needs_start_1_1.txt", r"line 1: \* marks an exit, but .* 20 cells.*micromouse reads"),
        ("udacity.txt", "line 2: this is a table of numbers.*micromouse reads"),
        ("bad-first-row.csv", "line 2: expected six numbers"),
        ("noouter.txt", "the outer wall is missing"),
        ("blank_row.txt", "line 3: this is a blank line or a row of free cells"),
        ("size_line_needs_start_1_0.txt", "line 2: this looks like a grid of P W"),
        ("two_wall_tables_needs_start_0_0.txt", "line 5: this blank line may part two tables"),
        ("underscores_needs_start_0_0.txt", "line 1: this is drawn with underscores"),
    ],
)
def test_the_other_samples_are_refused_with_their_cause(name, cause):
    with pytest.raises(MazeError, match=re.compile(cause, re.DOTALL)):
        load_maze(STRANGERS / name, start=(1, 1))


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


ROWS = [in_signs(row, "1000") for row in GRID.split()]
TABLES = {
    "plain": ROWS,
    "floats": [",".join(f"{cell}.0" for cell in row) for row in ROWS],
    "savetxt": [" ".join(f"{int(cell):.18e}" for cell in row) for row in ROWS],
    "decimal commas": [";".join(f"{cell},0" for cell in row) for row in ROWS],
    "pandas": [",0,1,2,3", *(f"{y},{','.join(row)}" for y, row in enumerate(ROWS))],
    "column numbers": ["0,1,2,3", *map(",".join, ROWS)],
    "index alone": [f"{y},{','.join(row)}" for y, row in enumerate(ROWS, start=1)],
    "a list": ["maze = [", *(f"    {list(map(int, row))}," for row in ROWS), "]"],
    "a named list": f"maze = {[list(map(int, row)) for row in ROWS]}".replace("], ", "],\n    ").split("\n"),
    "one line": [json.dumps([list(map(int, row)) for row in ROWS])],
    "strings": [f"grid = {ROWS}"],
    "numpy": str(np.array([list(map(float, row)) for row in ROWS])).split("\n"),
    "matlab": [f"A = [{'; '.join(map(' '.join, ROWS))}];"],
    "matlab in rows": ("[" + ";\n ".join(map(" ".join, ROWS)) + "]").split("\n"),
    "semicolons at the ends": [",".join(row) + ";" for row in ROWS],
    "with its size": ["4 4", *map(" ".join, ROWS)],
}


@pytest.mark.parametrize("table", TABLES)
def test_a_grid_of_digits_from_any_program(load, table):
    with pytest.warns(MazeWarning, match="1 is taken for a wall"):
        assert load("\n".join(TABLES[table]), start=(0, 2), goals=(3, 3)) == parse_maze(GRID)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ('maze = [\n    "#####",\n    "#S E#",\n    "#####"\n]', "OOOOO\nOS-DO\nOOOOO"),
        ("grid = [['S', ' ', '#'],\n        ['#', ' ', 'E']]", "S-O\nO-D"),
        ("m = [\n [1,1,1],\n ['S',0,1],  # start\n [1,0,'E'],\n]\n", "OOO\nS-O\nO-D"),
        ("m = {\n {1,1,1}, // top\n {S,0,1},\n {1,0,E}\n};\n", "OOO\nS-O\nO-D"),
        ('m = [\n "#S##",\n "#  #",\n "##E#",  # the exit\n]\n', "OSOO\nO--O\nOODO"),
        ('"S", #, #\n".", ., E\n', "SOO\n--D"),
        (",0,1,2\n0,S,0,1\n1,0,0,E", "S-O\n--D"),
        ("1,1,1,1,1,1\n1,S,0,0,E,1\n1,1,1,1,1,1", "OOOOOO\nOS--DO\nOOOOOO"),
        ("10\nS00000000E\n" + "0000000001\n" * 9, "S--------D\n" + "---------O\n" * 9),
        ("goals = {7,7},{7,8},{8,7},{8,8}\nE E E S\n-O-D\nS---", "-O-D\nS---"),
    ],
)
def test_more_habits(text, plain):
    assert parse_maze(text) == parse_maze(plain)


def test_two_grids_are_not_joined_in_silence(load):
    with pytest.warns(MazeWarning, match="line 3 is blank"):
        load("S-O\n---\n\n-O-\n--D\n")


def test_named_columns_may_stand_among_others():
    assert parse_maze("name,W,S,E,N,,Y,X\nhome,1,1,1,0,7,0,0\ngoal,1,0,1,1,8,1,0\n").distances()[0, 1] == 1


def test_a_note_that_names_some_columns_leaves_a_sound_table_readable():
    table = "0 0 1 1 1 1\n"
    assert parse_maze(f"x y n\n{table}X Y N E\n") == parse_maze(table)


def test_six_digits_a_row_may_be_a_grid(load):
    assert load("0 1 0 0 0 0\n0 0 0 1 1 0\n", start=(0, 0)) == parse_maze("-O----\nS--OO-\n")


@pytest.mark.parametrize(
    "heading", [",X,Y,N,E,S,W", "Unnamed: 0,X,Y,N,E,S,W", '"","X","Y","N","E","S","W"', ""]
)
@pytest.mark.parametrize("number", ["{}", "{}.0"])
def test_lines_of_numbers_with_an_index(heading, number):
    maze = generate_maze(50, 45, seed=1)  # the index passes the largest X
    rows = [line.split() for line in write_maze(maze, Format.NUM).decode().splitlines()]
    lines = [",".join([str(index), *map(number.format, row)]) for index, row in enumerate(rows)]
    assert parse_maze("\n".join([heading, *lines])).openings == maze.openings


@pytest.mark.parametrize("byte", ["0x{:02X}", "{}", "0b{:04b}u"])
def test_a_c_array(byte):
    maze = load_maze("contest")
    data = write_maze(maze, Format.BINARY)
    columns = ["{" + ", ".join(map(byte.format, data[at : at + 16])) + "}, // 16" for at in range(0, 256, 16)]
    text = (
        "/* int old[] = {1, 2};\n+---+\n|   |\n+---+ */\nint size[] = {16, 16};\nchar maze[16][16] = {\n"
        + "\n".join(columns)
        + "\n};"
    )
    assert parse_maze(text).openings == maze.openings


def test_each_case_of_the_puzzle_has_its_budget():
    path = STRANGERS / "count_luck_two_cases.txt"
    assert [(case.maze.width, case.budget) for case in load_readings(path, None, None)] == [(3, 0), (5, 1)]
    with pytest.warns(MazeWarning, match="2 cases; this is the first"):
        assert load_maze(path).width == 3


def test_unseen_walls_are_open_but_never_the_outer_wall(load):
    with pytest.warns(MazeWarning, match="taken as open: 2 in all"):
        maze = load("+ . +---+\n|   . G .\n+ . +---+\n. S |   |\n+---+---+\n")
    assert maze == parse_maze("+---+---+\n|     G |\n+   +---+\n| S |   |\n+---+---+\n")


@given(mazes().filter(lambda maze: maze.goals))
@settings(max_examples=25)
def test_a_whole_saved_map_is_its_maze(maze):
    assert parse_maze(dump_map(WallMap.of(maze))) == maze


def test_a_saved_maps_unseen_sides_are_walls(load):
    walls = WallMap(2, 2, goals=(1, 1))
    walls.record((0, 0), Direction.UP, False)
    with pytest.warns(MazeWarning, match="taken as walls: 3 in all"):
        assert load(dump_map(walls)).distances() == {(0, 0): 0, (0, 1): 1}
    assert load_maze(SAMPLES / "map-format-1.json").shortest_moves()


@settings(max_examples=300)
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


DRAWING = "o---o---o\n| x   y |\no---o---o\n| S   G |\no---o---o\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DRAWING.replace("o---o", "o===o", 1), "line 1: the outer wall"),
        ("*****\n*M..*\n*****\n", r"line 1: \* marks an exit"),
        ("#####\n#S.E#\n#   #\n#####\n", "both blanks and dots"),
        ("#####\n#S E#\n#  #\n#####\n", "line 3: this row has 4 cells"),
        ("#S###\n\n ##E#\n#####\n", "line 2: this is a blank line or a row"),
        ("2,3,1\n0,0,0\n0,1,0\n", "line 1: '2' is no cell"),
        ("#DIV/0!,0,1\n0,0,1\nS,0,0\n", "line 1: '#' is no cell"),
        ("X,Y,N,E,S,W\n#N/A,0,1,1,1,1\n", "line 2: expected six numbers"),
        ("X,Y,N,E,S,W\n", "followed by no row"),
        (",X,Y,N,E,S\n0,0,0,1,1,1\n", "line 1: this table lacks one of the columns"),
        ("10,0,1\n0,10,1\n", "line 1: '10' is no cell"),
        ("0,1,0\n0,0,0\n", "no start; mark one with S, or give --start"),
        ("0 1 0 0 0 0\n0 0 0 1 1 0\n", "or, if this is a grid of 0 and 1, give --start"),
        ("char m[] = {\n14, 8,\n8, 300" + ", 9" * 20 + "};", "line 3: '300' is no byte"),
        ("char m[] = {14" + ", 8" * 20, "256 bytes, not 21"),
        ("Input: .....\n.XXX.\nM.X.*\n", "line 1: 'I' is no cell"),
        ("+---+---+  Maze 1\n|     G |  by me\n+---+---+\n| S     |\n+---+---+\n", "line 1: a note stands"),
        (",,,,\nS,#,#,#,E\n#,#,#,#,#\n", "line 1: this is a blank line or a row"),
        ("#####\n#S#E#\n# # #\n     \n", "line 4: this is a blank line or a row"),
        ("S,,1\n1,,E\n", "line 1: a cell of this row is empty"),
        ("S0000\n0000E\nlllll\n", "line 3: 'L' is no cell"),
        ("1\n1 2\nM*\nK = 2\n", "line 4: expected the budget"),
        ("2\n1 2\nM*\n0\n", "line 1: .*2 cases, but the file ends after 1"),
        ("1\n1 2\nM*\n0\n1 2\nM*\n0\n", "line 5: .*one more case"),
        ("1\n2 2\nM*\n...\n0\n", "line 4: expected a row of 2 cells"),
        ("2\n1 2\nM*\n1 2\nM*\n", "line 4: expected the budget of case 1"),
        (dump_map(WallMap(2, 2, (1, 1))).replace("?", ".", 1), "checksum is wrong"),
        (" _ _\n| |_|\n|_ _|\n", "underscores.*micromouse reads"),
        ("┌─┬─┐\n│ │ │\n└─┴─┘\n", "box-drawing"),
        ("█████\n█ █ █\n█████\n", "a grid of █"),
        ("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "no text"),
        ('{"walls": []}', "JSON, but no map"),
        ("Notes\n\n-----\n\nMore notes\n", "found no maze"),
        ("#" * 200_000, "line 1: .*at most 2000 cells"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, cause):
    with pytest.raises(MazeError, match=re.compile(cause, re.DOTALL)):
        parse_maze(text)


def test_a_start_on_a_1_puts_the_digits_in_doubt(load):
    with pytest.raises(MazeError, match=r"line 2: the start .* lies on a 1.*swap the digits"):
        load("0,1,1\n1,1,0\n", start=(0, 0))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#####\n#S  #\n\n# #E#\n#####\n", "line 3: this is a blank line or a row"),
        ("#S#\n   \n# #\n   \n#E#\n", "line 2: this is a blank line or a row"),
        ("#S#\n\n#E#\n", "line 2: this is a blank line or a row"),
        ("10\n10\nwwww\nwppw\nwwww\n", "line 3: this looks like a grid of p w"),
        ("W P W\nP P W\nW W W\n100\n", "line 1: this looks like a grid of P W"),
        ("101\n█████\n█ █ █\n█████\n", "line 2: this looks like a grid of █"),
        ("10\nwall path wall\npath path wall\n", "line 1: found no maze"),
        ("h = [[0, 1], [1, 0]]\nv = [[0, 0], [0, 1]]\n", "line 2: a second list"),
        ("h = [[0, 1],\n     [1, 0]]\nv = [[0, 0],\n     [0, 1]]\n", "line 3: a second list"),
        ("[[[0, 1], [1, 0]], [[0, 0], [0, 1]]]\n", "line 1: a second list"),
        ("H = [0 1; 1 0];\nV = [0 0; 0 1];\n", "line 2: a second list"),
        ("0,1,0\n1,0,0\n\n\n0,0,1\n1,1,0\n", "line 3: this blank line may part two tables"),
        (" _ _ _\n|_   _|\n.......\n|_ _ _|\n", "line 1: this is drawn with underscores"),
        ("+-+-+\n|S G|\n+-+-+\n\n#####\n#S E#\n#####\n", "line 5: this looks like a grid"),
    ],
    ids=lambda value: value[:20],
)
def test_a_part_of_a_file_is_not_taken_for_its_maze(load, text, cause):
    with pytest.raises(MazeError, match=cause):
        load(text, start=(0, 0))


@pytest.mark.parametrize(
    "note",
    [
        "====\nMAZE\n====",
        "########\n# MAZE #\n########",
        "(0, 0)\n(1, 1)\n(1, 0)",
        "x = 11\ny = 11\nz = 11",
        "2.2.22\n3.2.22\n2.3.22",
        "7 7\n7 8\n8 8",
        "| Maze |",
    ],
)
def test_notes_that_repeat_themselves_are_still_notes(note):
    assert parse_maze(f"{note}\n\n+-+-+-+-+-+-+\n|S         G|\n+-+-+-+-+-+-+\n").shortest_moves() == 5


def test_a_size_that_the_grid_has_not_is_mentioned(load):
    with pytest.warns(MazeWarning, match="line 1 .* not the size of this 4 x 4 grid"):
        load(f"5 4\n{GRID}")
