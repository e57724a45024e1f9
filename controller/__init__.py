"""What to do: searches and routes, in cells and directions."""

from importlib import import_module
from typing import TYPE_CHECKING

from controller.compass import CompassRoute, compass
from controller.find import MoveLimitError, find
from controller.wallmap import WallMap

__all__ = ["CompassRoute", "Exploration", "MoveLimitError", "WallMap", "compass", "explore", "find", "plan"]

# Planning needs NumPy, which takes a Pi seconds to load. So these are imported when they are first used.
_MODULES = {
    "Exploration": "exploration.explorer",
    "explore": "exploration.explorer",
    "plan": "planning.planner",
}

if TYPE_CHECKING:
    from controller.exploration.explorer import Exploration, explore
    from controller.planning.planner import plan
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'controller' has no attribute {name!r}")
        return getattr(import_module(f"controller.{_MODULES[name]}"), name)
