"""The maze as built, and rays and bodies in it."""

import math
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from hal import Direction
from simulator import IDEAL, STANDARD, Maze, load_maze
from simulator.physics.arena import Arena
from simulator.physics.world import World
from tests.helpers import hall, mazes
from tests.simulator.helpers import CAR, ROBOT, span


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


@settings(max_examples=40)
@given(mazes(largest=4), st.integers(0, 999), st.sampled_from([1, 3]), st.randoms(use_true_random=True))
def test_a_ray_meets_the_first_edge_of_any_wall_or_post(maze, seed, times, random):
    arena = Arena(maze, ROBOT.maze, STANDARD.times(times), seed)
    for _ in range(20):
        x, y = (index * arena.pitch + random.uniform(-76, 76) for index in maze.start)
        angle, sight = random.uniform(0, math.tau), random.uniform(50, 800)
        met = [hit for block in blocks(arena) for hit in crossings(block, x, y, angle) if hit[0] < sight]
        echo = arena.cast(x, y, angle, sight)
        assert (echo and echo[:2]) == (approx(min(met)) if met else None)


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
    assert span(brightness) == approx((0.92, 1.08), abs=0.004)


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


def test_a_card_covers_its_square_and_no_more():
    cards = World(hall(1, 2, cheese=(0, 1)), ROBOT, 0, IDEAL).cards
    cards.size, cards.offset = 76, (10, -15)
    assert [cards.cover(x, 165) for x in (-29, -27, 47, 49)] == [False, True, True, False]
    assert [cards.cover(10, y) for y in (-15, 126, 128, 202, 204)] == [False, False, True, True, False]


def test_one_wall_in_fifty_is_dark_and_one_is_bright():
    arena = Arena(hall(1, 2000), ROBOT.maze, replace(STANDARD, brightness_spread=0))
    factors = Counter(
        round(arena.block((1, 2 * row)).brightness / arena.brightness, 2) for row in range(2000)
    )
    assert dict(factors) == {0.5: approx(40, abs=15), 1: approx(1920, abs=25), 1.5: approx(40, abs=15)}


@pytest.mark.parametrize("way", Direction)
def test_a_maze_that_is_turned_has_that_way_up(way):
    maze = replace(load_maze("practice"), start=(1, 1), gaps=frozenset({((0, 0), Direction.DOWN)}))
    turned = maze.facing(way)
    turned.check_walls()
    assert (Direction.UP in turned.exits(turned.start)) == (way in maze.exits(maze.start))
    assert turned.shortest_moves() == maze.shortest_moves()
    assert [side.beyond(cell) in turned for cell, side in turned.gaps] == [False]
    assert turned.facing(list(Direction)[-list(Direction).index(way)]) == maze


def test_a_post_is_absent_only_inside_the_goal():
    arena = World(load_maze("contest"), ROBOT).arena
    assert [(i, j) for i in range(-1, 32, 2) for j in range(-1, 32, 2) if not arena.is_solid((i, j))] == [
        (15, 15)
    ]


def test_a_round_body_turns_freely_beside_a_wall_and_touches_it_at_its_radius():
    world = World(hall(1, 1), CAR, 0, replace(STANDARD, post_spread=0, pitch_spread=0))
    gaps = [world.arena.clearance(CAR.body, 50, 0, heading) for heading in (0, 0.8, 2)]
    assert gaps == approx([144 - 50 - 85] * 3)
