"""What an optical sensor should read. Its beam is a fan of rays, and None is a ray that meets nothing."""

import math
from collections.abc import Sequence

from hal.config.sensors import WallSensor
from hal.estimation.belief import Belief
from hal.estimation.mapping.darkness import Lighting
from hal.estimation.mapping.rays import Hit, RayCaster
from hal.estimation.ranging.ranger import Beam, Ranger

WIDEST_BEAM = 1.3
"""The most that a real beam is wider than the robot file says, as a factor."""
WELL_IN_REACH = 0.9
"""The share of a sensor's reach from which a reading is as good as "nothing near"."""
SURELY_IN_REACH = 0.8
"""The share of a sensor's reach within which it cannot miss a wall."""

_RAY_SPACING = math.radians(3.6)  # a post at a side wall's distance meets two or three rays
_NARROWEST_SPACING = math.radians(2.5)  # of the fan round a thin beam, so that it needs few rays
_TOUCHING_MM = 0.1  # keeps a ray of no length from dividing by zero

# Tuned in simulation.
_HORIZON = 1.5  # reaches, beyond which the walls are not looked up
_BACKGROUND_REACHES, _BACKGROUND_COSINE = 2.2, 0.7  # of what a ray past the horizon is taken to meet

Fan = Sequence[Hit | None]


class BeamModel(Ranger):
    """A ranger whose reading follows from a fan of rays. By default a wall's darkness makes no difference."""

    shows_a_wall_after = 8.0  # tuned in simulation

    def __init__(self, name: str, spec: WallSensor, belief: Belief) -> None:
        super().__init__(name, spec, belief)
        self.rays = 2 * round((self.width / _RAY_SPACING - 1) / 2) + 1
        """How many stand for the beam: an odd number, `spacing` radians apart."""
        self.spacing = self.width / self.rays if self.rays > 1 else max(self.width, _NARROWEST_SPACING)
        self.horizon = _HORIZON * spec.reach
        self.longest_reading = spec.reach
        """The most mm that a reading can show to be free. The floor only shortens one."""
        self._background = _BACKGROUND_REACHES * spec.reach, _BACKGROUND_COSINE

    def reading(self, fan: Fan) -> float:
        """Predict what a flawless sensor reads: the mean distance, weighted by the light that returns."""
        light = total = 0.0
        falloff, unit = self.spec.falloff, self.spec.reach
        for hit in fan:
            distance, cos_incidence = (hit.distance, hit.cos_incidence) if hit else self._background
            weight = cos_incidence * (unit / (distance + _TOUCHING_MM)) ** falloff
            light += weight
            total += weight * distance
        return total / light

    def cast(self, rays: RayCaster, beam: Beam, spare: int = 0) -> list[Hit | None]:
        """Cast the beam as a fan, from right to left, with so many `spare` rays on each side."""
        half = self.rays // 2 + spare
        angles = (beam.angle + ray * self.spacing for ray in range(-half, half + 1))
        return [rays.cast(beam.x, beam.y, angle, self.horizon) for angle in angles]

    def predict(self, rays: RayCaster, beam: Beam) -> float | None:
        fan = self.cast(rays, beam)
        axis = fan[self.rays // 2]
        return self.expected(self.reading(fan), axis.cos_incidence) if axis else None

    # A wall's darkness, which only a sensor that goes by brightness must heed

    def darkness_range(self) -> tuple[float, float]:
        """Get the least and the most factor on the reading of a wall that has not been measured."""
        return 1.0, 1.0

    def darkness_choices(self, lighting: Lighting) -> Sequence[float]:
        """List the factors on a wall's reading that a localisation must try."""
        return (1.0,)

    def measure_darkness(self, reading: float, expected: float, std: float, wall: Hit, beam: Beam) -> None:
        """Learn from a wall's reading. `std` is what the pose's uncertainty adds to the `expected` one."""

    def darkness_error(self, fan: Fan) -> float:
        """Get the share by which a reading may be off because of the darkness of this fan's walls."""
        return 0.0
