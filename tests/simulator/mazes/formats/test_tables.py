import json

import numpy as np
import pytest

from simulator import generate_maze
from simulator.mazes.maze import MazeWarning
from simulator.mazes.mazefile import Format, write_maze
from tests.simulator.mazes.helpers import parse_maze

pytestmark = pytest.mark.filterwarnings("ignore::simulator.mazes.maze.MazeWarning")
GRID = "-O-D\nSO--\n---O\n-O--\n"


def in_signs(grid, signs):
    return grid.translate(str.maketrans("O-SD", signs))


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


def test_named_columns_may_stand_among_others():
    assert parse_maze("name,W,S,E,N,,Y,X\nhome,1,1,1,0,7,0,0\ngoal,1,0,1,1,8,1,0\n").distances()[0, 1] == 1


def test_a_note_that_names_some_columns_leaves_a_sound_table_readable():
    table = "0 0 1 1 1 1\n"
    assert parse_maze(f"x y n\n{table}X Y N E\n") == parse_maze(table)


@pytest.mark.parametrize(
    "heading", [",X,Y,N,E,S,W", "Unnamed: 0,X,Y,N,E,S,W", '"","X","Y","N","E","S","W"', ""]
)
@pytest.mark.parametrize("number", ["{}", "{}.0"])
def test_lines_of_numbers_with_an_index(heading, number):
    maze = generate_maze(12, 9, seed=1)
    rows = [line.split() for line in write_maze(maze, Format.NUM).decode().splitlines()]
    lines = [",".join([str(index), *map(number.format, row)]) for index, row in enumerate(rows)]
    assert parse_maze("\n".join([heading, *lines])).openings == maze.openings


def test_an_index_may_pass_the_largest_x():
    maze = generate_maze(50, 45, seed=1)
    rows = write_maze(maze, Format.NUM).decode().splitlines()
    assert parse_maze("\n".join(f"{index} {row}" for index, row in enumerate(rows))).openings == maze.openings
