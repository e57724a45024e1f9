"""Building blocks for the sections of a robot file."""

import importlib
import pkgutil
from dataclasses import dataclass
from types import ModuleType
from typing import Annotated


@dataclass(frozen=True)
class Range:
    """Annotates a number with the values that it may take, ends included."""

    low: float
    high: float


Pin = Annotated[int, Range(0, 27)]
"""A Raspberry Pi pin, by its BCM number."""


def drivers(package: str) -> list[str]:
    """The names that a `driver` key may take: one for each module of `package`."""
    modules = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return sorted(module.name.replace("_", "-") for module in modules if not module.name.startswith("_"))


def driver_module(package: str, name: str) -> ModuleType:
    return importlib.import_module(f"{package}.{name.replace('-', '_')}")
