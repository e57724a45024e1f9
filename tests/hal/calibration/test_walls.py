"""What beams meet among the walls of a map."""

import math
from itertools import product

import numpy as np
import pytest

from hal import load_robot
from hal.calibration.walls import Beams, Floor, Walls
from hal.estimation.mapping.rays import RayCaster

MAZE = load_robot().maze
CORRIDOR = {(i, j): True for i in (0, 2, 4) for j in (-1, 1)} | {(i, 0): i in (-1, 5) for i in (-1, 1, 3, 5)}
NO_FLOOR = Floor(width=1e-6, pitch=0, height=25, shine=0)


def beams_at(origins, angles):
    return Beams(np.array(origins)[:, None], np.exp(1j * np.array(angles)).reshape(len(origins), -1))


def test_a_beam_reads_as_the_closed_forms_say():
    walls = Walls(MAZE, CORRIDOR)
    beams = beams_at([0j, 20j, 300 + 0j], np.radians([180, 30, 0]))
    thin = walls.cast(beams).hits(beams)
    assert thin.ranged(3, NO_FLOOR) == pytest.approx([84, 128, 144])
    assert thin.reflected(-10, 2) == pytest.approx([94, 138 / 0.5, 154])
    half = math.radians(20)  # with no falloff, the mean of 84 / cos, weighted by cos
    beams = beams_at([0j], math.pi / 2 + half * np.linspace(-0.99, 0.99, 100))
    wide = walls.cast(beams).hits(beams)
    assert wide.ranged(0, NO_FLOOR) == pytest.approx(84 * half / math.sin(half), rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_rays_meet_what_the_robots_own_caster_says(seed):
    random, count = np.random.default_rng(seed), 500
    sides = [site for site in product(range(-7, 8), repeat=2) if sum(site) % 2]
    verdicts = {site: bool(random.random() < 0.5) for site in sides if random.random() < 0.9}
    xs, ys = MAZE.cell * random.integers(-1, 2, (2, count)) + random.uniform(-80, 80, (2, count))
    angles = random.uniform(-math.pi, math.pi, count)
    beams = beams_at(xs + 1j * ys, angles)
    faces = Walls(MAZE, verdicts).cast(beams)
    distances, cosines = faces.hits(beams).axis

    posts = {
        (i + way * (j % 2), j + way * (i % 2))
        for (i, j), is_wall in verdicts.items()
        if is_wall
        for way in (-1, 1)
    }
    caster = RayCaster(MAZE, verdicts, unsure_posts=set(product(range(-7, 8, 2), repeat=2)) - posts)
    compared = 0
    for x, y, angle, block, *found in zip(xs, ys, angles, faces.block[:, 0], distances, cosines, strict=True):
        hit = caster.cast(x, y, angle, reach=10 * MAZE.cell)
        if hit.distance < 2 * MAZE.cell - MAZE.wall:  # a ray is followed over two lines of walls
            assert bool(block) == hit.known
        if block:
            assert hit.known
            assert found == pytest.approx([hit.distance, hit.cos_incidence], rel=1e-5)
            compared += 1
    assert count / 2 < compared < count
