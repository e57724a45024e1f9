"""Reading a conditions file, and naming every mistake in it."""

import difflib
import json
import math
import reprlib
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

from hal.model.ranges import Range
from hal.text import decode, parse_toml
from simulator.conditions import NAMED, RANGES, STANDARD, Conditions, Habit, Ranging
from simulator.delays import read_delays
from simulator.value_checks import boolean, number, one_of, span

FORMAT = 1
MAX_BYTES = 100_000  # a judgement: far more than every key with a comment

_KEYS = ["format", "base", "times", *(field.name for field in fields(Conditions))]
_ANGLES = {
    "heading_spread",
    "tail_heading_spread",
    "sensor_aim_spread",
    "sensor_pitch_spread",
    "backlash",
    "triangulating_beam",
    "sonar_square",
    "gyro_bias_spread",
    "gyro_noise",
}
_CHOICES = {"tof_ranging": get_args(Ranging), "sonar_habits": get_args(Habit)}
_TIMES = Range(0, 10)


class ConditionsError(ValueError):
    """A conditions file cannot be used. The message names each wrong key."""


def load_conditions(source: str) -> Conditions:
    """Load a conditions file, or the standard, rough or ideal conditions by that name."""
    if source in NAMED:
        return NAMED[source]
    values: dict[str, Any] = {}
    mistakes = []
    for key, value in _read_table(source).items():
        try:
            values[key] = (
                _delays(value, Path(source).parent) if key == "link_delays" else _checked(key, value)
            )
        except ValueError as error:
            mistakes.append(f"{source}: {key}: {error}")
    if mistakes:
        raise ConditionsError("\n".join(mistakes))
    values.pop("format", None)
    base = NAMED[values.pop("base", "standard")]
    factor = values.pop("times", 1)
    conditions = replace(base, **values)
    return conditions if factor == 1 else conditions.times(factor)


def _read_table(source: str) -> dict[str, Any]:
    """Read and parse a TOML file, or raise a ConditionsError that says why not."""
    if not Path(source).exists() or not source:
        raise ConditionsError(f"{source}: no such file. Conditions that ship: {', '.join(NAMED)}")
    try:
        with open(source, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConditionsError(f"{source}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise ConditionsError(f"{source}: a conditions file has at most {MAX_BYTES // 1000} kB")
    try:
        return parse_toml(decode(data))
    except ValueError as error:
        raise ConditionsError(f"{source}: not valid TOML: {error}") from None


def _checked(key: str, value: object) -> Any:
    """Return a key's value in the units of `Conditions`. A ValueError says what is wrong with it."""
    if key not in _KEYS:
        close = difflib.get_close_matches(key.lower(), _KEYS, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(_KEYS)}"
        raise ValueError(f"unknown key; {hint}")
    if key == "format":
        if type(value) is not int or value != FORMAT:
            raise ValueError(
                f"is {reprlib.repr(value)}; this micromouse reads conditions files with format = {FORMAT}"
            )
        return value
    if key == "base":
        return one_of(value, list(NAMED))
    if key == "times":
        return number(value, _TIMES)
    if key == "exact_bridge":
        return boolean(value)
    if key in _CHOICES:
        if not isinstance(value, list) or not value:
            raise ValueError(
                f"must be a list such as {json.dumps(_CHOICES[key][:2])}, not {reprlib.repr(value)}"
            )
        return tuple(one_of(item, _CHOICES[key]) for item in value)
    read = _angle if key in _ANGLES else number
    if isinstance(getattr(STANDARD, key), float):
        return read(value, RANGES[key])
    return span(value, RANGES[key], read)


def _delays(name: object, folder: Path) -> tuple[float, ...]:
    """Read the CSV file of milliseconds that has this name. Returns them in seconds."""
    if not isinstance(name, str):
        raise ValueError(f"must name a CSV file of milliseconds, not {reprlib.repr(name)}")
    path = folder / Path(name).expanduser()
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path} has more than {MAX_BYTES // 1000} kB")
    try:
        return tuple(delay / 1000 for delay in read_delays(decode(data)))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _angle(degrees: object, radians: Range) -> float:
    """Check an angle in degrees against a range in radians, and return it in radians."""
    return math.radians(number(degrees, Range(math.degrees(radians.low), math.degrees(radians.high))))
