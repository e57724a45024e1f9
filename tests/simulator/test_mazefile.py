import textwrap

import pytest
from hypothesis import given

from simulator import MazeError, load_maze
from simulator.formats import drawing
from simulator.mazefile import parse_maze
from tests.helpers import mazes

DRAWING = "o---o---o\n|     G |\no   o---o\n| S     |\no---o---o\n"
BLOCKS = "-O-D\nS---\n"

HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "title and notes": lambda text: f"Final, 2019 - Köln\n{text}\nDrawn from a photo.\n".encode("cp1252"),
    "underlined title": lambda text: f"A small maze\n------------\n{text}".encode(),
    "indented": lambda text: textwrap.indent(text, "\t").encode(),
    "lower case": lambda text: text.lower().encode(),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("text", [DRAWING, BLOCKS], ids=["drawing", "blocks"])
def test_a_file_as_people_save_it_is_the_same_maze(tmp_path, text, habit):
    (path := tmp_path / "maze.txt").write_bytes(HABITS[habit](text))
    assert load_maze(path) == parse_maze(text)


def test_block_grids_in_both_alphabets():
    maze = parse_maze(BLOCKS)
    assert maze == parse_maze(".X.*\nM...\n") == parse_maze("- O - D\nS - - -\n")
    assert (maze.start, maze.goals, maze.shortest_moves()) == ((0, 0), {(3, 1)}, 4)


@given(mazes().filter(lambda maze: maze.goals))
def test_drawings_round_trip(maze):
    assert parse_maze(drawing.write(maze)) == maze


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("hello", "found n"),
        (DRAWING.replace("G", "S"), "line 4: a second start"),
        (DRAWING.replace("G |", "G  |"), "line 2: .*ragged"),
        (DRAWING.replace("| S", "  S"), "line 4: a gap in the outer wall"),
        (DRAWING.replace("o   o", "o . o"), "line 3: .*not yet seen"),
        (DRAWING.replace("G", "?"), r"line 2: cell \(1, 1\) holds '\?'"),
        ("-O-D\nS---\n-----\n", "line 3: this row has 5 cells"),
        ("-O-D\n----\n", "no start"),
        ("SOD\n-O-\n--- # the bottom row\n", "line 3: '#' is no cell"),
        ("S-O\n--O\n00D\n", "line 3: '0' is no cell"),
        ("Maze\n----\nSOOD\n", "line 2: .*underline or a row"),
    ],
)
def test_broken_files_are_refused_with_file_line_and_cause(tmp_path, text, cause):
    (path := tmp_path / "maze.txt").write_text(text)
    with pytest.raises(MazeError, match=rf"maze\.txt: .*{cause}"):
        load_maze(path)


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(MazeError, match="folder"):
        load_maze(tmp_path)
    with pytest.raises(MazeError, match=r"no such file.*practice"):
        load_maze(tmp_path / "nothing.txt")
