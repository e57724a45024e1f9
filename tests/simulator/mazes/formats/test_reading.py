"""Entrances and exits in the outer wall."""

import random
from dataclasses import replace

import pytest

from hal import Direction
from simulator import GridMouse, Maze, MazeError, generate_maze, load_maze
from simulator.mazes.maze import MazeWarning
from simulator.mazes.mazefile import Format, losses, parse_drawing, read_maze, write_maze
from tests.helpers import SAMPLES
from tests.simulator.mazes.helpers import parse_maze

UP, RIGHT, DOWN, LEFT = Direction
ENTRANCE_AND_EXIT = SAMPLES / "strangers" / "entrance_and_exit.txt"


@pytest.mark.filterwarnings("error")
def test_gaps_at_the_start_and_the_goal_need_no_word():
    maze = load_maze(ENTRANCE_AND_EXIT)
    assert maze.gaps == {((0, 0), DOWN), ((2, 2), UP)}
    assert not GridMouse(maze).move("down")


def test_rows_that_are_open_to_the_outside():
    maze = Maze.from_rows([[{"left", "right"}, {"left", "up"}]])
    assert maze.gaps == {((0, 0), LEFT), ((1, 0), UP)}
    assert maze.exits((0, 0)) == (RIGHT,)
    assert maze.inner_walls() == 0


@pytest.mark.parametrize(
    ("text", "gaps"),
    [
        ("+---+---+\n  S   G\n+---+---+\n", {((0, 0), LEFT), ((1, 0), RIGHT)}),
        ("+ +-+\n|G  |\n+-+ +\n|S\n+-+-+\n", {((0, 1), UP), ((1, 0), RIGHT)}),
        ("  +--+--+\n\n  +  +--+\n  |S   G|\n  +--+--+\n", {((0, 1), LEFT), ((1, 1), RIGHT)}),
        (".   .---.\n| S   G |\n.---.---.\n", {((0, 0), UP)}),
        ("0 0 1 0 1 0\n1 0 1 1 1 0\n", {((0, 0), LEFT)}),
    ],
)
def test_gaps_as_people_write_them(text, gaps):
    assert parse_maze(text).gaps == gaps


@pytest.mark.parametrize("form", [Format.DRAWING, Format.PLUS, Format.NUM, Format.BINARY])
@pytest.mark.parametrize("seed", range(3))
def test_formats_keep_gaps(form, seed):
    maze, rng = generate_maze(seed=seed), random.Random(seed)
    maze = replace(maze, gaps=frozenset((rng.choice(maze.border(side)), side) for side in Direction))
    data = write_maze(maze, form)
    assert read_maze(data) == maze
    assert losses(maze, data) == []
    if form is Format.BINARY:
        assert read_maze(bytes(byte | 0x40 for byte in data)) == maze


def test_blocks_say_that_they_lose_gaps():
    maze = load_maze(ENTRANCE_AND_EXIT)
    assert "gaps in the outer wall" in losses(maze, write_maze(maze, Format.BLOCKS))[-1]


@pytest.mark.parametrize("size", [1, 3])
def test_our_own_drawing_may_have_no_outer_wall(size):
    maze = Maze.from_rows([[set(Direction)] * size] * size, cheese=(0, 0))
    assert parse_drawing(write_maze(maze, Format.DRAWING).decode()) == maze


@pytest.mark.parametrize(
    ("form", "lines_a_row", "side"), [(Format.DRAWING, 2, "bottom"), (Format.NUM, 16, "right")]
)
def test_a_file_that_is_cut_off_is_refused(form, lines_a_row, side):
    lines = write_maze(load_maze("contest"), form).splitlines(keepends=True)
    for rows in range(1, 16):
        with pytest.raises(MazeError, match=f"{side} side, as if the file were cut off"):
            read_maze(b"".join(lines[: -rows * lines_a_row]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("+-+-+-+\n| |   |\n+ +-+ +\n", "no way leads from one of its gaps to the other"),
        ("+-+-+-+-+-+-+\n|           |\n+ + +-+-+ +-+\n", "3 gaps, and none is marked as the start"),
        ("+ +-+-+\n|     |\n+ + + +\n", "3 of its 3 cells have no wall"),
        ("+ + +\n S|G\n+-+ +\n", "the outer wall is missing"),
        ("+-+-+\n|S G|\n+-+\n", "line 3: .* ragged"),
    ],
)
def test_what_is_no_entrance(text, cause):
    with pytest.raises(MazeError, match=cause):
        parse_maze(text)


OPEN_ENDED = "+---+   +\n|       |\n+   +---+\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"      G\n{OPEN_ENDED}  S\n", "line 1: 'G' stands outside"),
        (f"{OPEN_ENDED}  ^\n  s\n", "line 5: 's' stands outside"),
        (f"    exit\n{OPEN_ENDED}start\n", "line 1: 'exit' stands outside"),
        ("+---+   +\n| S   G |\n+   +---+\n  G\n", "line 4: 'G' stands outside"),
        ("+ S +---+\n|       |\n+---+ G +\n", "line 1: 'S' stands in a row of posts"),
        ("+---+\n| S |\n+ G +\n", "line 3: 'G' stands in a row of posts"),
    ],
)
def test_a_mark_in_no_cell_is_refused(text, cause):
    with pytest.raises(MazeError, match=cause):
        parse_maze(text)


def test_labels_and_a_legend_may_go_with_marks():
    drawing = "+---+   +\n| S   G |\n+   +---+\n"
    assert parse_maze(f"    exit\n{drawing}start\nS = start\nG - goal\n") == parse_maze(drawing)


def test_a_gap_that_no_mark_explains_is_mentioned(tmp_path):
    (path := tmp_path / "maze.txt").write_text("o---o---o\n| G     |\no---o   o\n")
    with pytest.warns(MazeWarning, match=r"gap at the bottom of cell \(1, 0\)"):
        load_maze(path)


def test_six_digits_a_row_with_a_start_are_a_grid_and_no_cell_with_gaps(tmp_path):
    (path := tmp_path / "maze.txt").write_text("0 0 0 1 1 0\n0 0 0 1 1 0\n")
    with pytest.warns(MazeWarning, match="1 is taken for a wall"):
        assert load_maze(path, start=(0, 0)).width == 6
