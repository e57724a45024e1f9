"""What a controller may ask of a mouse. Any class with these methods will do."""

from typing import Protocol

from hal.grid import Direction


class Mouse(Protocol):
    def move(self, direction: Direction, /) -> bool:
        """Go one cell. False means a wall, and nothing else: the mouse is still where it was."""

    def hasCheese(self) -> bool:
        """Whether the current cell holds the cheese."""


class SensingMouse(Mouse, Protocol):
    def walls(self) -> set[Direction]:
        """The blocked sides of the current cell."""
