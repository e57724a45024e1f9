"""The measurement model of a wall range: what the sensor should read, its Jacobian H, and its noise R.

The beam is cast as a fan through the known walls, wider than it is by as much as its bearing is in doubt.
If all of that meets one flat surface, the reading hardly depends on the beam's exact shape, and is trusted.
At an edge, a post or a corner it does, and is trusted far less. There the prediction is no straight line
either, so it is linearised at the bearing that best explains the reading, as in an iterated filter.

`by_x` is short for the reading's derivative by x, and so on.
"""

import math
from itertools import pairwise
from typing import NamedTuple

from hal.estimation.beam import Beam, LearnedSensor, Sample
from hal.estimation.kalman import Row
from hal.estimation.pose_filter import WALL_PLACING
from hal.estimation.rays import Hit, Walls
from hal.estimation.sensor_models import GRAZING, Fan, slant
from hal.estimation.states import HEADING, X, Y
from hal.model.numbers import clamp
from hal.model.segments import Pose

# Standard deviations of what no model knows. Tuned in simulation, until the filter's doubt was honest.
_SLANT_ERROR = 0.06  # share of the reading, for each unit of slant squared
_ODD_WALL_ERROR = 0.12  # share of the reading, if a wall's shade has been measured from this very pose
_EDGE_BEARING = math.radians(2.5)  # where in the beam an edge begins to count
_EDGE_BLEND = 0.35  # share of the mm by which farther surfaces lengthen the reading
EDGE_MM = 3.0
_ROUGH_ERROR = 0.05  # share of the reading; it serves only to choose where to linearise
_SAME_ERROR_MM = 40.0  # over which the beam's spot meets the same such errors,
_MOST_REPEATS = 30.0  # in at most so many samples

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

    def __init__(self, walls: Walls, sensor: LearnedSensor, beam: Beam, reading: float) -> None:
        """Cast the fan. `reading` is in mm, and no more than the sensor's farthest."""
        self._sensor, self._model = sensor, sensor.model
        self._beam, self._reading = beam, reading
        self._bearing_std = math.hypot(beam.bearing_std(reading), _EDGE_BEARING / 2)
        spacing = sensor.model.spacing
        self._spare = math.ceil(min(_FAN_SIGMAS * self._bearing_std, _WIDEST_TURN) / spacing)  # rays a side
        half = sensor.model.rays // 2 + self._spare
        self._fan = [
            walls.cast(beam.x, beam.y, beam.angle + ray * spacing, sensor.model.horizon)
            for ray in range(-half, half + 1)
        ]
        self.axis = self._fan[half]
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
        slope = (left - right) / (2 * self._model.spacing)
        tangent = Linearisation(expected=straight_on, by_angle=slope, there=straight_on, first=-1, last=1)
        if self.flat or self._is_straight(predictions, tangent):
            return tangent, straight_on
        return self._best_chord(predictions), straight_on

    def unjudged(self, line: Linearisation) -> Hit | None:
        """Find the nearest thing without a verdict that could bear on the reading."""
        assert self.nearest
        matters = min(2 * self.nearest.distance, self._model.reach)
        rays = self._rays(min(line.first, 0), max(line.last, 0))
        return _nearest([hit for hit in rays if hit and not hit.known and hit.distance < matters])

    def jacobian_and_noise(self, line: Linearisation, sample: Sample, pose: Pose) -> tuple[Row, float]:
        """Work out H, and the variance R in mm², for a robot that is now at `pose`."""
        surface = self.axis if self.flat else _nearest(self._rays(line.first, line.last)) or self.nearest
        assert surface
        beam, motion, states = self._beam, sample.motion, self._sensor.states
        by_x, by_y = self._by_place(line, surface)
        # A turn of the robot turns the beam, and also carries the sensor round the axle.
        by_heading = line.by_angle + by_y * (beam.x - pose.x) - by_x * (beam.y - pose.y)
        by_time = (by_x * math.cos(pose.heading) + by_y * math.sin(pose.heading)) * motion.speed
        by_time += by_heading * motion.turn_rate
        # The whole predicted reading stands in for the ideal one, from which it differs by a few percent.
        H = {
            X: by_x,
            Y: by_y,
            HEADING: by_heading,
            states.gain: line.there,
            states.offset: 1.0,
            states.aim: line.by_angle,
            states.age: -by_time,
            states.slant: line.there * slant(surface.cos_incidence),
        }
        return H, self._noise(line, surface, sample, by_time)

    def _rays(self, first: int, last: int) -> Fan:
        """Get the rays that the beam covers, as it is turned left from `first` rays to `last`."""
        return self._fan[self._spare + first : self._spare + last + self._model.rays]

    def _predictions(self) -> list[float]:
        """Predict the reading as the beam is turned through the fan, ray by ray, from right to left."""
        surface, model = self.axis if self.flat else self.nearest, self._model
        assert surface
        gain, offset = self._sensor.gain(surface.cos_incidence), self._sensor.offset
        return [
            min(gain * model.reading(self._rays(turn, turn)) + offset, model.farthest)
            for turn in range(-self._spare, self._spare + 1)
        ]

    def _is_straight(self, predictions: list[float], line: Linearisation) -> bool:
        return all(
            abs(prediction - line.expected - line.by_angle * turn * self._model.spacing) < _STRAIGHT_MM
            for turn, prediction in enumerate(predictions, start=-self._spare)
        )

    def _best_chord(self, predictions: list[float]) -> Linearisation:
        """Choose the line between two predictions that explains the reading with the least surprise."""
        reading, spacing = self._reading, self._model.spacing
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
        stretch = self._model.stretch(surface.cos_incidence)
        cos, sin = math.cos(self._beam.angle), math.sin(self._beam.angle)
        if not self.flat:  # a step aside moves an edge through the beam as a turn does
            by_across = line.by_angle / surface.distance
            return -stretch * cos - by_across * sin, -stretch * sin + by_across * cos
        if surface.normal == X:
            return -stretch / cos, 0.0
        return 0.0, -stretch / sin

    def _noise(self, line: Linearisation, surface: Hit, sample: Sample, by_time: float) -> float:
        """Add up R: the errors that pass with each sample, and those that last while the view is the same."""
        model, there = self._model, line.there
        stretch, tilt = model.stretch(surface.cos_incidence), slant(surface.cos_incidence)
        passing = model.noise(there) + (by_time * sample.jitter) ** 2
        lasting = (WALL_PLACING * stretch / max(surface.cos_incidence, GRAZING)) ** 2
        lasting += (model.surface_error * there) ** 2 + (_SLANT_ERROR * there * tilt * tilt) ** 2
        if model.goes_by_brightness and any(hit and hit.shade != 1 for hit in self._fan):
            lasting += (_ODD_WALL_ERROR * there) ** 2
        if not self.flat:
            # A reading that is longer than the nearest surface explains is a blend with farther ones, in
            # shares that no model knows. Where it is steep, the error of the bearing covers that already.
            blend = max(there - stretch * surface.distance, 0)
            passing += (_EDGE_BEARING * line.by_angle) ** 2
            lasting += EDGE_MM**2 + (_EDGE_BLEND * blend) ** 2 / (1 + (line.by_angle / there) ** 2)
        repeats = clamp(_SAME_ERROR_MM / (sample.moved + 1e-9), 1, _MOST_REPEATS)
        return passing + lasting * repeats  # readings that share an error count as one between them


def _nearest(fan: Fan) -> Hit | None:
    return min((hit for hit in fan if hit), default=None)
