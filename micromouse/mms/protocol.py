"""What both ends of mms's protocol share: the commands, and the geometry of half steps.

A place is a `Site` of the whole maze. A heading counts eighths of a turn from east, to the left.
"""

from hal.model.grid import Cell, Site

HEADINGS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
"""The half step for each heading."""
NORTH = 2

WALL_QUERIES = (
    "wallFront",
    "wallFrontLeft",
    "wallLeft",
    "wallBackLeft",
    "wallBack",
    "wallBackRight",
    "wallRight",
    "wallFrontRight",
)
"""The query for each eighth of a turn to the left of the mouse's heading."""
TURNS = {"turnLeft": 2, "turnLeft45": 1, "turnRight45": -1, "turnRight": -2}
"""The eighths of a turn to the left that each command makes."""


def ahead(place: Site, heading: int, half_steps: int) -> Site:
    """Return the place that lies so many half steps from this one."""
    di, dj = HEADINGS[heading]
    return place[0] + half_steps * di, place[1] + half_steps * dj


def centre_of(cell: Cell) -> Site:
    """Return the place at the centre of a cell."""
    return 2 * cell[0], 2 * cell[1]


def cell_of(place: Site) -> Cell:
    """Return the cell that a place lies in. An edge belongs to the cell north or east of it."""
    return (place[0] + 1) // 2, (place[1] + 1) // 2


def cell_crossed(place: Site, following: Site) -> Cell:
    """Return the cell in which the half step between two places runs."""
    i = place[0] if place[0] % 2 == 0 else following[0]
    j = place[1] if place[1] % 2 == 0 else following[1]
    return i // 2, j // 2


def effective_distance(half_steps: int) -> float:
    """Return the points that mms counts for one forward command. Half steps after the second count half."""
    return half_steps if half_steps <= 2 else half_steps / 2 + 1
