import csv
import json
import re

import pytest

from controller import WallMap
from controller.wallmap import dump_map
from simulator import MazeError, load_maze
from simulator.mazes.maze import MazeWarning
from simulator.mazes.mazefile import Format, load_readings, write_maze
from tests.helpers import SAMPLES
from tests.simulator.mazes.helpers import parse_maze

pytestmark = pytest.mark.filterwarnings("ignore::simulator.mazes.maze.MazeWarning")
STRANGERS = SAMPLES / "strangers"
EXPECTED = list(csv.DictReader((STRANGERS / "expected.csv").read_text().splitlines()))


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
