"""What a controller may ask of a mouse. Any class with these methods will do."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, runtime_checkable

from hal.model.grid import Direction, Site
from hal.model.route import Route


class Mouse(Protocol):
    """All that a blind search needs."""

    def move(self, direction: Direction, /) -> bool:
        """Go one cell. False means a wall or the border, and nothing else: the mouse is in the same cell."""

    def hasCheese(self) -> bool:
        """Tell whether the current cell holds the cheese."""


class SensingMouse(Mouse, Protocol):
    """A mouse that can look before it moves."""

    def walls(self) -> set[Direction]:
        """List the blocked sides of the current cell."""


@runtime_checkable
class RacingMouse(SensingMouse, Protocol):
    """A mouse that can drive fast where the maze is known."""

    def rush(self, direction: Direction, cells: int, /) -> None:
        """Promise that the next moves go this way, through cells seen before, so that they can be fast."""

    def follow(self, route: Route, /) -> float | None:
        """Drive a route from this cell, to rest. Returns its time; or None, unmoved, if it meets a wall."""

    def expect(self, sites: Mapping[Site, bool], /) -> None:
        """Take these walls and posts, counted from the start, on trust. A False post may be absent."""

    def settle(self) -> None:
        """Come to rest."""


class Sighting(NamedTuple):
    """What a mouse has seen of a side with its own sensors."""

    wall: bool
    firm: bool
    """Whether so many readings agree that another look would add nothing."""


@runtime_checkable
class WatchfulMouse(Protocol):
    """A mouse that also judges the sides that it passes without being asked, as it does on a route."""

    @property
    def sightings(self) -> Mapping[Site, Sighting]:
        """Its latest verdict on each side, counted from its start. None is from `expect` alone."""
