"""The maze as built, and rays and bodies in it."""

import math
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from hal import load_robot
from simulator import Maze
from simulator.conditions import IDEAL, STANDARD
from simulator.physics.arena import Arena
from simulator.physics.block import Block
from tests.helpers import hall, mazes

ROBOT = load_robot()


def blocks(arena):
    sites = product(range(-1, 2 * arena.maze.width), range(-1, 2 * arena.maze.height))
    return [block for i, j in sites if (i % 2 or j % 2) and (block := arena.block((i, j)))]


def corners(block):
    """As complex numbers, in order round the block."""
    centre, along = complex(block.x, block.y), complex(block.cos, block.sin)
    signs = (1, 1), (-1, 1), (-1, -1), (1, -1)
    return [centre + along * complex(i * block.half_length, j * block.half_width) for i, j in signs]


def crossings(block, x, y, angle):
    """The distance and the cosine of incidence wherever a ray crosses one of the block's four edges."""
    points = [
        (corner - complex(x, y)) / complex(math.cos(angle), math.sin(angle)) for corner in corners(block)
    ]
    for a, b in zip(points, points[1:] + points[:1], strict=True):
        if a.imag * b.imag < 0 and (distance := a.real + (b - a).real * a.imag / (a - b).imag) > 0:
            yield distance, abs((a - b).imag) / abs(a - b)


@given(mazes(largest=4), st.integers(0, 999), st.sampled_from([1, 3]), st.randoms(use_true_random=True))
def test_a_ray_meets_the_first_edge_of_any_wall_or_post(maze, seed, times, random):
    arena = Arena(maze, ROBOT.maze, STANDARD.times(times), seed)
    for _ in range(20):
        x, y = (index * arena.pitch + random.uniform(-76, 76) for index in maze.start)
        angle, sight = random.uniform(0, math.tau), random.uniform(50, 800)
        met = [hit for block in blocks(arena) for hit in crossings(block, x, y, angle) if hit[0] < sight]
        echo = arena.cast(x, y, angle, sight)
        assert echo[:2] == approx(min(met)) if met else echo is None


def test_a_ray_passes_through_the_gap_beside_a_post():
    arena = Arena(hall(1, 1), ROBOT.maze, replace(IDEAL, post_gap=1))
    assert arena.cast(82.9, 0, math.pi / 2, 1000) == approx((84, 1, 1))
    assert arena.cast(83.5, 0, math.pi / 2, 1000) is None


def test_posts_are_off_the_grid_and_walls_run_between_them():
    arena = Arena(hall(1, 200), ROBOT.maze, replace(STANDARD, odd_walls=0), 1)
    posts = [arena.block((1, 2 * row - 1)) for row in range(201)]
    across = [post.x - arena.pitch / 2 for post in posts]
    along = [post.y - (row - 0.5) * arena.pitch for row, post in enumerate(posts)]
    for errors in across, along:
        assert 1.4 < max(errors) <= 1.5
        assert 1.4 < -min(errors) <= 1.5
    walls = [arena.block((1, 2 * row)) for row in range(200)]
    for wall, below, above in zip(walls, posts, posts[1:], strict=False):
        reach = (wall.half_length + 1 + 6) * complex(wall.cos, wall.sin)
        assert complex(wall.x, wall.y) + reach == approx(complex(below.x, below.y))
        assert complex(wall.x, wall.y) - reach == approx(complex(above.x, above.y))
    brightness = [wall.brightness / arena.brightness for wall in walls]
    assert (min(brightness), max(brightness)) == approx((0.92, 1.08), abs=0.004)


def test_a_huge_maze_is_built_only_where_it_is_seen():
    arena = Arena(Maze(2000, 2000, bytes(2000 * 2000)), ROBOT.maze, STANDARD)
    far = 1999 * arena.pitch
    assert arena.cell_at(far, far) == (1999, 1999)
    assert arena.cast(far, far, 0, 1000)[0] == approx(84, abs=2)
    assert arena.block.cache_info().currsize < 10


@pytest.mark.parametrize(
    ("x", "y", "degrees", "gap"),
    [
        (0, 0, 90, 84 - 55),
        (-40, 0, 90, 2),
        (0, -50, 90, -2),
        (0, 0, 45, 84 - (55 + 42) / math.sqrt(2)),
    ],
)
def test_clearance_in_a_closed_cell(x, y, degrees, gap):
    assert Arena(hall(1, 1), ROBOT.maze).clearance(ROBOT.body, x, y, math.radians(degrees)) == approx(gap)


def test_the_gap_between_blocks_is_the_same_from_either():
    square, diamond = Block(0, 0, 1, 0, 5, 5), Block(20, 0, math.sqrt(0.5), math.sqrt(0.5), 5, 5)
    assert (square.gap(diamond), diamond.gap(square)) == approx((15 - 5 * math.sqrt(2),) * 2)
