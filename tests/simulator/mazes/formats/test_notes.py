import pytest

from simulator import MazeError
from tests.simulator.mazes.helpers import parse_maze

pytestmark = pytest.mark.filterwarnings("ignore::simulator.mazes.maze.MazeWarning")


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
