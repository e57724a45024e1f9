"""What to do: searches and routes, in cells and directions."""

from controller.compass import CompassRoute, compass
from controller.explore import Exploration, explore
from controller.find import MoveLimitError, find
from controller.planner import plan
from controller.wallmap import WallMap

__all__ = ["CompassRoute", "Exploration", "MoveLimitError", "WallMap", "compass", "explore", "find", "plan"]
