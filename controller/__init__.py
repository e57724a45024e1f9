"""What to do: searches and routes, in cells and directions."""

from controller.compass import CompassRoute, compass
from controller.find import MoveLimitError, find

__all__ = ["CompassRoute", "MoveLimitError", "compass", "find"]
