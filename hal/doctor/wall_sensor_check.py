"""The doctor's check of which wall sensor is which."""

import math
from collections.abc import Iterator, Mapping

from hal.config.sensors import WallSensor
from hal.doctor.finding import Finding
from hal.doctor.live_values import Values, sample
from hal.doctor.operator import Operator
from hal.rig import Rig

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
