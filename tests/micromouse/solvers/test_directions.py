"""The ways in which a solver may write a direction."""

import pytest


def with_sides(sides, top=""):
    return f"from enum import *\n{top}\ndef find(m): return walk(m.hasCheese, m.move, set(), sides={sides})"


@pytest.mark.parametrize(
    ("sides", "top"),
    [
        ("['UP', 'Right', 'south', ' WEST']", ""),
        ("'NESW'", ""),
        ("list(Way)", "Way = IntEnum('Way', 'NORTH EAST SOUTH WEST')"),
        ("list(Way)", "Way = Enum('Way', dict(UP=(0, 1), RIGHT=(1, 0), DOWN=(0, -1), LEFT=(-1, 0)))"),
        ("[way.value for way in Way]", "Way = Enum('Way', 'up right down left')"),
        ("[Way.UP, Way.RIGHT, Way.DOWN, Way.LEFT]", "class Way: LEFT, RIGHT, UP, DOWN = range(4)"),
        ("[Direction.up, Direction.RIGHT, Direction.Down, Direction.left]", ""),
        ("[(-1, 0), (0, 1), [1, 0], (0, -1)]", ""),
    ],
)
def test_a_direction_goes_the_way_that_it_says(cli, tmp_path, sides, top):
    """The maze is a spiral, so only up, right, down and left in turn lead to the cheese."""
    (maze := tmp_path / "maze.txt").write_text(
        "o---o---o\n|       |\no   o   o\n| S |   |\no---o   o\n| G     |\no---o---o"
    )
    route = "all(m.move(sides[turn]) for turn in (0, 1, 2, 2, 3))"
    (mine := tmp_path / "mine.py").write_text(
        f"from enum import *\n{top}\ndef find(m):\n    sides = {sides}\n    return {route}"
    )
    result = cli("find", maze, "--sim", "grid", "--solver", mine, "--json")
    assert (result.json["correct"], result.json["cell"]) == (True, [0, 0])


def test_steps_may_be_meant_as_x_and_y(verdicts):
    assert verdicts(with_sides("list(STEPS.values())")) == "right"


def test_the_walls_understand_every_direction(cli, solver):
    mine = solver("walls = mouse.walls()", "print('north' in walls, 'WEST' in walls, {'UP', 'S'} - walls)")
    assert cli("find", "practice", "--sim", "grid", "--solver", mine).out == "False True {'UP'}\n"


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        ("range(4)", "direction 0 is ambiguous, since people number the four differently. Map your numbers"),
        ("list(Enum('Way', 'A B C D'))", "the direction <Way.A: 1> is ambiguous"),
        ("['up', (1, 0), 'down', (-1, 0)]", "as steps and as words, which is ambiguous"),
        ("'wdsa'", "as the letters N, E, S and W and as the letters U, R, D and L, which is ambiguous"),
    ],
)
def test_an_ambiguous_direction_is_refused(verdicts, sides, message):
    assert message in verdicts(with_sides(sides))
