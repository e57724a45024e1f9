"""The doctor's check of what the wall sensors see where there is no wall: the floor, or the sun."""

import math
from collections.abc import Iterator
from typing import cast

from hal.config.sensors import WallSensor
from hal.doctor.finding import Finding
from hal.doctor.live_values import sample
from hal.doctor.operator import Operator
from hal.drivers.dazzle import SHADE
from hal.estimation.ranging.ranger import Ranger
from hal.rig import Rig

# These limits are judgements. From 25 mm up, a sensor that points 5° down reads the floor at more than
# 110 mm, and one that points 15° down at less than 100.
_NEAREST_FLOOR_MM, _NEAREST_FLOOR_CELLS = 105.0, 0.6  # whichever is less
_FLOOR_SECONDS = 1.0  # of readings to take the median of


def check_floor(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """Check that no optical ranger takes the floor for a near wall.

    The robot stands on white paper, so that a dark floor cannot hide where a sensor points.
    """
    config = rig.config
    # A ranger that cannot sense a heading hears only what faces it squarely, which the floor does not.
    sensors = {name: each for name, each in config.sensors.rangers().items() if _kind(each).senses_heading}
    if not sensors:
        return
    if not operator.stand_on_paper():
        yield Finding("Whether the wall sensors see the floor was not checked.", checked=False)
        return
    seen = sample(rig, _FLOOR_SECONDS)
    limit = min(_NEAREST_FLOOR_MM, _NEAREST_FLOOR_CELLS * config.maze.cell)
    near = [name for name in sensors if seen.get(name, math.inf) < limit]
    for name in near:
        yield _judge_floor(name, sensors[name], seen[name])
    if not near:
        yield Finding("No wall sensor takes the floor for a near wall.")


def _kind(ranger: WallSensor) -> type[Ranger]:
    return cast(type[Ranger], ranger.model)


def _judge_floor(name: str, sensor: WallSensor, distance: float) -> Finding:
    if sensor.model.is_saturated(sensor, distance):
        return Finding(
            f"Sunlight floods the {name} sensor: it reads full scale with nothing before it.", SHADE
        )
    cure = "Tilt it up, or mount it higher."
    if _kind(sensor).least_darkness < 1:  # it measures light
        cure += (
            " If it reads the same with the robot held up, that is daylight or its own emitter: shield it."
        )
    return Finding(f"The {name} sensor sees the floor, and takes it for a wall at {distance:.0f} mm.", cure)
