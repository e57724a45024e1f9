"""Measuring the level below which an analogue sensor's converter reads 0."""

from collections.abc import Sequence
from dataclasses import replace

from hal.calibration.tracker import Step
from hal.calibration.unknowns import within
from hal.config.sections import RobotConfig
from hal.config.sensors import WallSensors


def with_dead_bands(config: RobotConfig, steps: Sequence[Step]) -> RobotConfig:
    """Return the robot with each analogue ranger's `dead_band`, given its `lost_counts`."""
    sensors = dict(config.sensors.named())
    dimmest: dict[str, float] = {}  # the lowest true level that each has read as more than 0
    reached: list[str] = []  # those that have also read 0, so that the band ends at that level
    for index, (name, sensor) in enumerate(sensors.items()):
        if sensor.is_ranger and sensor.response != "linear":
            raws = [raw for step in steps if (raw := step.ranges[index]) is not None]
            dimmest[name] = min(raw for raw in raws if raw > 0) + sensor.lost_counts
            if 0 in raws:
                reached.append(name)
    for name, level in dimmest.items():
        sensor = sensors[name]
        # Sensors of one driver share their converter. If none has read 0, the drive has shown no band.
        shared = [dimmest[each] for each in reached if sensors[each].input.driver == sensor.input.driver]
        band = min(max(shared, default=sensor.dead_band), level)
        sensors[name] = replace(sensor, dead_band=within(max(band, sensor.lost_counts), 0, 300))
    return replace(config, sensors=WallSensors(sensors))
