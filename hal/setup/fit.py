"""Finding the wheels, sensors and motors that best explain a drive in a closed corridor."""

import bisect
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from hal.config.sections import Motors, RobotConfig, WallSensors
from hal.estimation.sensor_models import echoes
from hal.model.segments import Pose
from hal.setup.leastsquares import solve

# The unknowns of the path: where it began, then factors on the encoders' distance, turn and veer.
_X, _Y, _HEADING, _SIZE, _TURN, _VEER = range(6)
_GUESS = (0.0, 0.0, math.pi / 2, 1.0, 1.0, 0.0)
_DOUBT = (8.0, 8.0, 0.1, 0.1, 0.15, 0.02)
_NOISE = 2.5  # mm
_SQUARE = 0.6  # readings whose incidence has a smaller cosine are left out


class Step(NamedTuple):
    time: float
    left: float
    right: float
    """mm since the step before, by the file's wheel size."""
    ranges: tuple[float | None, ...]
    volts: tuple[float, float]
    """As commanded after this reading."""


class _Sight(NamedTuple):
    sensor: int
    straight: float
    """The reading, bent so that it is linear in distance."""
    expected: float
    slopes: tuple[float, ...]
    """How `expected` changes with each unknown of the path."""


@dataclass
class Fit:
    config: RobotConfig
    """With the measured wheels and sensors."""
    errors: dict[str, float]
    """The typical mm by which each sensor's readings miss the fit."""
    path: list[float]


def fit_geometry(config: RobotConfig, steps: Sequence[Step], cells: int, earlier: Fit | None) -> Fit:
    """`steps` begin in the first cell of a corridor, facing along it. `earlier` fitted the first of them."""
    corridor = _Corridor(config, steps, cells)
    # A turn that is a tenth out is soon too far out to be found by small steps, so that one is searched.
    starts = (
        [earlier.path]
        if earlier
        else [[*_GUESS[:_TURN], 1 + percent / 100, 0.0] for percent in range(-18, 19, 3)]
    )
    path = min(starts, key=lambda start: sum(_errors(sights := corridor.sights(start, 6), _curves(sights))))
    curves = _curves(corridor.sights(path, 6))
    for tolerance in (20, 20, 12, 12, 8, 8, 6, 6, 6):
        sights = corridor.sights(path, 2 if tolerance == 6 else 4, sloped=True)
        change = solve(_equations(sights, path, curves, tolerance))
        path = [value + delta for value, delta in zip(path, change, strict=False)]
        curves = list(zip(change[len(path) :: 2], change[len(path) + 1 :: 2], strict=True))

    wheels = replace(
        config.wheels,
        diameter=config.wheels.diameter * path[_SIZE],
        track=config.wheels.track * path[_SIZE] / path[_TURN],
    )
    named = config.sensors.named()
    sensors = {
        name: replace(named[name], scale=scale, offset=offset)
        for name, (scale, offset) in zip(named, curves, strict=True)
    }
    errors = dict(zip(named, _errors(corridor.sights(path, 3), curves), strict=True))
    return Fit(replace(config, wheels=wheels, sensors=WallSensors(**sensors)), errors, path)


def _equations(
    sights: list[_Sight], path: list[float], curves: list[tuple[float, float]], tolerance: float
) -> Iterator[tuple[list[float], float]]:
    """For the path's change, and each sensor's new scale and offset. Wild readings get next to no weight."""
    width = len(path) + 2 * len(curves)
    for index, (value, guess, doubt) in enumerate(zip(path, _GUESS, _DOUBT, strict=True)):
        yield [(column == index) / doubt for column in range(width)], (guess - value) / doubt
    for sensor, straight, expected, slopes in sights:
        scale, offset = curves[sensor]
        weight = 1 / _NOISE / (1 + ((scale * straight + offset - expected) / tolerance) ** 2)
        row = [-slope * weight for slope in slopes] + [0.0] * (2 * len(curves))
        at = len(path) + 2 * sensor
        row[at : at + 2] = straight * weight, weight
        yield row, expected * weight


def _curves(sights: list[_Sight]) -> list[tuple[float, float]]:
    """A first scale for each sensor, with no offset."""
    return [
        (statistics.median(s.expected / s.straight for s in sights if s.sensor == i), 0.0) for i in range(3)
    ]


def _errors(sights: list[_Sight], curves: list[tuple[float, float]]) -> list[float]:
    return [
        statistics.median(abs(scale * s.straight + offset - s.expected) for s in sights if s.sensor == index)
        for index, (scale, offset) in enumerate(curves)
    ]


class _Corridor:
    def __init__(self, config: RobotConfig, steps: Sequence[Step], cells: int) -> None:
        self._config, self._steps, self._cells = config, steps, cells
        self._sensors = list(config.sensors.named().values())
        times = [step.time for step in steps]
        self._samples = []  # the sensor, its reading, and the two steps between which it was taken
        for before, step in pairwise(steps):
            for index, (sensor, raw) in enumerate(zip(self._sensors, step.ranges, strict=True)):
                taken = step.time - sensor.latency - min(step.time - before.time, sensor.period) / 2
                if raw is not None and 0 < sensor.straighten(raw) < math.inf and taken > times[0]:
                    after = bisect.bisect_left(times, taken)
                    share = (taken - times[after - 1]) / (times[after] - times[after - 1])
                    self._samples.append((index, sensor.straighten(raw), after, share))

    def sights(self, path: list[float], every: int, sloped: bool = False) -> list[_Sight]:
        """What every so many samples should have read along this path."""
        poses, maze, sights = self._poses(path), self._config.maze, []
        nudged = (
            [self._poses([v + 1e-6 * (i == n) for i, v in enumerate(path)]) for n in range(len(path))]
            if sloped
            else []
        )
        for index, straight, after, share in (s for s in self._samples if s[2] // 2 % every == 0):
            sensor, pose = self._sensors[index], poses[after]
            x, y, heading = (a + (b - a) * share for a, b in zip(poses[after - 1], pose, strict=True))
            lever_x = math.cos(heading) * sensor.x - math.sin(heading) * sensor.y
            lever_y = math.sin(heading) * sensor.x + math.cos(heading) * sensor.y
            angle, spread = heading + math.radians(sensor.angle), math.radians(sensor.cone / 2)
            found = echoes(maze, x + lever_x, y + lever_y, angle, spread, 0.85 * sensor.reach)
            for distance, (i, j), by_x, by_y, by_angle, incidence, _ in found:
                if abs(i) >= 1 or not 0 <= j <= 2 * self._cells - 2:  # any other is an opening between cells
                    if incidence > _SQUARE:
                        stretch, by_heading = (
                            sensor.apparent(incidence),
                            by_angle - by_x * lever_y + by_y * lever_x,
                        )
                        slopes = tuple(
                            1e6
                            * stretch
                            * (
                                by_x * (p.x - pose.x)
                                + by_y * (p.y - pose.y)
                                + by_heading * (p.heading - pose.heading)
                            )
                            for p in (each[after] for each in nudged)
                        )
                        sights.append(_Sight(index, straight, distance * stretch, slopes))
                    break
        return sights

    def _poses(self, path: list[float]) -> list[Pose]:
        pose, track, poses = Pose(*path[:_SIZE]), self._config.wheels.track, []
        for step in self._steps:
            rolled, spun = (step.left + step.right) / 2, step.right - step.left
            pose = pose.advanced(rolled * path[_SIZE], (spun * path[_TURN] + rolled * path[_VEER]) / track)
            poses.append(pose)
        return poses


def fit_motors(motors: Motors, steps: Sequence[Step], size: float) -> Motors:
    """Over any stretch, distance = gain * ∫(volts - friction) dt - time constant * change of speed.

    `size` turns the steps' mm into true ones. Volts act from the step after that which gave them.
    """
    times = [step.time for step in steps]
    half = max(round(0.02 * len(steps) / (times[-1] - times[0])), 1)  # steps each side of a speed's moment
    span, found = 8 * half, []
    for wheel in (0, 1):
        place = list(accumulate(size * (step.left, step.right)[wheel] for step in steps))
        rows = []
        for start in range(half + 1, len(steps) - span - half, half):
            end = start + span
            speeds = [
                (place[k + half] - place[k - half]) / (times[k + half] - times[k - half])
                for k in range(start, end + 1, half)
            ]
            if min(speeds) > 25 or max(speeds) < -25:  # friction keeps its sign
                push = sum(steps[k - 1].volts[wheel] * (times[k + 1] - times[k]) for k in range(start, end))
                drag = math.copysign(times[end] - times[start], speeds[0])
                rows.append(((place[end] - place[start], speeds[-1] - speeds[0], drag), push))
        per_mm, per_speed, friction = solve(rows)
        found.append((1 / per_mm, per_speed / per_mm, friction))
    (left_gain, right_gain), lags, frictions = zip(*found, strict=True)
    return replace(
        motors,
        left_gain=left_gain,
        right_gain=right_gain,
        time_constant=sum(lags) / 2,
        friction=max(sum(frictions) / 2, 0),
    )
