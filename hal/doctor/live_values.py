"""What a robot's inputs read, in the units that a builder knows."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable

from hal.config.sections import RobotConfig
from hal.drivers.board import Readings
from hal.rig import Rig

Values = dict[str, float]
"""By the input's name: mm, volts, degrees a second, counts, or 1 for a switch that is on."""

COUNTS = "counts.left", "counts.right"
"""The names of the encoder totals among the values. No sensor's name has a dot."""

_FAR = 1000  # mm; a longer range does not fit its three digits


def values(config: RobotConfig, readings: Readings) -> Values:
    """Convert the inputs that these readings hold."""
    known: Values = {}
    for (name, sensor), raw in zip(config.sensors.named().items(), readings.ranges, strict=True):
        if raw is not None:
            known[name] = sensor.distance(raw)
    for name, switch, raw in (
        ("target", config.target, readings.target),
        ("button", config.button, readings.button),
    ):
        if switch and raw is not None:
            known[name] = switch.is_on(raw)
    if readings.battery is not None:
        known["battery"] = readings.battery * config.battery.scale
    if config.gyro and readings.gyro is not None:
        known["gyro"] = math.degrees(config.gyro.rate(readings.gyro))
    if readings.counts:
        known.update(zip(COUNTS, readings.counts, strict=True))
    return known


def sample(rig: Rig, seconds: float, show: Callable[[Values], None] | None = None) -> Values:
    """Read the inputs for so many seconds, and return the median of each that answers.

    `show` is given the latest values at each step. The motors stay off.
    """
    series = defaultdict(list)
    latest = {}
    for readings in rig.steps(seconds, stop_button=False):
        for name, value in values(rig.config, readings).items():
            series[name].append(value)
            latest[name] = value
        if show:
            show(latest)
    return {name: statistics.median(each) for name, each in series.items()}


def in_words(config: RobotConfig, known: Values) -> str:
    """Put the values on one line, each with its name and its unit."""
    order = *config.sensors.named(), "target", "button", "battery", "gyro"
    parts = [f"{name} {_with_unit(config, name, known[name])}" for name in order if name in known]
    if COUNTS[0] in known:
        parts.append("counts " + ", ".join(f"{known[name]:.0f}" for name in COUNTS))
    return "   ".join(parts)


def _with_unit(config: RobotConfig, name: str, value: float) -> str:
    if name in ("target", "button"):
        return "on" if value else "off"
    if name == "battery":
        return f"{value:.1f} V"
    if name == "gyro":
        return f"{value:+6.1f} °/s"
    if not config.sensors.named()[name].is_ranger:
        return "on" if value < _FAR else "off"
    return f"{value:3.0f} mm" if value < _FAR else "   far"
