"""Where a hand sets the robot down."""

import math

from hal.model.body import Outline
from hal.model.grid import Cell
from simulator.conditions import Conditions
from simulator.physics.arena import Arena
from simulator.physics.block import outline
from simulator.physics.randomness import RandomStream
from simulator.physics.trail import BodyPose

_UP = math.pi / 2
# Judgements.
_HAIR = 0.05  # mm between a wall and a tail that rests against it
_TRIES = 50  # poses drawn before the exact centre is taken
_NUDGES = 3  # each closes most of the gap to the rear wall


def set_down(arena: Arena, body: Outline, cell: Cell, conditions: Conditions, rng: RandomStream) -> BodyPose:
    """Draw a pose in `cell`, facing up: near the centre, or with the tail against the rear wall.

    A pose that overlaps a wall is drawn again.
    """
    centre_x, centre_y = cell[0] * arena.pitch, cell[1] * arena.pitch
    tail_start = rng.random() < conditions.tail_starts
    wall = arena.wall_behind(centre_x, centre_y, _UP) if tail_start else None
    for _ in range(_TRIES):
        x = centre_x + rng.error(conditions.placement_spread)
        if wall:
            heading = _UP + rng.error(conditions.tail_heading_spread)
            y = centre_y
            for _ in range(_NUDGES):  # the gap is measured square to the wall, which may be slightly askew
                y -= outline(body, x, y, heading).gap(wall) - _HAIR
        else:
            heading = _UP + rng.error(conditions.heading_spread)
            y = centre_y + rng.error(conditions.placement_spread)
        if arena.cell_at(x, y) == cell and arena.clearance(body, x, y, heading) > 0:
            return x, y, heading
    return centre_x, centre_y, _UP
