import pytest
from hypothesis import given, settings

from controller import WallMap
from controller.wallmap import dump_map
from hal import Direction
from simulator import load_maze
from simulator.mazes.maze import MazeWarning
from tests.helpers import SAMPLES, mazes
from tests.simulator.mazes.helpers import parse_maze

pytestmark = pytest.mark.filterwarnings("ignore::simulator.mazes.maze.MazeWarning")


@given(mazes().filter(lambda maze: maze.goals))
@settings(max_examples=25)
def test_a_whole_saved_map_is_its_maze(maze):
    assert parse_maze(dump_map(WallMap.of(maze))) == maze


def test_a_saved_maps_unseen_sides_are_walls(load):
    walls = WallMap(2, 2, goals=(1, 1))
    walls.record((0, 0), Direction.UP, False)
    with pytest.warns(MazeWarning, match="taken as walls: 3 in all"):
        assert load(dump_map(walls)).distances() == {(0, 0): 0, (0, 1): 1}
    assert load_maze(SAMPLES / "map-format-1.json").shortest_moves()
