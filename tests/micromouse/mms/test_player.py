"""Our algorithms, connected straight to a game."""

import math
from collections import deque
from itertools import pairwise

import pytest
from hypothesis import given, settings

from controller import find
from hal.model.grid import middle
from micromouse.mms.game import Game
from micromouse.mms.mouse import MmsMouse
from micromouse.mms.player import play_mms
from micromouse.mms.terrain import MazeTerrain
from simulator import Maze, generate_maze, load_maze
from tests import flood_fill
from tests.helpers import mazes


def game_in(maze):
    return Game(maze.width, maze.height, MazeTerrain(maze))


def connected(game, sent=None, reset_after=()):
    replies, sent = deque(), [] if sent is None else sent

    def send(line):
        sent.append(line)
        game.reset_pressed |= len(sent) in reset_after
        replies.extend(filter(None, [game.execute(line)]))

    return MmsMouse(send, replies.popleft)


@settings(max_examples=40)
@given(mazes(largest=7).filter(lambda maze: max(maze.width, maze.height) > 2))
def test_solve_never_crashes_and_looks_only_at_its_own_cell(maze):
    maze = Maze(maze.width, maze.height, maze.openings, goals=middle(maze.width, maze.height))
    game, sent = game_in(maze), []
    assert play_mms(connected(game, sent)) == game.score.solved == (maze.shortest_moves() is not None)
    assert game.crashes == 0
    assert {line for line in sent if line.startswith("wall")} <= {
        "wallFront",
        "wallLeft",
        "wallRight",
        "wallBack",
    }
    assert "ackReset" not in sent


@pytest.mark.soak
def test_solve_beats_the_flood_fill(mocker):
    ours = theirs = 0
    for seed in range(3):
        maze = generate_maze(seed=seed, loops=0.1, contest=True)
        play_mms(connected(game := game_in(maze)))
        ours += game.score.stats()["score"]
        mocker.patch.object(flood_fill, "ask", (game := game_in(maze)).execute)
        flood_fill.main()
        theirs += game.score.stats()["score"]
    assert ours < 0.9 * theirs


@pytest.mark.parametrize("moment", [10, 100, 250, -1])
def test_solve_honours_reset_and_draws(moment):
    maze, calm, sent = load_maze("small"), [], []
    play_mms(connected(game_in(maze), calm))
    game = game_in(maze)
    assert play_mms(connected(game, sent, [moment % len(calm)]))
    assert sent.count("ackReset") == 1
    assert game.crashes == 0
    assert game.cell in maze.goals
    assert {"setWall", "setColor"} <= {line.split()[0] for line in sent}


def test_plain_find_drives_mms():
    game = game_in(load_maze("small"))
    assert find(connected(game))
    assert game.score.solved
    assert game.crashes == 0


def test_our_route_has_no_gap_on_a_diagonal():
    game, sent = game_in(load_maze("contest")), []
    play_mms(connected(game, sent))
    cells = [tuple(map(int, line.split()[1:3])) for line in sent if line.startswith("setColor")]
    assert "turnLeft45" in sent
    assert all(math.dist(*pair) == 1 for pair in pairwise(cells))
    assert cells[0] == (0, 0)
    assert cells[-1] == game.cell
