"""Reading a conditions file, and naming every mistake in it."""

import csv
import difflib
import json
import math
import reprlib
import sys
from collections.abc import Callable, Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

from hal.model.ranges import Range
from hal.text import decode, parse_toml
from simulator.conditions import NAMED, RANGES, STANDARD, Conditions, Habit, Ranging, Span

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
_DELAY_MS = Range(0, 10_000)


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
        return _one_of(value, list(NAMED))
    if key == "times":
        return _number(value, _TIMES)
    if key == "exact_bridge":
        if not isinstance(value, bool):
            raise ValueError(f"must be true or false, not {reprlib.repr(value)}")
        return value
    if key in _CHOICES:
        if not isinstance(value, list) or not value:
            raise ValueError(
                f"must be a list such as {json.dumps(_CHOICES[key][:2])}, not {reprlib.repr(value)}"
            )
        return tuple(_one_of(item, _CHOICES[key]) for item in value)
    read = _angle if key in _ANGLES else _number
    if isinstance(getattr(STANDARD, key), float):
        return read(value, RANGES[key])
    return _span(value, RANGES[key], read)


def _delays(name: object, folder: Path) -> tuple[float, ...]:
    """Read a CSV file of milliseconds, with or without a line of headings. Returns them in seconds."""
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
    rows = list(csv.reader(decode(data).strip().splitlines()))
    delays: list[float] = []
    for number, row in enumerate(rows, start=1):
        try:
            delays += [_number(float(cell), _DELAY_MS) / 1000 for cell in row if cell.strip()]
        except ValueError:
            if number > 1 or not any(map(str.isalpha, "".join(row))):
                wanted = f"numbers from 0 to {_DELAY_MS.high:g}, split by commas"
                raise ValueError(
                    f"{path}: line {number} must hold {wanted}, not {reprlib.repr(row)}"
                ) from None
    if len({len(row) for row in rows if "".join(row).strip()}) > 1:  # as decimal commas would make them
        raise ValueError(f"{path}: its lines differ in their number of commas. Write decimals with a point")
    if not delays:
        raise ValueError(f"{path} holds no delay from 0 to {_DELAY_MS.high:g}, as a bare number")
    return tuple(delays)


def _span(value: object, allowed: Range, read: Callable[[object, Range], float]) -> Span:
    """Check a list of the least and the most, and `read` each."""
    if not isinstance(value, list) or len(value) != 2:
        raise ValueError(f"must be a list of two numbers, the least and the most, not {reprlib.repr(value)}")
    least, most = (read(item, allowed) for item in value)
    if least > most:
        raise ValueError(f"must have the least first, not {reprlib.repr(value)}")
    return least, most


def _number(value: object, allowed: Range) -> float:
    """Check that a value is a number in range. An integer too large for a float becomes infinity."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"must be a number, not {reprlib.repr(value)}")
    if not allowed.low <= value <= allowed.high:
        raise ValueError(f"must be from {allowed.low:g} to {allowed.high:g}, not {value}")
    return float(value) if value <= sys.float_info.max else math.inf


def _angle(degrees: object, radians: Range) -> float:
    """Check an angle in degrees against a range in radians, and return it in radians."""
    return math.radians(_number(degrees, Range(math.degrees(radians.low), math.degrees(radians.high))))


def _one_of(value: object, choices: Collection[str]) -> object:
    if value not in choices:
        raise ValueError(f"must be one of {', '.join(map(repr, choices))}, not {reprlib.repr(value)}")
    return value
