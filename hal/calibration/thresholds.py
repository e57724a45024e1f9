"""Measuring where an input switches: a converter's dead band, and the trip of a proximity switch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hal.calibration.corridor import BRIGHTNESS, ClosedCorridor, Flags, Floats
from hal.calibration.fit import Trajectory
from hal.calibration.model import RobotModel
from hal.calibration.tracker import Step
from hal.calibration.unknowns import updated
from hal.config.sections import RobotConfig
from hal.config.sensor_checks import misplaced_sensors
from hal.config.sensors import WallSensor, WallSensors

# These are judgements.
_SQUARE_ENOUGH = 0.6  # the cosine of 53°; how a more oblique wall returns light is not known
_NEAR = 0.3  # of the distance, within which samples on both sides of it must bear it out
_ENOUGH = 5  # such samples
_MOST_WRONG = 0.1  # of all the samples


def with_dead_bands(config: RobotConfig, model: RobotModel, steps: Sequence[Step]) -> RobotConfig:
    """Return the robot with the level below which each analogue ranger reads 0, given its `lost_counts`."""
    sensors = dict(config.sensors.named())
    dimmest: dict[str, float] = {}  # the lowest true level that each has read as more than 0
    reached: list[str] = []  # those that have also read 0, so that the band ends at that level
    for index, (name, sensor) in enumerate(sensors.items()):
        if name in model.rangers and model.rangers[name].is_analogue:
            raws = [raw for step in steps if (raw := step.ranges[index]) is not None]
            dimmest[name] = min(raw for raw in raws if raw > 0) + sensor.lost_counts
            if 0 in raws:
                reached.append(name)
    for name, level in dimmest.items():
        sensor = sensors[name]
        # Sensors of one driver share their converter. If none has read 0, the drive has shown no band.
        shared = [dimmest[each] for each in reached if sensors[each].input.driver == sensor.input.driver]
        band = min(max(shared, default=sensor.dead_band), level)
        sensors[name] = updated(sensor, dead_band=max(band, sensor.lost_counts))
    return replace(config, sensors=WallSensors(sensors))


def with_trips(
    config: RobotConfig,
    corridor: ClosedCorridor,
    steps: Sequence[Step],
    path: Trajectory,
    say: Callable[[str], None],
) -> RobotConfig:
    """Return the robot with each proximity switch's `reach` as this drive shows it, if that is of use."""
    for index, (name, sensor) in enumerate(config.sensors.named().items()):
        if sensor.is_ranger:
            continue
        raws = np.array([step.ranges[index] for step in steps], dtype=float)
        trip = _trip(*_without_worst_wall(*_sightings(sensor, corridor, raws, path)))
        if trip is None:
            say(f"The {name} module trips at no one distance. Check its cable, its knob and active_low.")
            continue
        sensors = WallSensors({**config.sensors.named(), name: updated(sensor, reach=trip)})
        measured = replace(config, sensors=sensors)
        if f"sensors.{name}.reach" in dict(misplaced_sensors(measured)):
            say(f"The {name} module trips at only {trip:.0f} mm. Set its knob to {sensor.reach:.0f} mm.")
        else:
            config = measured
    return config


def _sightings(
    sensor: WallSensor, corridor: ClosedCorridor, raws: Floats, path: Trajectory
) -> tuple[Floats, Flags, NDArray[np.intp]]:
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


def _without_worst_wall(distances: Floats, tripped: Flags, panels: NDArray[np.intp]) -> tuple[Floats, Flags]:
    """Leave out the panel that contradicts the others most, if that can be spared: it may be an odd one."""
    trip = _trip(distances, tripped)
    if trip is not None:
        kept = panels != np.bincount(panels, weights=tripped != (distances <= trip)).argmax()
        if _trip(distances[kept], tripped[kept]) is not None:
            return distances[kept], tripped[kept]
    return distances, tripped


def _trip(distances: Floats, tripped: Flags) -> float | None:
    """Find the distance that best parts the tripped samples from the others; None if none does so well."""
    if not tripped.any():
        return None
    order = np.argsort(distances)
    wrong = np.cumsum(~tripped[order]) + tripped.sum() - np.cumsum(tripped[order])  # if parted after each
    trip = float(distances[order][wrong.argmin()])
    near = np.abs(distances - trip) < _NEAR * trip
    borne_out = min((near & tripped).sum(), (near & ~tripped).sum()) >= _ENOUGH
    return trip if borne_out and wrong.min() < _MOST_WRONG * len(distances) else None
