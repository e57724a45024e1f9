"""Checking the value of a condition, from a file or from Python. A ValueError says what is wrong with it."""

import math
import reprlib
import sys
from collections.abc import Callable, Collection
from numbers import Real
from types import NoneType
from typing import Annotated, Any, Literal, cast, get_args, get_origin

from hal.model.ranges import Range

_ANY_SIZE = Range(0, math.inf)


def check(value: object, annotation: Any, allowed: Range = _ANY_SIZE) -> None:
    """Check a value against the annotation of its field, and the `Range` in that."""
    kind, parts = get_origin(annotation), get_args(annotation)
    if kind is Annotated:
        check(value, *parts)
    elif NoneType in parts:
        if value is not None:
            check(value, parts[0], allowed)
    elif kind is Literal:
        one_of(value, parts)
    elif kind is tuple and parts[-1] is not ...:
        span(value, allowed)
    elif kind is tuple:
        if isinstance(value, str) or not isinstance(value, Collection):
            raise ValueError(f"must be a tuple, not {reprlib.repr(value)}")
        if get_origin(parts[0]) is Literal and not len(value):
            raise ValueError("must hold at least one choice")
        for item in value:
            check(item, parts[0], allowed)
    elif annotation is bool:
        boolean(value)
    elif annotation in (int, float):
        number(value, allowed)


def boolean(value: object) -> bool:
    """Check that a value is true or false."""
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, not {reprlib.repr(value)}")
    return value


def number(value: object, allowed: Range) -> float:
    """Check that a value is a number in range. An integer too large for a float becomes infinity."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError(f"must be a number, not {reprlib.repr(value)}")
    size = cast(float, value)  # NumPy's numbers compare as floats do
    if not allowed.low <= size <= allowed.high:
        raise ValueError(f"must be from {allowed.low:g} to {allowed.high:g}, not {value}")
    return float(size) if size <= sys.float_info.max else math.inf


def span(
    value: object, allowed: Range, read: Callable[[object, Range], float] = number
) -> tuple[float, float]:
    """Check a list of the least and the most, and `read` each."""
    if not isinstance(value, Collection) or len(value) != 2:
        raise ValueError(f"must be a list of two numbers, the least and the most, not {reprlib.repr(value)}")
    least, most = (read(item, allowed) for item in value)
    if least > most:
        raise ValueError(f"must have the least first, not {reprlib.repr(value)}")
    return least, most


def one_of(value: object, choices: Collection[str]) -> object:
    """Check that a value is one of these choices."""
    if value not in choices:
        raise ValueError(f"must be one of {', '.join(map(repr, choices))}, not {reprlib.repr(value)}")
    return value
