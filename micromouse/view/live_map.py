"""The terminal's live picture of a real run: the walls found so far, round the robot."""

import math

from hal.model.grid import Site, is_post
from micromouse.view.timeline import Timeline

_VIEW = 16  # half cells each side of the robot, which fit a terminal of 80 columns


def live_map(timeline: Timeline) -> str:
    """Draw the latest frame."""
    if not timeline.frames:
        return "Starting..."
    frame, pitch = timeline.frames[-1], timeline.config.maze.cell
    here = 2 * round(frame.believed.x / pitch), 2 * round(frame.believed.y / pitch)
    robot = f" {'>^<v'[round(frame.believed.heading / (math.pi / 2)) % 4]} "
    walls = timeline.walls.copy()  # the control thread adds to it
    columns = _in_view([i for i, _ in walls], here[0])
    rows = _in_view([j for _, j in walls], here[1])
    lines = [
        "".join(robot if (i, j) == here else _sign((i, j), walls) for i in columns) for j in reversed(rows)
    ]
    return "\n".join([*lines, f"{frame.time:.0f} s, {frame.speed} mm/s"])


def _in_view(seen: list[int], here: int) -> range:
    """Choose the sites to show along one axis: the robot's cell and what has been seen, from post to post."""
    first = max(min([*seen, here - 1]), here - _VIEW)
    last = min(max([*seen, here + 1]), here + _VIEW)
    if first % 2 == 0:
        first -= 1
    if last % 2 == 0:
        last += 1
    return range(first, last + 1)


def _sign(site: Site, walls: dict[Site, bool]) -> str:
    if is_post(site):
        return "o"
    if site[0] % 2:
        return "|" if walls.get(site) else " "
    return "---" if walls.get(site) else "   "
