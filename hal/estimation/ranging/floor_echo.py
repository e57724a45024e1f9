"""How far a sensor sees before the floor answers it.

The lower part of a wide cone meets the floor. With no wall near, the sensor then reads that distance, and
could be taken to see a wall there. So it is relied on only well short of it.
"""

import math
from collections import deque

from hal.estimation.noise import SIGMAS
from hal.estimation.ranging.beam_model import WIDEST_BEAM, BeamModel
from hal.estimation.ranging.ranger import Beam

# From the standard conditions (docs/conditions.md): the lowest that a cone is expected to point.
_HEIGHT_MM, _PITCH = 25.0, math.radians(2)
_MEAN_DIP = 0.66  # of the cone's lowest ray: where the floor's light comes from, on the whole

# Tuned in simulation.
_SHORT_OF_THE_FLOOR = 0.88
_USUAL_REACH, _LEAST_REACH = 1.5, 1.05  # times the way to a wall from the centre of a cell
_CLEAR = 1.35  # times a reading, within which there may be no wall or post that could have sent it
_MOST_BLEND = 1.8  # a far wall lengthens the floor's reading by less than this


class FloorEcho:
    """Keeps one sensor's reach short of the floor."""

    def __init__(self, model: BeamModel) -> None:
        self.reach = math.inf
        """The mm within which a reading is not of the floor."""
        self._model = model
        self._to_wall = max(model.in_a_closed_cell(), model.belief.maze.room)
        self._clear: deque[float] = deque(maxlen=4)  # readings in a row that no wall explains
        self._recent: deque[float] = deque([0.0] * 3, maxlen=3)
        self._longest = 0.0

    def expect_an_echo(self) -> None:
        """Allow for the floor from the start, by the cone's width. Otherwise only readings can show it."""
        dip = _MEAN_DIP * (WIDEST_BEAM * math.radians(self._model.spec.cone) / 2 + _PITCH)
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

    def learn(self, reading: float, beam: Beam) -> None:
        """Take a reading that may be of the floor. It is if no wall can have sent it, several times over.

        But a sensor that has seen much farther is covered, or sees something that lies in the maze.
        """
        in_question = self._longest / _MOST_BLEND < reading < self._model.farthest / _SHORT_OF_THE_FLOOR
        if not (in_question and self._is_clear(reading, beam)):
            self._clear.clear()
            return
        self._clear.append(reading)
        if len(self._clear) == self._clear.maxlen:
            self.reach = min(self.reach, _SHORT_OF_THE_FLOOR * max(self._clear))

    def _is_clear(self, reading: float, beam: Beam) -> bool:
        """Tell whether no wall or post is anywhere near where the reading has come from."""
        model = self._model
        spread = WIDEST_BEAM * model.width / 2 + SIGMAS * math.hypot(
            beam.std.heading, beam.place_std / reading
        )
        reach = _CLEAR * reading + SIGMAS * beam.place_std
        angles = (beam.angle + spread * ray / model.rays for ray in range(-model.rays, model.rays + 1))
        return not any(model.belief.rays.cast(beam.x, beam.y, angle, reach) for angle in angles)
