"""The mouse that a solver is given."""

from typing import Any

from micromouse.solvers.inside import unknown
from micromouse.solvers.inside.directions import Directions
from micromouse.solvers.inside.reporter import Reporter
from micromouse.solvers.inside.trail import Trail
from micromouse.solvers.source.names import mouse_call


def mouse_for(reporter: Reporter, directions: Directions, trail: Trail) -> Any:
    """Make a mouse whose calls go to the referee. It has no attribute that leads anywhere else."""

    class Walls(set[Any]):
        """A set of sides, which understands any direction that `move` does."""

        def __contains__(self, side: object) -> bool:
            try:
                return super().__contains__(directions.read(side))
            except ValueError:
                return False

        def __rsub__(self, sides: Any) -> set[Any]:  # type: ignore[override]
            return {side for side in sides if side not in self}

        def __repr__(self) -> str:
            return repr(set(self))

    class Mouse:
        """Offers `move(direction)`, `hasCheese()` and `walls()`, and nothing of the maze."""

        def move(self, direction: object, *more: object) -> bool:
            """Go one cell "up", "right", "down" or "left". False means a wall."""
            if unknown.guess:
                raise RuntimeError("a stand-in that is run for its position must not move the mouse")
            if more:
                reporter.fail(
                    'it gives move more than a direction. The mouse knows where it is: call move("up"), '
                    "and step back out of a dead end with another move."
                )
            side = directions.read(direction)
            moved = bool(reporter.call("move", side))
            trail.note_move(side, moved)
            return moved

        def hasCheese(self, *more: object) -> bool:
            """Tell whether this cell holds the cheese."""
            if more:
                reporter.fail(
                    "it gives hasCheese an argument. The mouse can tell only of the cell that it is in: "
                    'call hasCheese(), and get there with calls such as move("up").'
                )
            return bool(reporter.call("hasCheese"))

        def walls(self) -> set[str]:
            """List the blocked sides of this cell."""
            walls = Walls(map(directions.read, reporter.call("walls")))
            trail.note_walls(walls)
            return walls

        def __getattr__(self, name: str) -> Any:
            if call := mouse_call(name):  # in another spelling
                return getattr(self, call)
            raise AttributeError(
                f"the mouse has move(direction), hasCheese() and walls(), but no {name}. "
                "The search must keep track of all else itself."
            )

    for method in (Mouse.move, Mouse.hasCheese, Mouse.walls):
        method.__qualname__ = f"mouse.{method.__name__}"  # as a TypeError names it
    return Mouse()
