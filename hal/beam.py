"""Where a sensor's cone would meet the posts and walls of a maze, if they were all there.

Positions are in mm from the centre of cell (0, 0). A `Site` counts half cells from there: cells are at
(even, even), posts at (odd, odd), and walls between them.
"""

import math
from typing import NamedTuple

from hal.config import MazeSection
from hal.grid import STEPS, Cell, Direction

Site = tuple[int, int]


def wall_site(cell: Cell, side: Direction) -> Site:
    dx, dy = STEPS[side]
    return 2 * cell[0] + dx, 2 * cell[1] + dy


def is_post(site: Site) -> bool:
    return bool(site[0] & site[1] & 1)


def sites_around(site: Site) -> tuple[Site, ...]:
    i, j = site
    return (i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)


class Echo(NamedTuple):
    distance: float
    site: Site
    by_x: float
    by_y: float
    by_angle: float
    """How the distance changes with the sensor's position and direction."""
    incidence: float
    """The cosine of the angle between the ray and the surface's normal."""
    inset: float
    """How far the point lies from the nearest post; 0 on a post."""


def echoes(maze: MazeSection, x: float, y: float, angle: float, spread: float, reach: float) -> list[Echo]:
    """All that could be the nearest point in the cone `angle` ± `spread`, nearest first.

    That point lies on an edge of the cone, at the foot of a perpendicular, or on a post's corner.
    """
    pitch, skin = maze.cell, maze.wall / 2
    found: list[Echo] = []
    right_x, right_y = math.cos(angle - spread), math.sin(angle - spread)
    left_x, left_y = math.cos(angle + spread), math.sin(angle + spread)
    _cast(found, pitch, skin, x, y, right_x, right_y, reach)
    _cast(found, pitch, skin, x, y, left_x, left_y, reach)
    if left_y * right_y < 0:
        _cast(found, pitch, skin, x, y, math.copysign(1, left_x), 0.0, reach)
    elif left_x * right_x < 0:
        _cast(found, pitch, skin, x, y, 0.0, math.copysign(1, left_y), reach)

    far = reach / math.cos(spread)
    rows = _posts_between(y, y + far * left_y, y + far * right_y, pitch, skin)
    for i in _posts_between(x, x + far * left_x, x + far * right_x, pitch, skin):
        dx = (i + 0.5) * pitch - x
        if abs(dx) <= skin:
            continue
        dx -= math.copysign(skin, dx)
        for j in rows:
            dy = (j + 0.5) * pitch - y
            if abs(dy) <= skin:
                continue
            dy -= math.copysign(skin, dy)
            if right_x * dy > right_y * dx and left_x * dy < left_y * dx:
                distance = math.hypot(dx, dy)
                if distance < reach:
                    ux, uy = dx / distance, dy / distance
                    facing = max(abs(ux), abs(uy))
                    found.append(Echo(distance, (2 * i + 1, 2 * j + 1), -ux, -uy, 0.0, facing, 0.0))
    found.sort()
    return found


def _posts_between(a: float, b: float, c: float, pitch: float, skin: float) -> range:
    first, last = (min(a, b, c) - skin) / pitch - 0.5, (max(a, b, c) + skin) / pitch - 0.5
    return range(math.ceil(first), math.floor(last) + 1)


def _cast(
    found: list[Echo], pitch: float, skin: float, x: float, y: float, ux: float, uy: float, reach: float
) -> None:
    """Add every face that the ray from (x, y) along (ux, uy) crosses: those across x, then those across y."""
    for across_x, start, step, side_start, side_step in ((True, x, ux, y, uy), (False, y, uy, x, ux)):
        if not step:
            continue
        sign = 1 if step > 0 else -1
        facing = sign * step
        line = math.floor((sign * start + skin) / pitch + 0.5)
        distance = ((line + 0.5) * pitch - skin - sign * start) / facing
        while distance < reach:
            along = side_start + distance * side_step
            cell = round(along / pitch)
            along -= cell * pitch
            inset = pitch / 2 - skin - abs(along)
            a, b = sign * (2 * line + 1), 2 * cell
            if inset <= 0:
                b, inset = b + (1 if along > 0 else -1), 0.0
            swing = distance * side_step / step
            if across_x:
                found.append(Echo(distance, (a, b), -1 / step, 0.0, swing, facing, inset))
            else:
                found.append(Echo(distance, (b, a), 0.0, -1 / step, -swing, facing, inset))
            line += 1
            distance += pitch / facing
