"""The doctor's checks of the wall sensors: which is which, and what they see where there is no wall."""

import math
from collections.abc import Iterator, Mapping
from typing import cast

from hal.causes import SHADE_THE_MAZE
from hal.config.sensors import WallSensor
from hal.doctor.live_values import Values, sample
from hal.doctor.operator import Finding, Operator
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
            f"Sunlight floods the {name} sensor: it reads full scale with nothing before it.", SHADE_THE_MAZE
        )
    cure = "Tilt it up, or mount it higher."
    if _kind(sensor).least_darkness < 1:  # it measures light
        cure += (
            " If it reads the same with the robot held up, that is daylight or its own emitter: shield it."
        )
    return Finding(f"The {name} sensor sees the floor, and takes it for a wall at {distance:.0f} mm.", cure)


# These limits are judgements.
_HAND_MM = 90.0  # a covered sensor reads less than this, however poorly it is calibrated
_HAND_SECONDS = 0.4  # of readings to take the median of
_HAND_SAMPLES = 5  # of the slowest sensor, if they take longer

_SCREW = "Turn its screw until its light goes out with nothing near, and comes on before a wall."


def check_sensors(rig: Rig, operator: Operator) -> Iterator[Finding]:
    """Check which wall sensor is which, by a hand before each in turn. The robot stands clear of walls."""
    sensors = rig.config.sensors.named()
    seconds = max(_HAND_SECONDS, *(_HAND_SAMPLES * sensor.period for sensor in sensors.values()))
    near: dict[str, Values] = {}  # for each sensor that was covered, the mm of those that saw something
    for name in sensors:
        if not operator.cover(name):
            break
        seen = sample(rig, seconds)
        near[name] = {each: seen[each] for each in sensors if seen.get(each, math.inf) <= _HAND_MM}
    operator.cover(None)

    stuck = [name for name, sensor in sensors.items() if not sensor.is_ranger and _is_on_unasked(name, near)]
    for name, answers in near.items():
        if name in stuck:
            yield _judge_stuck_module(name, sensors[name], on_when_covered=name in answers)
        else:
            yield _judge_hand(name, sensors, {each: mm for each, mm in answers.items() if each not in stuck})
    if left_out := [name for name in sensors if name not in near]:
        yield Finding(f"Which wall sensor is which was not checked: {', '.join(left_out)}.", checked=False)


def _is_on_unasked(name: str, near: Mapping[str, Values]) -> bool:
    """Tell whether a proximity switch was on whenever the hand was elsewhere. Once could be a swap."""
    elsewhere = [name in answers for covered, answers in near.items() if covered != name]
    return len(elsewhere) > 1 and all(elsewhere)


def _judge_stuck_module(name: str, module: WallSensor, on_when_covered: bool) -> Finding:
    if on_when_covered:
        return Finding(f"The {name} module is on with nothing before it.", _SCREW)
    return Finding(
        f"The {name} module is off before the hand, and on without it.",
        f"Set active_low = {str(not module.active_low).lower()} in [sensors.{name}].",
    )


def _judge_hand(name: str, sensors: Mapping[str, WallSensor], answers: Values) -> Finding:
    """Judge a covered sensor by the mm of all that see the hand. A wide module may see a neighbour's too."""
    sensor = sensors[name]
    if not answers:
        cure = f"Check its cable. {_SCREW}"
        if sensor.is_ranger:
            cure = "Check its cable, its input and its scale, and that no sunlight falls on it."
        return Finding(f"No sensor sees the hand before the {name} one.", cure)
    if name in answers and not sensor.is_ranger:
        return Finding(f"The {name} module sees the hand.")
    rangers = [each for each in answers if sensors[each].is_ranger]
    answering = min(rangers or answers, key=answers.__getitem__)
    if answering == name:
        return Finding(f"The {name} sensor sees the hand at {answers[name]:.0f} mm.")
    return Finding(
        f"The sensors are swapped: the {name} one answers as the {answering} one.",
        f"Give [sensors.{name}] the `input` that [sensors.{answering}] has now.",
    )
