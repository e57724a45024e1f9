"""Building blocks for the sections of a robot file, and the search for the drivers that it names."""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Literal

Pin = int
"""A pin by its GPIO number: a Pi's, unless the board has pins of its own. `checks` sees to its range."""
Mistake = tuple[str, str]
"""A key of a robot file, and what is wrong with it."""

_OUR_DRIVERS = {"boards": "hal.drivers.boards", "inputs": "hal.drivers.sensors"}


@cache
def drivers(kind: Literal["boards", "inputs"]) -> Mapping[str, EntryPoint]:
    """Find the wiring class for each name that a `driver` key may take, without importing it.

    Ours are the modules of `hal.drivers.boards` and `hal.drivers.sensors`. Other packages name theirs in the
    entry point groups `micromouse.boards` and `micromouse.inputs`. They cannot replace one of ours.
    """
    group, package = f"micromouse.{kind}", _OUR_DRIVERS[kind]
    found = {point.name: point for point in entry_points(group=group)}
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        if not module.name.startswith("_"):
            name = module.name.replace("_", "-")
            found[name] = EntryPoint(name, f"{package}.{module.name}:Wiring", group)
    return dict(sorted(found.items()))
