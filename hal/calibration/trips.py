"""Measuring the distance at which each digital infrared module trips."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hal.calibration.corridor import BRIGHTNESS, ClosedCorridor, Floats
from hal.calibration.fit import Trajectory
from hal.calibration.tracker import Step
from hal.calibration.unknowns import within
from hal.config.sections import RobotConfig
from hal.config.sensor_checks import misplaced_sensors
from hal.config.sensors import WallSensor, WallSensors

# These are judgements.
_SQUARE_ENOUGH = 0.6  # the cosine of 53°; how a more slanted wall returns light is not known
_NEAR = 0.3  # of the distance, within which samples on both sides of it must bear it out
_ENOUGH = 5  # such samples
_MOST_WRONG = 0.1  # of all the samples


def with_trips(
    config: RobotConfig,
    corridor: ClosedCorridor,
    steps: Sequence[Step],
    path: Trajectory,
    say: Callable[[str], None],
) -> RobotConfig:
    """Return the robot with each digital module's `reach` as this drive shows it, if that is of use."""
    for index, (name, sensor) in enumerate(config.sensors.named().items()):
        if sensor.is_ranger:
            continue
        raws = np.array([step.ranges[index] for step in steps], dtype=float)
        trip = _trip(*_without_worst_wall(*_sightings(sensor, corridor, raws, path)))
        if trip is None:
            say(f"The {name} module trips at no one distance. Check its cable, its knob and active_low.")
            continue
        sensors = WallSensors({**config.sensors.named(), name: replace(sensor, reach=within(trip, 30, 1000))})
        measured = replace(config, sensors=sensors)
        if f"sensors.{name}.reach" in dict(misplaced_sensors(measured)):
            say(f"The {name} module trips at only {trip:.0f} mm. Set its knob to {sensor.reach:.0f} mm.")
        else:
            config = measured
    return config


def _sightings(
    sensor: WallSensor, corridor: ClosedCorridor, raws: Floats, path: Trajectory
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.intp]]:
    """Find for each sample the mm to a square wall as bright, whether it tripped, and the panel it saw."""
    given = np.isfinite(raws)
    place, heading = path.place[given], path.heading[given]
    origin = place + complex(sensor.x, sensor.y) * np.exp(1j * heading)
    hits = corridor.cast(origin, heading + math.radians(sensor.angle), sensor.beam_width)
    tripped = np.array([sensor.distance(raw) == 0 for raw in raws[given].tolist()], dtype=bool)
    _, cosine = hits.axis
    chosen = cosine > _SQUARE_ENOUGH
    panels = corridor.flaws(hits, offset=0)[:, BRIGHTNESS].argmax(axis=1)
    return hits.reflected(offset=0, incidence_power=1)[chosen], tripped[chosen], panels[chosen]


def _without_worst_wall(
    distances: Floats, tripped: NDArray[np.bool_], panels: NDArray[np.intp]
) -> tuple[Floats, NDArray[np.bool_]]:
    """Leave out the panel that contradicts the others most, if that can be spared: it may be an odd one."""
    trip = _trip(distances, tripped)
    if trip is not None:
        kept = panels != np.bincount(panels, weights=tripped != (distances <= trip)).argmax()
        if _trip(distances[kept], tripped[kept]) is not None:
            return distances[kept], tripped[kept]
    return distances, tripped


def _trip(distances: Floats, tripped: NDArray[np.bool_]) -> float | None:
    """Find the distance that best parts the tripped samples from the others; None if none does so well."""
    if not tripped.any():
        return None
    order = np.argsort(distances)
    wrong = np.cumsum(~tripped[order]) + tripped.sum() - np.cumsum(tripped[order])  # if parted after each
    trip = float(distances[order][wrong.argmin()])
    near = np.abs(distances - trip) < _NEAR * trip
    borne_out = min((near & tripped).sum(), (near & ~tripped).sum()) >= _ENOUGH
    return trip if borne_out and wrong.min() < _MOST_WRONG * len(distances) else None
