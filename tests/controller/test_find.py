import pytest
from hypothesis import given, settings

from controller import MoveLimitError, find
from hal import RobotFault
from simulator import GridMouse, Maze, load_maze
from tests.helpers import EXAMPLES, hall, mazes


class Spy:
    """Offers nothing but the two calls."""

    def __init__(self, maze):
        self._mouse, self.log = GridMouse(maze), []
        self.hasCheese = self._mouse.hasCheese

    def move(self, direction):
        self.log.append((self._mouse.cell, direction, moved := self._mouse.move(direction)))
        return moved


def reachable(maze):
    cells = {maze.start}
    for _ in range(maze.width * maze.height):
        cells |= {side.beyond(cell) for cell in cells for side in maze.exits(cell)}
    return cells


@pytest.mark.parametrize(
    ("name", "found", "cell"), [("cheese-reachable", True, (3, 4)), ("cheese-walled-off", False, (0, 0))]
)
def test_examples(name, found, cell):
    mouse = GridMouse(load_maze(EXAMPLES / f"{name}.txt"))
    assert find(mouse) == found
    assert mouse.cell == cell


@given(mazes())
def test_answer_and_final_cell_agree_with_brute_force(maze):
    mouse, cells = GridMouse(maze), reachable(maze)
    found = find(mouse)
    assert found == bool(cells & maze.goals)
    assert mouse.cell in (maze.goals if found else {maze.start})
    assert mouse.moves <= 2 * (len(cells) - 1)
    assert found or mouse.moves == 2 * (len(cells) - 1)


@settings(max_examples=40)
@given(mazes())
def test_no_wall_is_tried_twice_from_either_side_and_runs_repeat(maze):
    first, second = Spy(maze), Spy(maze)
    find(first), find(second)
    walls = [frozenset([cell, side.beyond(cell)]) for cell, side, moved in first.log if not moved]
    assert len(walls) == len(set(walls))
    assert first.log == second.log


def test_depth_needs_no_recursion():
    assert find(GridMouse(hall(2000, 2, cheese=(1999, 0))))


def test_maze_from_rows_of_plain_strings():
    mouse = GridMouse(Maze.from_rows([[{"down", "right"}, {"left"}], [{"up"}, set()]], cheese=(1, 1)))
    assert find(mouse)
    assert mouse.cell == (1, 1)


def test_refused_step_back_is_a_fault():
    class Trapped:
        answers = iter([True, False, False, False, False])

        def move(self, direction):
            return next(self.answers)

        def hasCheese(self):
            return False

    with pytest.raises(RobotFault, match=r"step back \(down\) from \(0, 1\)"):
        find(Trapped())


def test_move_limit_ends_an_endless_search():
    class Outdoors:
        moves = 0

        def move(self, direction):
            self.moves += 1
            return True

        def hasCheese(self):
            return False

    mouse = Outdoors()
    with pytest.raises(MoveLimitError, match="50 moves"):
        find(mouse, max_moves=50)
    assert mouse.moves == 50


def test_move_limit_that_is_just_enough():
    assert find(GridMouse(hall(1, 3, cheese=(0, 2))), max_moves=2)


def test_a_move_that_forgets_to_answer_is_not_taken_for_a_wall():
    mouse = Spy(hall(1, 2))
    mouse.move = lambda direction: None
    with pytest.raises(TypeError, match="returned None"):
        find(mouse)
