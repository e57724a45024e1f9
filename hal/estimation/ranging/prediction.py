"""The measurement model of a wall range: what the sensor should read, its Jacobian H, and its noise R.

The beam is cast as a fan through the known walls, wider than it is by as much as its bearing is unsure.
If all of that meets one flat surface, the reading hardly depends on the beam's exact shape, and is trusted.
At an edge, a post or a corner it does, and is trusted far less. There the prediction is no straight line
either, so it is linearised at the bearing that best explains the reading, as in an iterated filter.

`by_x` is short for the reading's derivative by x, and so on.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from hal.estimation.filter.kalman import Row
from hal.estimation.filter.wheel_errors import X
from hal.estimation.mapping.rays import Hit
from hal.estimation.noise import WALL_PLACING
from hal.estimation.ranging.beam_model import BeamModel, Fan
from hal.estimation.ranging.ranger import GRAZING, Beam, Sample, obliquity
from hal.model.numbers import clamp

# Standard deviations of what no model knows. Tuned in simulation, until the filter's variances were honest.
_EDGE_BEARING = math.radians(2.5)  # where in the beam an edge begins to count
EDGE_MM = 3.0
_ROUGH_ERROR = 0.05  # share of the reading; it serves only to choose where to linearise

# The fan, also tuned in simulation.
_FAN_SIGMAS, _WIDEST_TURN = 1.7, math.radians(18)  # by which it is wider to each side, and the most
_STRAIGHT_MM = 6.0  # within which predictions lie on one line


class Linearisation(NamedTuple):
    """The reading near one bearing of the beam, as a straight line over that bearing."""

    expected: float
    """The mm at which the line passes the believed bearing."""
    by_angle: float
    there: float
    """The mm at the bearing that it was drawn for."""
    first: int
    last: int
    """It holds for a beam that is turned left by between `first` and `last` rays."""


class RangePrediction:
    """The fan of one sample. Check that it has met something, `nearest`, before anything else is asked."""

    def __init__(self, sensor: BeamModel, beam: Beam, reading: float) -> None:
        """Cast the fan. `reading` is in mm, and no more than the sensor's farthest."""
        self._sensor = sensor
        self._beam, self._reading = beam, reading
        self._bearing_std = math.hypot(beam.bearing_std(reading), _EDGE_BEARING / 2)
        spacing = sensor.spacing
        self._spare = math.ceil(min(_FAN_SIGMAS * self._bearing_std, _WIDEST_TURN) / spacing)  # rays a side
        self._fan = sensor.cast(sensor.belief.rays, beam, self._spare)
        self.axis = self._fan[len(self._fan) // 2]
        """What the middle ray meets."""
        self.nearest = nearest = _nearest(self._fan)
        self.flat = nearest is not None and all(hit and hit.face == nearest.face for hit in self._fan)
        """Whether the whole fan meets one flat surface."""

    @property
    def meets_one_wall(self) -> bool:
        """Whether that surface is all of one wall."""
        return self.flat and len({hit.site for hit in self._fan if hit}) == 1

    def linearise(self) -> tuple[Linearisation, float]:
        """Draw the line that the filter will use. Also returns the plain prediction in mm, for comparison."""
        predictions = self._predictions()
        right, straight_on, left = predictions[self._spare - 1 : self._spare + 2]
        # The tangent at the believed bearing is the first choice, since the reading's noise cannot tilt it.
        slope = (left - right) / (2 * self._sensor.spacing)
        tangent = Linearisation(expected=straight_on, by_angle=slope, there=straight_on, first=-1, last=1)
        if self.flat or self._is_straight(predictions, tangent):
            return tangent, straight_on
        return self._best_chord(predictions), straight_on

    def unjudged(self, line: Linearisation) -> Hit | None:
        """Find the nearest thing without a verdict that could bear on the reading."""
        assert self.nearest
        matters = min(2 * self.nearest.distance, self._sensor.reach)
        rays = self._rays(min(line.first, 0), max(line.last, 0))
        return _nearest([hit for hit in rays if hit and not hit.known and hit.distance < matters])

    def jacobian_and_noise(self, line: Linearisation, sample: Sample) -> tuple[Row, float]:
        """Work out H, and the variance R in mm²."""
        surface = self.axis if self.flat else _nearest(self._rays(line.first, line.last)) or self.nearest
        assert surface
        states = self._sensor.states
        # The whole predicted reading stands in for the ideal one, from which it differs by a few percent.
        H = self._sensor.jacobian(
            sample, self._beam, line.there, *self._by_place(line, surface), line.by_angle
        )
        H[states.aim] = line.by_angle
        H[states.obliquity] = line.there * obliquity(surface.cos_incidence)
        return H, self._noise(line, surface, sample, by_time=-H[states.age])

    def _rays(self, first: int, last: int) -> Fan:
        """Get the rays that the beam covers, as it is turned left from `first` rays to `last`."""
        return self._fan[self._spare + first : self._spare + last + self._sensor.rays]

    def _predictions(self) -> list[float]:
        """Predict the reading as the beam is turned through the fan, ray by ray, from right to left."""
        surface, sensor = self.axis if self.flat else self.nearest, self._sensor
        assert surface
        gain, offset = self._sensor.gain(surface.cos_incidence), self._sensor.offset
        return [
            min(gain * sensor.reading(self._rays(turn, turn)) + offset, sensor.farthest)
            for turn in range(-self._spare, self._spare + 1)
        ]

    def _is_straight(self, predictions: list[float], line: Linearisation) -> bool:
        return all(
            abs(prediction - line.expected - line.by_angle * turn * self._sensor.spacing) < _STRAIGHT_MM
            for turn, prediction in enumerate(predictions, start=-self._spare)
        )

    def _best_chord(self, predictions: list[float]) -> Linearisation:
        """Choose the line between two predictions that explains the reading with the least surprise."""
        reading, spacing = self._reading, self._sensor.spacing
        range_variance = self._beam.place_std**2 + (_ROUGH_ERROR * reading + EDGE_MM) ** 2
        bearing_variance = self._bearing_std**2
        chords = []
        for turn, (before, after) in enumerate(pairwise(predictions), start=-self._spare):
            slope, start = (after - before) / spacing, turn * spacing
            expected = before - slope * start
            # The cost below is the squared turn of the beam plus the squared miss, each over its variance.
            # That is a parabola over the bearing. Take its lowest point that lies on this chord.
            bearing = (reading - expected) * slope / (slope * slope + range_variance / bearing_variance)
            bearing = clamp(bearing, start, start + spacing)
            there = expected + slope * bearing
            cost = bearing * bearing / bearing_variance + (reading - there) ** 2 / range_variance
            chords.append((cost, abs(slope), Linearisation(expected, slope, there, turn, turn + 1)))
        _, _, best = min(chords)  # of equals, the flatter
        return best

    def _by_place(self, line: Linearisation, surface: Hit) -> tuple[float, float]:
        """Work out the reading's derivatives by the sensor's x and y."""
        stretch = self._sensor.stretch(surface.cos_incidence)
        cos, sin = math.cos(self._beam.angle), math.sin(self._beam.angle)
        if not self.flat:  # a step aside moves an edge through the beam as a turn does
            by_across = line.by_angle / surface.distance
            return -stretch * cos - by_across * sin, -stretch * sin + by_across * cos
        if surface.normal == X:
            return -stretch / cos, 0.0
        return 0.0, -stretch / sin

    def _noise(self, line: Linearisation, surface: Hit, sample: Sample, by_time: float) -> float:
        """Add up R: the errors that pass with each sample, and those that last while the view is the same."""
        sensor, there = self._sensor, line.there
        stretch = sensor.stretch(surface.cos_incidence)
        passing = sensor.noise(there) + (by_time * sample.jitter) ** 2
        lasting = (WALL_PLACING * stretch / max(surface.cos_incidence, GRAZING)) ** 2
        lasting += (sensor.surface_error * there) ** 2 + (sensor.darkness_error(self._fan) * there) ** 2
        if not self.flat:
            passing += (_EDGE_BEARING * line.by_angle) ** 2
            lasting += EDGE_MM**2
        return passing + lasting * sample.repeats


def _nearest(fan: Fan) -> Hit | None:
    return min((hit for hit in fan if hit), default=None)
