"""A line against the clock: its speeds for one robot, and when it passes each gate."""

import numpy as np

from controller.planning.corridor import Corridor
from controller.planning.profile import Stretches, bounds, speed_profile
from controller.planning.smoothing import Curve
from controller.planning.spline import Reals
from hal.model.line import Waypoint
from hal.model.route import Agility, Route


class TimedLine:
    """A line through a corridor, at the highest speeds that a robot's limits allow."""

    def __init__(self, corridor: Corridor, curve: Curve, square: bool, agility: Agility) -> None:
        """A line that is `square` has no diagonals."""
        self.corridor, self._curve, self._agility = corridor, curve, agility
        self._stretches = _stretches(corridor, curve, square)
        self._speeds = speed_profile(self._stretches, agility)
        durations = 2 * self._stretches.length / (self._speeds[1:] + self._speeds[:-1])
        self._times = np.concatenate([[0], np.cumsum(durations)])
        last_move = len(corridor.moves) - corridor.braking_moves - 1
        self.seconds = self._time_through(last_move) - self._time_through(0)
        """From leaving the first cell to entering the goal."""

    def cell_seconds(self) -> Reals:
        """List about how long it takes through each cell, but for the first and the last."""
        gates = np.arange(len(self.corridor.moves)) + 0.5
        return np.asarray(np.diff(np.interp(gates, self._curve.progress, self._times)))

    def route(self) -> Route:
        """Make the route that a robot can follow. Its numbers are rounded, so that a log can hold them."""
        curve, limits = self._curve, self._agility.limits
        columns = (
            curve.position.real.round(2).tolist(),
            curve.position.imag.round(2).tolist(),
            curve.heading.round(4).tolist(),
            curve.curvature.round(6).tolist(),
            self._speeds.round(1).tolist(),
            [*bounds(self._stretches, self._speeds, self._agility), None],
        )
        return Route(
            moves=self.corridor.moves,
            braking_moves=self.corridor.braking_moves,
            line=tuple(map(Waypoint, *columns)),
            acceleration=min(limits.acceleration, limits.fast_acceleration),
            seconds=self.seconds,
        )

    def _time_through(self, move: int) -> float:
        """Find when the axle crosses the gate of this move."""
        before, after = (complex(*cell) * self._agility.cell for cell in self.corridor.cells[move : move + 2])
        near = abs(self._curve.progress - move - 0.5) <= 0.5
        share_of_the_move = ((self._curve.position[near] - before) / (after - before)).real
        return float(np.interp(0.5, share_of_the_move, self._times[near]))


def _stretches(corridor: Corridor, curve: Curve, square: bool) -> Stretches:
    """Describe the line from each point to the next."""
    length = abs(np.diff(curve.position)) * (1 + np.diff(curve.heading) ** 2 / 24)  # an arc, by its chord
    curvature = (curve.curvature[1:] + curve.curvature[:-1]) / 2
    moves = ((curve.progress[1:] + curve.progress[:-1]) / 2).astype(int)
    diagonal = np.array(corridor.zigzags)[moves] & (not square)
    return Stretches(length, curvature, np.diff(curve.curvature) / length, diagonal)
