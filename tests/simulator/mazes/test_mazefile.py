import textwrap
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import MazeError, generate_maze, load_maze
from simulator.mazes.mazefile import Format, losses, read_maze, write_maze
from tests.helpers import mazes
from tests.simulator.mazes.helpers import parse_maze

DRAWING = "o---o---o\n|     G |\no   o---o\n| S     |\no---o---o\n"
BLOCKS = "-O-D\nS---\n"
NUMBERS = "0 0 0 0 1 1\n0 1 1 1 0 1\n1 0 1 1 1 0\n1 1 1 1 1 1\n"
FORMS = {
    "drawing": DRAWING,
    "blocks": BLOCKS,
    "numbers": NUMBERS,
    "narrow": "+-+-+\n|  G|\n+ +.+\n|S  |\n+-+-+\n",
    "hashes": "#######\n#S#  E#\n#   # #\n#######\n",
    "digits": "0,1,0,0,0,0,E\nS,0,0,0,1,1,0\n",
    "puzzle": "2\n2 3\nM.X\nX.*\n0\n1 2\n*M\n0\n",
}

HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "title and notes": lambda text: f"Final, 2019 - Köln\n{text}\nDrawn from a photo.\n".encode("cp1252"),
    "underlined title": lambda text: f"A small maze\n------------\n{text}".encode(),
    "short words": lambda text: f"```\n2024\nDoor\n{text}Good\n```\n".encode(),
    "flush first line": lambda text: textwrap.indent(text, "    ").lstrip().encode(),
    "indented": lambda text: textwrap.indent(text, "\t").encode(),
    "lower case": lambda text: text.lower().encode(),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
@pytest.mark.filterwarnings("ignore::simulator.mazes.maze.MazeWarning")
def test_a_file_as_people_save_it_is_the_same_maze(tmp_path, text, habit):
    (path := tmp_path / "maze.txt").write_bytes(HABITS[habit](text))
    assert load_maze(path) == parse_maze(text)


def test_a_note_may_quote_a_wall():
    assert parse_maze(DRAWING + "o---o is a wall\n") == parse_maze(DRAWING)


def test_block_grids_in_both_alphabets():
    maze = parse_maze(BLOCKS)
    assert maze == parse_maze(".X.*\nM...\n") == parse_maze("- O - D\nS - - -\n")
    assert maze.start == (0, 0)
    assert maze.goals == {(3, 1)}
    assert maze.shortest_moves() == 4


@pytest.mark.parametrize(
    "text",
    [
        "X,Y,N,E,S,W\n" + NUMBERS.replace(" ", ",") + ",,,,,\n",
        NUMBERS.replace(" ", "\t"),
        "y x north east south west\n0 0 0 0 1 1\n1 0 1 1 0 1\n0 1 1 1 1 0\n1 1 1 1 1 1\n",
    ],
    ids=["commas", "tabs", "columns"],
)
def test_numbers_from_a_spreadsheet(text):
    assert parse_maze(text) == parse_maze(NUMBERS)


@pytest.mark.parametrize("text", ["+--+--+\n|   G |\n+  +--+\n|S    |\n+--+--+\n", DRAWING.replace("o", ".")])
def test_other_posts_and_narrow_cells(text):
    assert parse_maze(text) == parse_maze(DRAWING)


@given(mazes(), st.sampled_from([form for form in Format if form is not Format.BINARY]))
def test_each_format_round_trips_or_says_what_it_loses(maze, form):
    back = read_maze(data := write_maze(maze, form))
    assert (back == maze) == (not losses(maze, data))
    assert back.openings == maze.openings or form is Format.BLOCKS
    assert read_maze(write_maze(back, form)) == back


@pytest.mark.parametrize("seed", range(16))
def test_binary_round_trips_whatever_its_upper_bits_hold(seed):
    data = write_maze(maze := generate_maze(seed=seed, loops=0.3), Format.BINARY)
    assert read_maze(data) == read_maze(bytes(byte | seed << 4 for byte in data)) == maze
    assert data[0] & 12 == 12


@settings(max_examples=150)
@given(
    st.sampled_from(
        [
            *(write_maze(load_maze("practice"), f) for f in Format if f != "binary"),
            write_maze(load_maze("contest"), Format.BINARY),
        ]
    ),
    st.lists(
        st.tuples(
            st.integers(0, 300),
            st.integers(0, 9),
            st.one_of(st.binary(max_size=3), st.text("o+-| \n.SGD019", max_size=3).map(str.encode)),
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_a_damaged_file_gives_a_sound_maze_or_our_own_error(data, damage):
    for at, cut, insert in damage:
        at %= len(data) + 1
        data = data[:at] + insert + data[at + cut :]
    with suppress(MazeError):
        read_maze(data).check_walls()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("-O-D  top row\n-O--\nS---\n", "line 1: 'T' is no cell"),
        ("-O-D--\nS-----\n-0--\n", "line 3: '0' is no cell"),
        ("-O-D\nS---\nXX--\n", "line 3: 'X' is no cell"),
        ("-O-D-\nS----\n\N{EM DASH}\N{EM DASH}O\n", "line 3: .* is no cell"),
        ("-O-D\nS-O-\n\n----\nnotes\n", "line 4: .*a rule or a row"),
        (NUMBERS.replace("1 0 1 1 1 0", "1 0 1 1 1 1"), r"line 1: cell \(0, 0\) is open right"),
        (NUMBERS.replace("1 0 1 1 1 0\n", ""), r"cell \(1, 0\) of 2 x 2 is missing"),
        (NUMBERS.replace("1 1 1 1 1 1", "1 1 1 1 1"), "line 4: expected six numbers"),
        (NUMBERS + "1 1 1 1 1 2\n", "line 5: .*four times 0 or 1"),
        (NUMBERS + "2000 0 1 1 1 1\n", "line 5: .*at most 2000"),
        ("S" + "-" * 2000, "1 to 2000 cells"),
        ("\x01" * 255, "256 bytes, not 255"),
        ("hello", "found n"),
        ("o---o abc\n|abc\n", "line 2: the drawing ends without its outer wall"),
        (DRAWING.replace("G", "S"), "line 4: a second start"),
        (DRAWING.replace("G |", "G  |"), "line 2: .*ragged"),
        (DRAWING.replace("G |", "G|"), "line 2: .*does not line up"),
        (DRAWING.replace("G", "?"), r"line 2: cell \(1, 1\) holds '\?'"),
        ("-O-D\nS---\n-----\n", "line 3: this row has 5 cells"),
        ("-O-D\n----\n", "no start"),
        ("SOD\n-O-\n--- # the bottom row\n", "line 3: '#' is no cell"),
        ("S-O\n--O\n00D\n", "line 3: '0' is no cell"),
        ("Maze\n----\nSOOD\n", "line 2: .*underline or a row"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_broken_files_are_refused_with_file_line_and_cause(tmp_path, text, cause, encoding):
    (path := tmp_path / "maze.txt").write_text(text, encoding)
    with pytest.raises(MazeError, match=rf"maze\.txt: .*{cause}"):
        load_maze(path)


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(MazeError, match="folder"):
        load_maze(tmp_path)
    with pytest.raises(MazeError, match=r"no such file.*practice"):
        load_maze(tmp_path / "nothing.txt")
