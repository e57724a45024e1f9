"""Where a sensor's cone would meet the posts and walls of a maze, if they were all there.

Positions are in mm from the centre of cell (0, 0).
"""

import math

from hal.model.body import MazeSection
from hal.model.grid import Site

Echo = tuple[float, Site, float, float, float, float, float]
"""A plain tuple, since making these is the control step's hottest work:

- the distance, and the site that is met;
- how the distance changes with the sensor's x, its y and its direction;
- the incidence: the cosine of the angle between the ray and the surface's normal;
- the inset: how far the point lies from the nearest post, 0 on a post.
"""


def echoes(maze: MazeSection, x: float, y: float, angle: float, spread: float, reach: float) -> list[Echo]:
    """All that could be the nearest point in the cone `angle` ± `spread`, nearest first.

    That point lies on an edge of the cone, at the foot of a perpendicular, or on a post's corner.
    """
    pitch, skin = maze.cell, maze.wall / 2
    right_x, right_y = math.cos(angle - spread), math.sin(angle - spread)
    left_x, left_y = math.cos(angle + spread), math.sin(angle + spread)
    found: list[Echo] = []
    columns = _cross(found, True, pitch, skin, x, y, (right_x, right_y), (left_x, left_y), reach)
    rows = _cross(found, False, pitch, skin, y, x, (right_y, right_x), (left_y, left_x), reach)
    for i, dx in columns:
        for j, dy in rows:
            if right_x * dy > right_y * dx and left_x * dy < left_y * dx:
                distance = math.hypot(dx, dy)
                if distance < reach:
                    ux, uy = dx / distance, dy / distance
                    found.append((distance, (i, j), -ux, -uy, 0.0, max(abs(ux), abs(uy)), 0.0))
    found.sort()
    return found


def _cross(
    found: list[Echo],
    across_x: bool,
    pitch: float,
    skin: float,
    start: float,
    aside: float,
    one: tuple[float, float],
    other: tuple[float, float],
    reach: float,
) -> list[tuple[int, float]]:
    """Add where the cone's edges meet the faces across one axis. Rays are (along that axis, aside).

    Returns each line of faces within reach: its index in half cells, and how far off it is.
    """
    lines = []
    for sign in (1, -1):
        if sign * one[0] <= 0 and sign * other[0] <= 0:
            continue
        rays = (one, other, (sign, 0.0)) if one[1] * other[1] < 0 else (one, other)
        line = math.floor((sign * start + skin) / pitch + 0.5)
        gap = (line + 0.5) * pitch - skin - sign * start
        while gap < reach:
            a = sign * (2 * line + 1)
            lines.append((a, sign * gap))
            for step, side_step in rays:
                facing = sign * step
                if gap < reach * facing:
                    distance = gap / facing
                    along = aside + distance * side_step
                    b = 2 * round(along / pitch)
                    along -= b * pitch / 2
                    inset = pitch / 2 - skin - abs(along)
                    if inset <= 0:
                        b, inset = b + (1 if along > 0 else -1), 0.0
                    swing = distance * side_step / step
                    if across_x:
                        found.append((distance, (a, b), -1 / step, 0.0, swing, facing, inset))
                    else:
                        found.append((distance, (b, a), 0.0, -1 / step, -swing, facing, inset))
            line += 1
            gap += pitch
    return lines
