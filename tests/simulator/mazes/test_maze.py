import pytest

from simulator import Maze, MazeError, load_maze
from simulator.mazes.mazefile import SHIPPED


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_mazes_can_be_solved(name):
    assert load_maze(name).shortest_moves()


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], {}, "1 to 2000 cells"),
        ([[{"right"}, set()]], {}, r"\(0, 0\) is open right, but \(1, 0\) has a wall"),
        ([[set()], [set(), set()]], {}, "row 2 has 2 cells"),
        ([[{"north"}]], {}, "should be a set of up, right, down, left"),
        ([[set()]], {"start": (1, 0)}, r"start \(1, 0\) lies outside"),
        ([[set()]], {"cheese": (0, -1)}, "goal .* lies outside"),
    ],
)
def test_bad_rows_are_named(rows, options, cause):
    with pytest.raises(MazeError, match=cause):
        Maze.from_rows(rows, **options)
