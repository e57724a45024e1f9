"""How far a sensor sees before the floor answers it.

The lower part of a wide cone meets the floor. With no wall near, the sensor then reads that distance, and
could be taken to see a wall there. So it is relied on only well short of it.
"""

import math
from collections import deque

from hal.estimation.rays import Walls
from hal.estimation.sensor_models import SensorModel
from hal.model.body import MazeSection
from hal.model.segments import Pose

# From the standard conditions (docs/simulating.md): the lowest that a cone is expected to point.
_HEIGHT_MM, _WIDEST_BEAM, _PITCH = 25.0, 1.3, math.radians(2)
_MEAN_DIP = 0.66  # of the cone's lowest ray: where the floor's light comes from, on the whole

# Tuned in simulation.
_SHORT_OF_THE_FLOOR = 0.88
_USUAL_REACH, _LEAST_REACH = 1.5, 1.05  # times the way to a wall from the centre of a cell
_CLEAR = 1.35  # times a reading, within which there may be no wall or post that could have sent it
_MOST_BLEND = 1.8  # a far wall lengthens the floor's reading by less than this


class FloorEcho:
    """Keeps one sensor's reach short of the floor."""

    def __init__(self, model: SensorModel, maze: MazeSection) -> None:
        self.reach = math.inf
        """The mm within which a reading is not of the floor."""
        self._model = model
        self._to_wall = max(model.in_a_closed_cell(maze), maze.room)
        self._clear: deque[float] = deque(maxlen=4)  # readings in a row that no wall explains
        self._recent: deque[float] = deque([0.0] * 3, maxlen=3)
        self._longest = 0.0
        if (
            model.spec.kind == "time-of-flight"
        ):  # it measures even a faint echo, where others read that as far
            dip = _MEAN_DIP * (_WIDEST_BEAM * math.radians(model.spec.cone) / 2 + _PITCH)
            self.reach = max(_SHORT_OF_THE_FLOOR * _HEIGHT_MM / dip, _USUAL_REACH * self._to_wall)

    @property
    def hides_the_walls(self) -> bool:
        """Whether the floor is so near that the sensor cannot tell a wall from an opening."""
        return self.reach < _LEAST_REACH * self._to_wall

    @property
    def is_short_sighted(self) -> bool:
        """Whether the sensor sees the walls of its cell, but has never seen beyond them."""
        return self._to_wall / 2 < self._longest < min(_USUAL_REACH * self._to_wall, self._model.farthest)

    def hear(self, reading: float) -> None:
        """Take any reading in mm."""
        self._recent.append(reading)
        self._longest = max(self._longest, min(self._recent))

    def learn(self, reading: float, beam: Pose, std: Pose, walls: Walls) -> None:
        """Take a reading that may be of the floor. It is if no wall can have sent it, several times over.

        But a sensor that has seen much farther is covered, or sees something that lies in the maze.
        """
        in_question = self._longest / _MOST_BLEND < reading < self._model.farthest / _SHORT_OF_THE_FLOOR
        if not (in_question and self._is_clear(reading, beam, std, walls)):
            self._clear.clear()
            return
        self._clear.append(reading)
        if len(self._clear) == self._clear.maxlen:
            self.reach = min(self.reach, _SHORT_OF_THE_FLOOR * max(self._clear))

    def _is_clear(self, reading: float, beam: Pose, std: Pose, walls: Walls) -> bool:
        place_std = max(std.x, std.y)
        spread = _WIDEST_BEAM * self._model.width / 2 + 2 * math.hypot(std.heading, place_std / reading)
        rays = self._model.rays
        angles = (beam.heading + spread * ray / rays for ray in range(-rays, rays + 1))
        return not any(
            walls.cast(beam.x, beam.y, angle, _CLEAR * reading + 2 * place_std) for angle in angles
        )
