"""Correcting the pose filter with a wall range: its prediction, its Jacobian and its noise.

The beam is cast as a fan through the known walls, wider than it is by as much as its bearing is in doubt.
If all of that meets one flat surface, the reading hardly depends on the beam's exact shape, and is trusted.
At an edge, a post or a corner it does, and is trusted far less. There the prediction is no straight line
either, so it is linearised at the bearing that best explains the reading, as in an iterated filter.
"""

import math
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from hal.estimation.beam import Beam, LearnedSensor, Sample
from hal.estimation.kalman import Row
from hal.estimation.pose_filter import HEADING, WALL_PLACING, PoseFilter, X, Y
from hal.estimation.rays import Hit, Walls
from hal.estimation.sensor_models import Fan, slant
from hal.model.grid import Site

# Standard deviations of what no model knows. They were set so that the filter's doubt is honest.
_SLANT_ERROR = 0.06  # share of the reading, for each unit of slant squared
_EDGE_BEARING = math.radians(2.5)  # where in the beam an edge begins to count
_EDGE_BLEND = 0.35  # share of the mm by which farther surfaces lengthen the reading
_EDGE_MM = 3.0
_SAME_ERROR_MM = 40.0  # over which the beam's spot meets the same such errors
_MOST_REPEATS = 30.0

_STRAIGHT_MM = 6.0  # within which predictions lie on one line
_WIDEST_TURN = math.radians(18)
_CLEARLY_NEARER = 0.7  # of a distance
_NEAREST_FIT = 0.85  # of what the nearest wall that could be there would read
_ALMOST = 0.93  # of the reach, from which a prediction is as good as "nothing near"


class Agreement(Enum):
    """How a reading sits with the pose and the known walls."""

    AGREES = auto()
    AGREES_AT_AN_EDGE = auto()
    MOVES_AN_EDGE = auto()
    """Nothing was seen where something was due, which a small error of the pose explains."""
    SAYS_NOTHING = auto()
    MISSES_AN_EDGE = auto()
    MISSES_A_WALL = auto()
    TOO_NEAR = auto()


class _Linearisation(NamedTuple):
    """The prediction near one bearing, as a straight line."""

    expected: float
    """Where the line passes the believed bearing."""
    by_angle: float
    there: float
    """The reading at the bearing that it was drawn for."""
    first: int
    last: int
    """It holds for a beam turned by between so many rays and so many."""


def correct(
    estimate: PoseFilter, walls: Walls, sensor: LearnedSensor, sample: Sample, beam: Beam
) -> Agreement | Site:
    """Use one sample. If it depends on a wall that has no verdict yet, return that wall instead."""
    model = sensor.model
    reading = min(sample.reading, model.farthest)
    nothing_near = (
        Agreement.TOO_NEAR if reading < _CLEARLY_NEARER * model.spec.reach else Agreement.SAYS_NOTHING
    )
    bearing_doubt = math.hypot(beam.bearing_doubt(reading), _EDGE_BEARING / 2)
    spare = math.ceil(min(1.7 * bearing_doubt, _WIDEST_TURN) / model.spacing)  # rays beyond each side
    middle = model.rays // 2 + spare
    fan = [
        walls.cast(beam.x, beam.y, beam.angle + ray * model.spacing, model.horizon)
        for ray in range(-middle, middle + 1)
    ]
    nearest = _nearest(fan)
    if not nearest or nearest.distance > model.spec.reach:
        return nothing_near
    if nearest.distance < model.nearest:
        return Agreement.SAYS_NOTHING

    flat = all(hit and hit.face == nearest.face for hit in fan)
    surface = (fan[middle] if flat else None) or nearest
    predictions = _predictions(sensor, fan, surface)
    line = _tangent(predictions, model.spacing)
    if not (flat or _is_straight(predictions, line, model.spacing)):
        line = _best_line(predictions, model.spacing, reading, beam, bearing_doubt)
    rays = fan[spare + min(line.first, 0) : spare + max(line.last, 0) + model.rays]
    matters = min(2 * nearest.distance, model.spec.reach)
    unknown = _nearest([hit for hit in rays if hit and not hit.known and hit.distance < matters])
    # Nothing else could answer from so near as a wall that fills the fan, so that one needs no verdict.
    alone = flat and all(hit and hit.site == nearest.site for hit in fan)
    if unknown and not (
        alone and reading < min(line.expected / _NEAREST_FIT, _CLEARLY_NEARER * model.farthest)
    ):
        axis = fan[middle]
        if reading == model.farthest and axis and axis.known and axis.distance < _CLEARLY_NEARER * reading:
            return Agreement.MOVES_AN_EDGE
        least = _NEAREST_FIT * sensor.expected(model.reading([nearest]), nearest.incidence)
        too_near = reading < least - 2 * max(beam.doubt[:2]) - _EDGE_MM
        return Agreement.TOO_NEAR if too_near else unknown.site
    if line.there > _ALMOST * model.farthest and (flat or abs(line.by_angle) < model.farthest):
        return nothing_near

    if not flat:
        surface = _nearest(fan[spare + line.first : spare + line.last + model.rays]) or nearest
    H, R = _linearise(estimate, sensor, sample, beam, surface, line, flat)
    if estimate.correct(reading - line.expected, H, R):
        if reading == model.farthest and predictions[spare] < _CLEARLY_NEARER * model.farthest:
            return Agreement.MOVES_AN_EDGE
        return Agreement.AGREES if flat else Agreement.AGREES_AT_AN_EDGE
    if not flat:
        return Agreement.MISSES_AN_EDGE
    return Agreement.MISSES_A_WALL if reading > line.expected else Agreement.TOO_NEAR


def _nearest(fan: Fan) -> Hit | None:
    return min(filter(None, fan), default=None)


def _predictions(sensor: LearnedSensor, fan: Fan, surface: Hit) -> list[float]:
    """The readings of the beam as it is turned through the fan, ray by ray."""
    model = sensor.model
    gain, offset = sensor.gain(surface.incidence), sensor.offset
    return [
        min(gain * model.reading(fan[first : first + model.rays]) + offset, model.farthest)
        for first in range(len(fan) - model.rays + 1)
    ]


def _tangent(predictions: list[float], spacing: float) -> _Linearisation:
    """The line at the believed bearing. It is the first choice, since the reading's noise cannot tilt it."""
    middle = len(predictions) // 2
    right, expected, left = predictions[middle - 1 : middle + 2]
    return _Linearisation(expected, (left - right) / (2 * spacing), expected, -1, 1)


def _is_straight(predictions: list[float], line: _Linearisation, spacing: float) -> bool:
    return all(
        abs(prediction - line.expected - line.by_angle * turn * spacing) < _STRAIGHT_MM
        for turn, prediction in enumerate(predictions, start=-(len(predictions) // 2))
    )


def _best_line(
    predictions: list[float], spacing: float, reading: float, beam: Beam, bearing_doubt: float
) -> _Linearisation:
    """The stretch between two predictions that best explains the reading."""
    range_variance = max(beam.doubt[:2]) ** 2 + (0.05 * reading + _EDGE_MM) ** 2
    bearing_variance = bearing_doubt**2
    lines = []
    for turn, (before, after) in enumerate(pairwise(predictions), start=-(len(predictions) // 2)):
        slope, start = (after - before) / spacing, turn * spacing
        expected = before - slope * start
        bearing = (reading - expected) * slope / (slope * slope + range_variance / bearing_variance)
        bearing = min(max(bearing, start), start + spacing)
        there = expected + slope * bearing
        cost = bearing * bearing / bearing_variance + (reading - there) ** 2 / range_variance
        lines.append((cost, abs(slope), expected, slope, there, turn, turn + 1))
    return _Linearisation(*min(lines)[2:])


def _linearise(
    estimate: PoseFilter,
    sensor: LearnedSensor,
    sample: Sample,
    beam: Beam,
    surface: Hit,
    line: _Linearisation,
    flat: bool,
) -> tuple[Row, float]:
    """The measurement's Jacobian H, and the variance R of its noise."""
    model, states, motion = sensor.model, sensor.states, sample.motion
    by_angle, there = line.by_angle, line.there
    stretch, tilt = model.stretch(surface.incidence), slant(surface.incidence)
    cos, sin = math.cos(beam.angle), math.sin(beam.angle)
    if flat:
        by_x, by_y = (0.0, -stretch / sin) if surface.face[0] else (-stretch / cos, 0.0)
    else:  # a step aside moves an edge through the beam as a turn does
        by_across = by_angle / surface.distance
        by_x, by_y = -stretch * cos - by_across * sin, -stretch * sin + by_across * cos

    x, y, heading = estimate.pose
    by_heading = by_angle + by_y * (beam.x - x) - by_x * (beam.y - y)
    by_time = (by_x * math.cos(heading) + by_y * math.sin(heading)) * motion.speed
    by_time += by_heading * motion.turn_rate
    H = {
        X: by_x,
        Y: by_y,
        HEADING: by_heading,
        states.gain: there,
        states.offset: 1.0,
        states.aim: by_angle,
        states.age: -by_time,
        states.slant: there * tilt,
    }

    passing = model.noise(there) + (by_time * sample.jitter) ** 2
    lasting = (WALL_PLACING * stretch / max(surface.incidence, 0.3)) ** 2
    lasting += (model.surface_error * there) ** 2 + (_SLANT_ERROR * there * tilt * tilt) ** 2
    if not flat:
        blend = max(there - stretch * surface.distance, 0)
        passing += (_EDGE_BEARING * by_angle) ** 2
        lasting += _EDGE_MM**2 + (_EDGE_BLEND * blend) ** 2 / (1 + (by_angle / there) ** 2)
    repeats = min(max(_SAME_ERROR_MM / (sample.moved + 1e-9), 1), _MOST_REPEATS)
    return H, passing + lasting * repeats  # readings that share an error count as one between them
