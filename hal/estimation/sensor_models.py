"""What each kind of wall sensor should read, and how far that can be trusted.

A reading is the mm that the robot file's curve gives. A beam is a fan of rays, and None is a ray that
meets nothing.
"""

import math
from collections.abc import Sequence

from hal.config.sensors import WallSensor
from hal.estimation.rays import Hit
from hal.model.body import MazeSection

_RAY_SPACING = math.radians(3.6)  # a post at a side wall's distance meets two or three rays
_NARROWEST_SPACING = math.radians(2.5)  # of the fan round a thin beam, so that it needs few rays
_TOUCHING_MM = 0.1  # keeps a ray of no length from dividing by zero
GRAZING = 0.3  # the cosine of 72°, beyond which no law is followed

# Tuned in simulation.
_HORIZON = 1.5  # reaches, beyond which the walls are not looked up
_BACKGROUND_REACHES, _BACKGROUND_COSINE = 2.2, 0.7  # of what a ray past the horizon is taken to meet

Fan = Sequence[Hit | None]


class SensorModel:
    """A time-of-flight sensor: the mean distance in its beam, weighted by the light that returns."""

    nearest = 10.0
    """mm within which a reading means little."""
    surface_error = 0.008  # tuned in simulation
    """The share by which one wall may read otherwise than the next; a standard deviation."""
    goes_by_brightness = False
    """Whether a dark wall reads as far."""

    def __init__(self, spec: WallSensor) -> None:
        self.spec = spec
        self.width = spec.beam_width
        """In radians."""
        self.rays = 2 * round((self.width / _RAY_SPACING - 1) / 2) + 1
        """How many stand for the beam: an odd number, `spacing` radians apart."""
        self.spacing = self.width / self.rays if self.rays > 1 else max(self.width, _NARROWEST_SPACING)
        self.horizon = _HORIZON * spec.reach
        self.reach = spec.reach
        """The mm within which it is relied on to see a wall."""
        self.farthest = spec.reach
        """A reading from here on means "nothing near"."""
        self._background = _BACKGROUND_REACHES * spec.reach, _BACKGROUND_COSINE
        self.limit(math.inf)

    def limit(self, reading: float) -> None:
        """Rely on no reading from so many mm on, nor on one beyond the file's reach."""
        self.farthest = min(reading, self._farthest_by_the_file())
        self.reach = min(self.spec.reach, self.farthest)

    def _farthest_by_the_file(self) -> float:
        return self.spec.reach

    def reading(self, fan: Fan) -> float:
        """Predict the mm that the sensor reads when its beam is this fan."""
        light = total = 0.0
        falloff, unit = self.spec.falloff, self.spec.reach
        for hit in fan:
            distance, cos_incidence = (hit.distance, hit.cos_incidence) if hit else self._background
            weight = cos_incidence * (unit / (distance + _TOUCHING_MM)) ** falloff
            light += weight
            total += weight * distance
        return total / light

    def stretch(self, cos_incidence: float) -> float:
        """Get the mm of reading for each mm of distance, on a wall that is met with this cosine."""
        return 1.0

    def in_a_closed_cell(self, maze: MazeSection) -> float:
        """Work out about how many mm it reads from the centre of a cell with four walls."""
        spec, angle = self.spec, math.radians(self.spec.angle)
        cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
        to_front = (maze.room - abs(spec.x)) / max(cos, 0.1)
        to_side = (maze.room - abs(spec.y)) / max(sin, 0.1)
        distance, cos_incidence = min((to_front, cos), (to_side, sin))
        return distance * self.stretch(cos_incidence)

    def noise(self, reading: float) -> float:
        """Get the variance in mm² from one sample to the next: the file's, and that of whole counts."""
        return self.spec.noise**2 + self._count(reading) ** 2 / 12

    def hides_its_noise(self, reading: float) -> bool:
        """Tell whether a raw count stands for so many mm here that a sound sensor may keep repeating it."""
        return self._count(reading) > 2 * self.spec.noise

    def _count(self, reading: float) -> float:
        """Get the mm that one raw count stands for, at this reading."""
        return self.spec.scale


class TriangulatingModel(SensorModel):
    """A sensor such as Sharp's: a thin beam, which takes very near for far."""

    nearest = 34.0  # just beyond the 30 mm at which a GP2Y0A41's output peaks

    def _count(self, reading: float) -> float:
        return (reading - self.spec.offset) ** 2 / self.spec.scale


class ReflectiveModel(SensorModel):
    """An emitter and a phototransistor: the light from the whole beam, so slanted walls seem farther."""

    nearest = 32.0  # about here ukmarsbot's sensors saturate
    surface_error = 0.025  # a brightness within 8% is a distance within 4%
    goes_by_brightness = True

    def _farthest_by_the_file(self) -> float:
        # The file's reach holds for a matt wall. A glossier one, met at 45 degrees, must still be in it.
        spec = self.spec
        dimming = math.pow(math.sqrt(0.5), min(1 - spec.incidence_power, 0) / 2)
        return (spec.reach - spec.offset) * dimming + spec.offset

    def reading(self, fan: Fan) -> float:
        light, power, offset = 0.0, self.spec.incidence_power, self.spec.offset
        for hit in fan:
            distance, cos_incidence = (hit.distance, hit.cos_incidence) if hit else self._background
            path = max(distance - offset, 1) * (hit.shade if hit else 1)
            light += cos_incidence**power / (path * path)
        return offset + math.sqrt(len(fan) / light)

    def stretch(self, cos_incidence: float) -> float:
        return math.pow(cos_incidence, -self.spec.incidence_power / 2)

    def _count(self, reading: float) -> float:
        return (reading - self.spec.offset) ** 3 / (2 * self.spec.scale**2)


class SonarModel(SensorModel):
    """An HC-SR04. Rays do not describe it: `echoes` does."""

    nearest = 20.0  # from the datasheet


_MODELS = {
    "time-of-flight": SensorModel,
    "triangulating": TriangulatingModel,
    "reflective": ReflectiveModel,
    "sonar": SonarModel,
}


def model_for(spec: WallSensor) -> SensorModel:
    """Make the model for a ranger's kind."""
    return _MODELS[spec.kind](spec)


def slant(cos_incidence: float) -> float:
    """Measure how slanted a wall is: 0 if square, 0.35 at 45°. The effect of a beam's shape grows so."""
    return -math.log(max(cos_incidence, GRAZING))
