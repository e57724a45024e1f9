"""Reading a conditions file, and naming every mistake in it."""

import difflib
import reprlib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from hal.model.numbers import Range
from hal.text import decode, parse_toml
from simulator.conditions import FIELDS, NAMED, Conditions
from simulator.delays import read_delays
from simulator.value_checks import make_converter

FORMAT = 1
MAX_BYTES = 100_000  # a judgement: far more than every key with a comment

_KEYS: dict[str, Any] = {
    "format": int,
    "base": Literal["standard", "rough", "ideal"],
    "times": Annotated[float, Range(0, 10)],
    **FIELDS,
}
_converter = make_converter(in_degrees=True)


class ConditionsError(ValueError):
    """A conditions file cannot be used. The message names each wrong key."""


def load_conditions(source: str) -> Conditions:
    """Load a conditions file, or the standard, rough or ideal conditions by that name."""
    if source in NAMED:
        return NAMED[source]
    values, mistakes = {}, []
    for key, value in _read_table(source).items():
        try:
            values[key] = _read_key(key, value, Path(source).parent)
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
        text = _read_text(Path(source))
    except ValueError as error:
        raise ConditionsError(f"{source}: {error}") from None
    try:
        return parse_toml(text)
    except ValueError as error:
        raise ConditionsError(f"{source}: not valid TOML: {error}") from None


def _read_key(key: str, value: object, folder: Path) -> Any:
    """Return a key's value in the units of `Conditions`. A ValueError says what is wrong with it."""
    if key not in _KEYS:
        close = difflib.get_close_matches(key.lower(), _KEYS, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(_KEYS)}"
        raise ValueError(f"unknown key; {hint}")
    if key == "format" and (type(value) is not int or value != FORMAT):
        raise ValueError(
            f"is {reprlib.repr(value)}; this micromouse reads conditions files with format = {FORMAT}"
        )
    if key == "link_delays":
        return _delays(value, folder)
    return _converter.structure(value, _KEYS[key])


def _delays(name: object, folder: Path) -> list[float]:
    """Read the CSV file of milliseconds that has this name, and return them in seconds."""
    if not isinstance(name, str):
        raise ValueError(f"must name a CSV file of milliseconds, not {reprlib.repr(name)}")
    path = folder / Path(name).expanduser()
    try:
        return [delay / 1000 for delay in read_delays(_read_text(path))]
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _read_text(path: Path) -> str:
    """Read a text file of a bounded size. A ValueError says why it cannot be read."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(data) > MAX_BYTES:
        raise ValueError(f"the file may have at most {MAX_BYTES // 1000} kB")
    return decode(data)
