import math

from hypothesis import given
from hypothesis import strategies as st

from hal import load_robot
from simulator.arena import Arena
from tests.helpers import mazes


def boxes(arena):
    """Left, right, bottom and top of every wall and post."""
    for i in range(-1, 2 * arena.maze.width):
        for j in range(-1, 2 * arena.maze.height):
            if (i % 2 or j % 2) and arena.is_solid((i, j)):
                dx, dy = 6 if i % 2 else 84, 6 if j % 2 else 84
                yield 90 * i - dx, 90 * i + dx, 90 * j - dy, 90 * j + dy


def ray(solids, x, y, angle):
    nearest, ux, uy = math.inf, math.cos(angle) or 1e-12, math.sin(angle) or 1e-12
    for left, right, bottom, top in solids:
        xs, ys = sorted([(left - x) / ux, (right - x) / ux]), sorted([(bottom - y) / uy, (top - y) / uy])
        if 0 < (entry := max(xs[0], ys[0])) <= min(xs[1], ys[1]):
            nearest = min(nearest, entry)
    return nearest


@given(mazes(largest=3), st.floats(-70, 70), st.floats(-70, 70), st.floats(0, math.tau))
def test_a_cone_sees_what_a_dense_fan_of_rays_sees(maze, x, y, angle):
    arena, spread = Arena(maze, load_robot().maze), math.radians(9)
    x, y, solids = x + 180 * maze.start[0], y + 180 * maze.start[1], list(boxes(arena))
    fan = min(ray(solids, x, y, angle + spread * step / 100) for step in range(-100, 101))
    echo = arena.nearest(x, y, angle, spread, 200)
    assert -1.5 < (echo[0] if echo else 200) - min(fan, 200) < 1e-6
