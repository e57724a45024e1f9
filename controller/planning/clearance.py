"""The gaps between a body on a line and the walls and posts of its corridor, many at a time.

Every side of a cell that the corridor does not pass counts as a wall, so a line depends on its moves alone.
"""

from typing import NamedTuple

import numpy as np

from controller.planning.corridor import Corridor
from controller.planning.spline import CurvePoints, Indices, Reals, Vectors
from hal.model.body import Box, MazeSection, Outline, RoundBody
from hal.model.grid import STEPS, Direction

_NOWHERE: Box = (1e9, 1e9, 0.0, 0.0)
_NUDGE = 1e-4  # mm or radians, for a derivative


class Gaps(NamedTuple):
    """Gaps between the body and a wall or post, each at one sample of a line."""

    samples: Indices
    mm: Reals
    by_shift: Reals
    by_turn: Reals
    """Their derivatives by a shift to the left, and by a turn to the left."""


class Surroundings:
    """The walls and posts round each sample of a line: those of its cell, and of the one before and after."""

    def __init__(self, corridor: Corridor, maze: MazeSection, body: Outline, cells: Indices) -> None:
        """`cells` says in which cell of the corridor each sample lies."""
        neighbours = np.clip(cells[:, None] + np.array([-1, 0, 1]), 0, len(corridor.moves))
        self._boxes = _boxes_by_cell(corridor, maze)[neighbours].reshape(len(cells), -1, 4)
        self._body = body
        self._least = np.full(self._boxes.shape[:2], -np.inf)  # that each gap can be, by sample and box
        self._position, self._heading = np.zeros(len(cells), complex), np.zeros(len(cells))

    def within(self, reach: Reals, points: CurvePoints) -> Gaps:
        """Measure the gaps that are narrower than each sample's `reach`, with the line as it is now.

        A gap that was wider when last measured, by more than the body has moved since, is passed over.
        """
        position, heading = points.position.ravel(), points.heading.ravel()
        swing = abs(np.exp(1j * heading) - np.exp(1j * self._heading)) * self._body.radius
        self._least -= (abs(position - self._position) + swing)[:, None]
        self._position, self._heading = position, heading
        samples, boxes = np.nonzero(self._least < reach[:, None])
        self._least[samples, boxes] = self._measure(samples, boxes)

        samples, boxes = np.nonzero(self._least < reach[:, None])
        gaps = self._least[samples, boxes]
        by_shift = (self._measure(samples, boxes, shift=_NUDGE) - gaps) / _NUDGE
        by_turn = (self._measure(samples, boxes, turn=_NUDGE) - gaps) / _NUDGE
        return Gaps(samples, gaps, by_shift, by_turn)

    def _measure(self, samples: Indices, boxes: Indices, shift: float = 0, turn: float = 0) -> Reals:
        """Measure the gaps of these samples to these of their boxes, after a shift and a turn to the left."""
        position, heading = self._position[samples], self._heading[samples]
        if shift:
            position += shift * 1j * np.exp(1j * heading)
        return _gaps(self._body, position, heading + turn, self._boxes[samples, boxes])


def _boxes_by_cell(corridor: Corridor, maze: MazeSection) -> Reals:
    """List three boxes for each cell: its walls with their posts, and the post inside a turn."""
    moves, half_cell, half_wall = corridor.moves, maze.cell / 2, maze.wall / 2
    rows = []
    for index, (x, y) in enumerate(corridor.cells):
        passed = [move.opposite for move in moves[max(index - 1, 0) : index]] + [*moves[index : index + 1]]
        boxes: list[Box] = []
        for side in Direction:
            if side not in passed:
                dx, dy = STEPS[side]
                halves = half_wall + abs(dy) * half_cell, half_wall + abs(dx) * half_cell
                boxes.append(((2 * x + dx) * half_cell, (2 * y + dy) * half_cell, *halves))
        if corridor.turns[index]:
            (ax, ay), (bx, by) = (STEPS[side] for side in passed)
            boxes.append(((2 * x + ax + bx) * half_cell, (2 * y + ay + by) * half_cell, half_wall, half_wall))
        rows.append([*boxes, _NOWHERE][:3])
    return np.array(rows)


def _gaps(body: Outline, positions: Vectors, headings: Reals, boxes: Reals) -> Reals:
    """Measure the mm from the body at each pose to the box that goes with it, as `Body.gap` does."""
    box_x, box_y, half_x, half_y = boxes.T
    cos, sin = np.cos(headings), np.sin(headings)
    axle_to_centre = (body.front - body.rear) / 2
    dx, dy = box_x - positions.real - axle_to_centre * cos, box_y - positions.imag - axle_to_centre * sin
    gap_x, gap_y = abs(dx) - half_x, abs(dy) - half_y
    half_length, half_width = (body.front + body.rear) / 2, body.width / 2
    if isinstance(body, RoundBody):
        return np.asarray(np.hypot(np.maximum(gap_x, 0), np.maximum(gap_y, 0)) - half_width)
    abs_cos, abs_sin = abs(cos), abs(sin)
    gap_x -= abs_cos * half_length + abs_sin * half_width
    gap_y -= abs_sin * half_length + abs_cos * half_width
    gap_ahead = abs(dx * cos + dy * sin) - half_length - abs_cos * half_x - abs_sin * half_y
    gap_aside = abs(dy * cos - dx * sin) - half_width - abs_sin * half_x - abs_cos * half_y
    return np.asarray(np.maximum(np.maximum(gap_x, gap_y), np.maximum(gap_ahead, gap_aside)))
