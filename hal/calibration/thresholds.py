"""Measuring where an input switches: a converter's dead band, and the trip of a proximity switch."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hal.calibration.fit import Fit
from hal.calibration.speeds import Say
from hal.calibration.unknowns import updated
from hal.calibration.walls import Beams, Flags, Floats
from hal.config.sections import RobotConfig
from hal.config.sensor_checks import misplaced_sensors
from hal.config.sensors import WallSensors

# These are judgements.
_SAME_BAND = 2.0  # counts
_FAR = 3.0  # reaches; a sensor that reads 0 only beyond them may just see nothing
_SAME_TRIP = 0.05  # of a distance
_FAN = np.linspace(-0.4, 0.4, 5)  # of a beam's width
_SQUARE_ENOUGH = 0.6  # the cosine of 53°; how a more oblique wall returns light is not known
_NEAR = 0.3  # of the distance, within which samples on both sides of it must bear it out
_ENOUGH = 5  # such samples
_MOST_WRONG = 0.1  # of all the samples


def with_dead_bands(config: RobotConfig, fits: Sequence[Fit]) -> RobotConfig:
    """Return the robot with the level below which each analogue ranger reads 0, given its `lost_counts`."""
    sensors = dict(config.sensors.named())
    dimmest: dict[str, float] = {}  # the lowest true level that each has read as more than 0
    reached: list[str] = []  # those that have also read 0, so that the band ends at that level
    for name, ranger in fits[0].rangers.items():
        raws = np.concatenate([fit.recording.raws[name] for fit in fits])
        if ranger.is_analogue and (raws > 0).any():
            dimmest[name] = raws[raws > 0].min() + sensors[name].lost_counts
            if (raws == 0).any():
                reached.append(name)
    for name, level in dimmest.items():
        sensor = sensors[name]
        # Sensors of one driver share their converter. If none has read 0, the drive has shown no band.
        shared = [dimmest[each] for each in reached if sensors[each].input.driver == sensor.input.driver]
        band = max(min(max(shared, default=sensor.dead_band), level), sensor.lost_counts)
        hides_walls = sensor.distance(band - sensor.lost_counts + 1) < _FAR * sensor.reach
        if hides_walls and abs(band - sensor.dead_band) > _SAME_BAND:
            sensors[name] = updated(sensor, dead_band=band)
    return replace(config, sensors=WallSensors(sensors))


def with_trips(config: RobotConfig, fit: Fit, say: Say) -> RobotConfig:
    """Return the robot with each proximity switch's `reach` as this fit shows it, if that is of use."""
    for name, sensor in config.sensors.named().items():
        if sensor.is_ranger:
            continue
        trip = _trip(*_without_worst_wall(*_sightings(name, fit)))
        if trip is None:
            say(f"The {name} module trips at no one distance. Check its cable, its knob and active_low.")
            continue
        sensors = WallSensors({**config.sensors.named(), name: updated(sensor, reach=trip)})
        measured = replace(config, sensors=sensors)
        if f"sensors.{name}.reach" in dict(misplaced_sensors(measured)):
            say(f"The {name} module trips at only {trip:.0f} mm. Set its knob to {sensor.reach:.0f} mm.")
        elif abs(trip / sensor.reach - 1) > _SAME_TRIP:
            config = measured
    return config


def _sightings(name: str, fit: Fit) -> tuple[Floats, Flags, NDArray[np.intp]]:
    """Find for each sample the mm to a square wall as bright, whether it tripped, and the wall it saw."""
    sensor, raws = fit.config.sensors.named()[name], fit.recording.raws[name]
    given = np.isfinite(raws)
    place, heading = fit.path().take(given)
    origin = place + complex(sensor.x, sensor.y) * np.exp(1j * heading)
    angles = heading[:, None] + math.radians(sensor.angle) + sensor.beam_width * _FAN
    beams = Beams(origin[:, None], np.exp(1j * angles))
    faces = fit.walls.cast(beams)
    hits = faces.hits(beams)
    tripped = np.array([sensor.distance(raw) == 0 for raw in raws[given].tolist()], dtype=bool)
    _, cosine = hits.axis
    chosen = (cosine > _SQUARE_ENOUGH) & faces.are_plain(beams)
    return hits.reflected(offset=0, incidence_power=1)[chosen], tripped[chosen], faces.block[chosen, 0]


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
