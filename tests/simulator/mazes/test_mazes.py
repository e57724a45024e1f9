import pytest
from hypothesis import given
from hypothesis import strategies as st

from hal import Direction
from simulator import Maze, MazeError, generate_maze, load_maze
from simulator.mazes.mazefile import SHIPPED

sizes, seeds = st.integers(1, 12), st.integers(0, 10_000)


def passages(maze):
    return sum(len(maze.exits(cell)) for cell in maze.cells()) // 2


@given(sizes, sizes, seeds)
def test_without_loops_a_generated_maze_is_a_tree(width, height, seed):
    maze = generate_maze(width, height, seed=seed)
    maze.check_walls()
    assert len(maze.distances()) == width * height == passages(maze) + 1
    assert maze == generate_maze(width, height, seed=seed)


def test_loops_and_seeds_change_the_maze():
    assert passages(generate_maze(loops=0.2)) > 280
    assert generate_maze(seed=1) != generate_maze(seed=2)


@given(st.integers(5, 16), st.integers(5, 16), seeds, st.floats(0, 1))
def test_contest_mazes_keep_the_rules(width, height, seed, loops):
    maze = generate_maze(width, height, seed=seed, loops=loops, contest=True)
    maze.check_walls()
    assert len(maze.distances()) == width * height
    assert maze.exits((0, 0)) == (Direction.UP,)
    assert sum(s.beyond(cell) not in maze.goals for cell in maze.goals for s in maze.exits(cell)) == 1
    for x, y in maze.cells():
        if (x + 1, y + 1) in maze and not {(x, y), (x + 1, y + 1)} <= maze.goals:
            assert not (
                {"up", "right"} <= {*maze.exits((x, y))} and {"down", "left"} <= {*maze.exits((x + 1, y + 1))}
            )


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
