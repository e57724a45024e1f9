"""How far the body may shift and turn among the walls that could be round it."""

import math
from collections.abc import Mapping, Sequence

from hal.config.sections import RobotConfig
from hal.estimation.noise import SURE_SIGMAS, WALL_PLACING
from hal.model.body import distance_to
from hal.model.grid import Site, sites_around
from hal.model.segments import Pose

_MARGIN = SURE_SIGMAS * WALL_PLACING  # mm between the body and a wall
_LEAST_GAP = 1.0  # mm, for a round body
# A move is tried in such steps. Each moves a corner of the body by less than a post's 12 mm.
_SHIFT_STEP, _TURN_STEP = 8.0, math.radians(6)
_FINE_STEP = 2.0  # mm, where it matters how far the body gets


class FreeSpace:
    """The free space in the cell that holds a pose. Each wall counts, unless it has been judged open."""

    def __init__(self, config: RobotConfig, verdicts: Mapping[Site, bool], pose: Pose, wander: float) -> None:
        """`wander` is the mm by which a turn on the spot may leave its spot."""
        maze, self._body = config.maze, config.body
        column, row = round(pose.x / maze.cell), round(pose.y / maze.cell)
        self.pitch = maze.cell
        self._shift_step = _SHIFT_STEP * maze.scale
        self.centre = column * maze.cell, row * maze.cell
        self._wander = wander
        self._margin = _MARGIN * math.sqrt(maze.scale) + self._wander
        self.slack = maze.room - config.body.radius - self._margin - 1
        """The mm from that centre within which the body can turn right round."""
        posts = [(2 * column + i, 2 * row + j) for i in (-1, 1) for j in (-1, 1)]
        walls = {wall for post in posts for wall in sites_around(post) if verdicts.get(wall) is not False}
        self._boxes = [maze.box(site) for site in (*posts, *walls)]

    def allows_turn(self, pose: Pose, heading: float) -> bool:
        """Tell whether the body can turn on the spot to this heading."""
        angle = heading - pose.heading
        return angle == 0 or self.safe_turn([pose], angle) == angle

    def allows_spin(self, pose: Pose) -> bool:
        """Tell whether the body can turn right round."""
        return all(distance_to(box, pose.x, pose.y) > self._body.radius + self._margin for box in self._boxes)

    def allows_shift(self, poses: Sequence[Pose], distance: float) -> bool:
        """Tell whether the body can go this many mm straight on from each pose."""
        steps = math.ceil(abs(distance) / self._shift_step)
        return all(self._clear_steps(pose, distance / max(steps, 1), 0, steps) == steps for pose in poses)

    def safe_shift(self, pose: Pose, distance: float) -> float:
        """Find how many mm of this shift straight on can be made."""
        steps = math.ceil(abs(distance) / _FINE_STEP)
        clear = self._clear_steps(pose, distance / max(steps, 1), 0, steps)
        return distance if clear == steps else distance * clear / steps

    def safe_turn(self, poses: Sequence[Pose], angle: float) -> float:
        """Find how many radians of this turn on the spot can be made from every pose."""
        steps = math.ceil(abs(angle) / _TURN_STEP)
        clear = steps
        for pose in poses:
            if self.allows_spin(pose):
                continue
            if self._body.radius == self._body.width / 2:  # it is round: only its wander brings it nearer
                if self._body.gap(*pose, self._boxes, self._margin) < self._wander + _LEAST_GAP:
                    clear = 0
            else:
                clear = self._clear_steps(pose, 0, angle / steps, clear)
        return angle if clear == steps else angle * clear / steps

    def _clear_steps(self, pose: Pose, forward: float, turn: float, most: int) -> int:
        """Count the steps, up to `most`, that keep the margin or, if it is lacking, come no nearer."""
        least = self._body.gap(*pose, self._boxes, self._margin) - 0.01
        for step in range(most):
            pose = pose.advanced(forward, turn)
            if self._body.gap(*pose, self._boxes, self._margin) < least:
                return step
        return most
