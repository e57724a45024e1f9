from hypothesis import given, settings
from hypothesis import strategies as st

from hal import Direction
from simulator import generate_maze

sizes, seeds = st.integers(1, 12), st.integers(0, 10_000)


def passages(maze):
    return sum(len(maze.exits(cell)) for cell in maze.cells()) // 2


@settings(max_examples=40)
@given(sizes, sizes, seeds)
def test_without_loops_a_generated_maze_is_a_tree(width, height, seed):
    maze = generate_maze(width, height, seed=seed)
    maze.check_walls()
    assert len(maze.distances()) == width * height == passages(maze) + 1
    assert maze == generate_maze(width, height, seed=seed)


def test_loops_and_seeds_change_the_maze():
    assert passages(generate_maze(loops=0.2)) > 280
    assert generate_maze(seed=1) != generate_maze(seed=2)


@settings(max_examples=40)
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
